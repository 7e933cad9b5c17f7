package plan

import (
	"math/bits"

	"github.com/shortlist/shortlist/engine/internal/collect"
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/engine/internal/tuning"
)

// sortCost is the cost of keeping the best of some candidates for a collector, once their keys are read.
func sortCost(out *collect.Collector, candidates float64) tuning.Cost {
	needed := max(1, out.Needed())
	// The threshold tightens ever more slowly, so the rows that pass it grow as a logarithm.
	doublings := bits.Len(uint(candidates / needed))
	kept := min(candidates, needed*float64(1+doublings))
	page := min(candidates, float64(out.Limit()))
	return (kept + tuning.FinalSortSteps*page) * tuning.SortRow
}

// pickCost is the cost of a pick among a share of a node's rows, once those are found.
func pickCost(out *collect.Collector, n *match.Node, share float64) tuning.Cost {
	candidates := share * float64(n.Size)
	cost := candidates*(tuning.ListRow+tuning.PickRow) + sortCost(out, candidates)
	if share < 1 { // the others must be filtered out
		cost += min(float64(n.Size)*tuning.ProbeDense, tuning.CombinePasses*n.PassCost())
	}
	if !n.FindsAsList() {
		cost += n.PassCost()
	}
	return cost
}

// bitmapCost is the cost of turning a node's rows into a bitmap, if they are at hand as a list.
func bitmapCost(n *match.Node) tuning.Cost {
	if !n.IsList() {
		return 0
	}
	return float64(n.Size)*tuning.ListRow + n.StoreCost()
}

// walkCost is the cost of testing the rows along the path until the page is full.
func (s *search) walkCost() tuning.Cost {
	return s.path.expectedRows(s.matches, s.out) * s.path.filter(s.matches).ProbeCost
}

// scanCost is the cost of a scan, once the matches are found. The blocks that hold the page are tested
// row by row, and those before them are only passed.
func (s *search) scanCost() tuning.Cost {
	rows := s.path.expectedRows(s.matches, s.out)
	rowsPerMatch := float64(s.path.length) / s.path.expectedMatches(s.matches)
	tested := min(rows, float64(s.out.Limit())*min(float64(tuning.BatchRows), rowsPerMatch))
	return tuning.SeekOrder + s.path.passingCost(rows-tested) + tested*tuning.ProbeDense + bitmapCost(s.matches)
}

// finishCost is the cost of the better of a pick and a scan, once the matches are found.
func (s *search) finishCost() tuning.Cost {
	picking := pickCost(s.out, s.matches, s.path.share)
	// Pricing a scan may sample the order, so it is skipped when even the cheapest scan would lose.
	cheapestScan := tuning.SeekOrder + s.path.expectedRows(s.matches, s.out)*tuning.NarrowRow
	if picking < cheapestScan {
		return picking
	}
	return min(s.scanCost(), picking)
}
