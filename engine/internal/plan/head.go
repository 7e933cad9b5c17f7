package plan

import (
	"math"

	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/engine/internal/tuning"
	"github.com/shortlist/shortlist/sorted"
)

// Where an order follows the rows, as times mostly do, the page lies in a narrow range of rows: that of
// the first blocks of the order, its head. The head plan reads just that range of each set. For a feed
// that beats both a walk, which would test thousands of other people's posts, and a pick, which would
// score a friend's whole history.

// tryHead fills the page from the head of the order, if that costs less than the alternative and the page
// proves to lie there. Otherwise it adds nothing and returns false.
func (s *search) tryHead(alternative tuning.Cost) (finished bool) {
	n := s.matches
	env := n.Env()
	source := n.SeekSource()
	if source == nil || source.Rough() || n.Size == 0 || s.notInHead {
		return false
	}
	head, lastRow, worthwhile := s.findHead(source, alternative)
	if !worthwhile {
		return false
	}

	b := env.Borrow()
	defer env.Release(b)
	b.Rows = source.ListBetween(b.Rows, head.First, head.Last)

	// The range may hold far more than its share of the candidates. They then crowd the start of the
	// order, and a walk may finish at once.
	rest := s.headCost(source, float64(len(b.Rows))/float64(source.Size)) - s.headCost(source, 0)
	trial, worthTrying := s.path.budgetFor(math.Inf(1), rest)
	if worthTrying && env.Force == exec.Auto && s.walk(exec.Walk, trial) {
		return true
	}
	if rest >= alternative {
		return false
	}

	rows := n.FilterFrom(source, b.Rows)
	if s.order.After != nil {
		rows = s.order.KeepAfter(env, rows, rows)
	}
	if !s.pickUpTo(rows, lastRow) {
		s.notInHead = true
		env.Note("find too few matches in the first %d rows of the order", head.Rows)
		return false
	}
	env.Note("pick the best of the %d matches near the head of the order", len(rows))
	env.Finished(exec.Head)
	return true
}

// findHead returns a head that is long enough to hold the page, unless the matches are very uneven, and
// its last row in the order. It is not worthwhile if the plan would cost more than the alternative.
func (s *search) findHead(source *match.Node, alternative tuning.Cost) (head sorted.Summary, lastRow uint32, worthwhile bool) {
	n := s.matches
	rowsInBounds := float64(n.Last-n.First) + 1

	// The matches in a stretch vary as a Poisson count does, so this many on average nearly always suffice.
	needed := s.out.Needed()
	matches := needed + tuning.HeadDeviations*math.Sqrt(needed) + tuning.HeadExtraMatches
	// Blocks outside the node's bounds are passed over, which brings the matches closer together.
	length := int(min(float64(s.path.length), rowsInBounds)*min(1, matches/s.path.expectedMatches(n))) + 1

	atBest := tuning.SeekOrder + float64(length)*tuning.SummedRow + s.headCost(source, min(1, matches/float64(n.Size)))
	if atBest >= alternative {
		return head, 0, false
	}

	head, lastRow = s.path.order.Head(s.path.span, s.path.descending, n.First, n.Last, length)
	share := min(1, float64(head.Last-head.First)/rowsInBounds)
	tooWide := share > tuning.HeadMaxShare && n.Env().Force != exec.Head
	return head, lastRow, head.Rows > 0 && !tooWide && s.headCost(source, share) < alternative
}

// headCost is the cost of a pick from a range that holds a share of the rows.
func (s *search) headCost(source *match.Node, share float64) tuning.Cost {
	n := s.matches
	matches := share * float64(n.Size)
	cost := source.SeekCost(share)
	cost += share * float64(source.Size) * (tuning.ListRow + n.ProbeCost - source.ProbeCost)
	return cost + matches*tuning.PickRow + sortCost(s.out, matches)
}

// pickUpTo picks the page from the matches in the head's range of rows, and reports whether that is the
// true page. If it is not, the collector is left as it was.
//
// The range also holds rows from beyond the head, which rows outside the range may come before. So the
// page is true only if it is full and ends at or before the head's last row.
func (s *search) pickUpTo(rows []uint32, lastRow uint32) bool {
	mark := s.out.Mark()
	s.out.AddBest(s.matches.Env(), rows, &s.order)
	page := s.out.Since(mark)
	if s.out.Full() && s.order.Compare(page[len(page)-1], lastRow) <= 0 {
		return true
	}
	s.out.Rollback(mark)
	return false
}
