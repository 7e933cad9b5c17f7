package aggregate

import (
	"slices"

	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/harmony"
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/sorted"
)

// MaxCells is the most rows times columns in a cross-tab.
const MaxCells = 1_000_000

// A Table is a cross-tab. It counts the respondents who answered both of two measures.
type Table struct {
	Base int
	// Sides has the values of each measure in the order of tag values, each with its base.
	Sides [2][]ValueCount
	Cells []Cell // only those above zero
}

// A Cell counts the respondents with one value of each measure.
type Cell struct {
	Values [2]string
	Count  int
}

// Cross returns the cross-tab of a node's rows by two measures. It cuts the rows into groups by the outer
// measure, which is the one with fewer values, and takes a distribution of the inner one in each group.
func (s Survey) Cross(n *match.Node, measures [2]*harmony.Measure) Table {
	env := n.Env()
	outerSide, innerSide := 0, 1
	if distinctValues(measures[1]) <= distinctValues(measures[0]) {
		outerSide, innerSide = 1, 0
	}
	outer, inner := measures[outerSide], measures[innerSide]

	var cells []Cell
	totals := margin{indexes: map[sorted.Key]int{}}
	groups, _ := s.categorize(n, outer)
	answered := groups[:0] // the groups in which anyone answered the inner measure
	for i, group := range groups {
		var categories []category
		isLast := i > 0 && i == len(groups)-1
		if isLast && answeredTogether(n, outer, inner) {
			categories, group.count = totals.remainder(s.categorize(n, inner))
		} else {
			categories, group.count = s.categorizeGroup(n, outer.AnyOf(env, group.answers), inner)
		}
		if group.count > 0 {
			answered = append(answered, group)
		}
		totals.add(categories, group.count)

		var cell Cell
		cell.Values[outerSide] = textOf(group.key)
		for _, c := range categories {
			cell.Values[innerSide] = textOf(c.key)
			cell.Count = c.count
			cells = append(cells, cell)
			s.Sources.Add(inner, c.key, c.answers)
		}
		if len(answered)*len(totals.categories) > MaxCells {
			env.Fail(fault.Query("the table of %s by %s has more than the limit of %d cells",
				fault.Quote(measures[0].Name), fault.Quote(measures[1].Name), MaxCells))
		}
		if env.Stopped() {
			return Table{}
		}
	}
	if !outer.Exclusive() { // the groups overlap, so their sums count some respondents twice
		totals.categories, totals.base = s.categorize(match.Both(n, outer.Answered(env)), inner)
	}

	t := Table{Base: totals.base, Cells: cells}
	t.Sides[outerSide] = s.report(outer, answered)
	t.Sides[innerSide] = s.report(inner, totals.categories)
	return t
}

func distinctValues(m *harmony.Measure) int {
	values := 0
	for _, f := range m.Fields {
		values += f.DistinctValues()
	}
	return values
}

// categorizeGroup is categorize for the rows of a node that are also in a group.
func (s Survey) categorizeGroup(n, group *match.Node, m *harmony.Measure) (categories []category, base int) {
	both := match.Both(n, group)
	categories, base = s.categorize(both, m)
	if both != n {
		both.Discard()
	}
	return categories, base
}

// answeredTogether reports whether each respondent who answered the inner measure is in exactly one group.
// The inner totals are then just the sizes of its sets, and the last group is what the others leave.
func answeredTogether(n *match.Node, outer, inner *harmony.Measure) bool {
	if !n.IsEverything() || !outer.Exclusive() || inner.Linked || len(inner.Fields) != 1 {
		return false
	}
	env := n.Env()
	members := inner.Fields[0].Members()
	return match.CountBoth(match.OfSet(env, members), outer.Answered(env)) == members.Len()
}

// A margin adds up the inner measure's distributions over the groups.
type margin struct {
	base       int
	categories []category
	indexes    map[sorted.Key]int // into categories
}

func (m *margin) add(categories []category, base int) {
	m.base += base
	for _, c := range categories {
		i, met := m.indexes[c.key]
		if !met {
			i = len(m.categories)
			m.indexes[c.key] = i
			m.categories = append(m.categories, category{key: c.key})
		}
		m.categories[i].count += c.count
	}
}

// remainder subtracts the margin from a distribution over all the groups, in place.
func (m *margin) remainder(all []category, base int) ([]category, int) {
	for i := range all {
		if counted, met := m.indexes[all[i].key]; met {
			all[i].count -= m.categories[counted].count
		}
	}
	return slices.DeleteFunc(all, func(c category) bool { return c.count == 0 }), base - m.base
}
