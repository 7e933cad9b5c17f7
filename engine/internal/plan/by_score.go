package plan

import (
	"github.com/shortlist/shortlist/engine/internal/collect"
	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/engine/internal/order"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/sorted"
)

// collectByScore collects the matches that have a value for a first key whose rows are stored in order
// of a score, when later keys or the rest of the value break its ties.
//
// It finds the page by that score alone, which is right but for the order within ties. Only the first and
// the last score on the page can have ties beyond it. So those two are planned as groups, and the rows
// between them are sorted.
func collectByScore(out *collect.Collector, n *match.Node, o order.Ordering) {
	env := n.Env()
	g := scoreGroups{out: out, matches: n, order: o, scores: o.Keys[0].Stored}
	if o.After != nil {
		start := o.After[0].N
		g.collectTies(start, true)
		if out.Full() {
			return
		}
		g.matches = g.after(start)
	}

	between := env.Borrow()
	defer env.Release(between)
	first, last, found := g.preview(between)
	if !found {
		return
	}
	if out.Offset() > 0 {
		out.Skip(g.before(first).Count())
	}
	if env.Stopped() {
		return // a count that was cut short may be any number
	}
	g.collectTies(first, false)
	fromStart := o.FromStart()
	out.AddSorted(between.Rows, &fromStart)
	if last != first {
		g.collectTies(last, false)
	}
}

// scoreGroups cuts some matches into groups by the score of an ordering's first key.
type scoreGroups struct {
	out     *collect.Collector
	matches *match.Node
	order   order.Ordering
	scores  *sorted.Set
}

// preview finds the page by the score alone, and returns the scores at its two ends. It puts the rows
// with other scores in a buffer. If the page has any rows, the collector is left as it was. If it has
// none, the collector has skipped all the matches.
func (g *scoreGroups) preview(between *exec.Buffer) (first, last uint64, found bool) {
	key := order.OfScores(g.scores)
	key.Descending = g.order.Keys[0].Descending
	byScore := order.NewBuilder(g.matches.Env())
	byScore.Add(key)

	mark := g.out.Mark()
	collectStored(g.out, g.matches, byScore.Ordering())
	page := g.out.Since(mark)
	if len(page) == 0 || g.matches.Env().Stopped() {
		return 0, 0, false
	}
	first, _ = g.scores.Score(page[0])
	last, _ = g.scores.Score(page[len(page)-1])
	for _, row := range page {
		if score, _ := g.scores.Score(row); score != first && score != last {
			between.Rows = append(between.Rows, row)
		}
	}
	g.out.Rollback(mark)
	return first, last, true
}

// collectTies collects the matches with one score. holdsAfter says whether the ordering starts among them.
func (g *scoreGroups) collectTies(score uint64, holdsAfter bool) {
	if g.out.Full() {
		return
	}
	ties := g.within(value.Range{Low: score, High: score})
	if g.order.Keys[0].Exact() {
		collectGroup(g.out, ties, g.order.WithinTie(holdsAfter))
		return
	}
	// The score is only the start of the value, so the first key must still be compared.
	o := g.order
	if !holdsAfter {
		o = o.FromStart()
	}
	pick(g.out, ties, &o)
}

// after returns the matches whose score comes after the given one, in the key's direction.
func (g *scoreGroups) after(score uint64) *match.Node {
	if g.order.Keys[0].Descending {
		return g.related(value.Below, score)
	}
	return g.related(value.Above, score)
}

// before returns the matches whose score comes before the given one, in the key's direction.
func (g *scoreGroups) before(score uint64) *match.Node {
	if g.order.Keys[0].Descending {
		return g.related(value.Above, score)
	}
	return g.related(value.Below, score)
}

func (g *scoreGroups) related(relation value.Relation, score uint64) *match.Node {
	scores, _ := value.Compare(value.Uint, relation, value.Of(score)) // a number is always a valid bound
	return g.within(scores)
}

func (g *scoreGroups) within(scores value.Range) *match.Node {
	return match.Both(g.matches, match.OfRange(g.matches.Env(), g.scores, scores))
}
