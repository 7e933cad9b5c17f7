package plan

import (
	"math/bits"

	"github.com/shortlist/shortlist/engine/internal/collect"
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/engine/internal/tuning"
	"github.com/shortlist/shortlist/index"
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

// isTrivial reports whether a pick costs so little that no other plan is worth considering.
func isTrivial(out *collect.Collector, n *match.Node) bool {
	return n.FindCost+pickCost(out, n, 1) < tuning.TrivialPickSeeks*tuning.SeekOrder
}

// finishCost is the cost of [search.finish] once the matches are found, if they are spread evenly. That is
// a pick, a scan from the start of the order, or a pass over the bins and a scan from the nearest.
func (s *search) finishCost() tuning.Cost {
	n := s.matches
	rows := s.path.expectedRows(n, s.out)
	pageRows := rows * float64(s.out.Limit()) / max(1, s.out.Needed())
	fromStart := rows * tuning.ProbeDense
	fromBin := tuning.BinPasses*n.PassCost() + (s.path.binRows/2+pageRows)*tuning.ProbeDense
	return min(pickCost(s.out, n, s.path.share), tuning.SeekOrder+bitmapCost(n)+min(fromStart, fromBin))
}

// bisectionCost is what the bins may add to that, if the matches are not spread evenly.
func (s *search) bisectionCost() tuning.Cost {
	n := s.matches
	return min(pickCost(s.out, n, s.path.share), index.SliceBits*tuning.BinPasses*n.PassCost())
}
