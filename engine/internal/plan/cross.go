package plan

import (
	"slices"

	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/harmony"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/sorted"
)

// MaxCells is the most rows times columns in a cross-tab.
const MaxCells = 1_000_000

// A Table counts the matches that answered two measures.
type Table struct {
	Base int
	// Sides has the values of each measure in the order of tag values, with their bases.
	Sides [2][]ValueCount
	Cells []Cell // those above zero
}

// A Cell counts the matches with one value of each measure.
type Cell struct {
	Values [2]string
	Count  int
}

// Cross takes a distribution of one measure within each value of the other, which is the one with fewer.
func (x *Run) Cross(where *expr.Filter, measure, by string) (t Table, err error) {
	n, questions := x.filter(where), [2]*question{x.measureNamed(measure), x.measureNamed(by)}
	if x.err != nil {
		return t, x.err
	}
	out := oneIf(questions[1].dictionary() <= questions[0].dictionary())
	in := 1 - out
	outer, inner := questions[out], questions[in]

	groups, _ := x.distribute(n, outer)
	var across []line // the sums of the inner lines
	places, kept := map[sorted.Key]int{}, groups[:0]
	for i, g := range groups {
		var lines []line
		if i > 0 && i == len(groups)-1 && x.marginsAreKnown(n, outer, inner) {
			lines, g.count = x.distribute(n, inner)
			for j := range lines {
				if place, met := places[lines[j].key]; met {
					lines[j].count -= across[place].count
				}
			}
			lines, g.count = slices.DeleteFunc(lines, func(l line) bool { return l.count == 0 }), g.count-t.Base
		} else {
			group := x.both(n, x.ofAnswers(outer, g.answers), true)
			if lines, g.count = x.distribute(group, inner); group != n {
				x.discard(group)
			}
		}
		if g.count > 0 {
			kept, t.Base = append(kept, g), t.Base+g.count
		}
		var cell Cell
		cell.Values[out] = value.OfTag(g.key).String()
		for _, l := range lines {
			cell.Values[in], cell.Count = value.OfTag(l.key).String(), l.count
			t.Cells = append(t.Cells, cell)
			if _, met := places[l.key]; !met {
				places[l.key], across = len(across), append(across, line{key: l.key})
			}
			across[places[l.key]].count += l.count
			x.drawOn(inner, l.key, l.answers)
		}
		if len(kept)*len(across) > MaxCells {
			x.fail(fault.Query("the table of %s by %s has more than the limit of %d cells", fault.Quote(measure), fault.Quote(by), MaxCells))
		}
		if x.stopped() {
			return Table{}, x.err
		}
	}
	if !outer.partitions() { // the sums count some twice
		across, t.Base = x.distribute(x.both(n, x.answered(outer), true), inner)
	}
	t.Sides[out], t.Sides[in] = x.report(outer, kept), x.report(inner, across)
	return t, x.err
}

// marginsAreKnown reports whether the inner measure's totals over all groups are the sizes of its sets,
// so that the last group is what the others leave. They are when the two were asked together.
func (x *Run) marginsAreKnown(n *node, outer, inner *question) bool {
	if !x.isEverything(n) || !outer.partitions() || inner.linked || len(inner.fields) > 1 {
		return false
	}
	members := inner.fields[0].Members()
	return x.countBoth(x.ofSet(members), x.answered(outer)) == members.Len()
}

func (q *question) dictionary() (values int) {
	for _, f := range q.fields {
		values += f.Tags.Values.Len()
	}
	return values
}

// partitions reports whether nobody can be in two lines of a distribution.
func (q *question) partitions() bool {
	return len(q.fields) == 1 && !q.fields[0].Tags.Many() &&
		!slices.ContainsFunc(q.values, func(l *state.Links) bool { return !harmony.BothWays(l.Kind) })
}
