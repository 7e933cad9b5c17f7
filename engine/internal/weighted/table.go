package weighted

import (
	"slices"

	"github.com/shortlist/shortlist/engine/internal/aggregate"
	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/match"
)

// Columns are compared in pairs only if they are few, and the pairs in all the rows are not too much work.
const (
	maxComparedColumns = 100
	maxComparisons     = 2_000_000
)

// A Table has the respondents who answered both of two variables.
type Table struct {
	Base          Sums
	Rows, Columns []Line
	Cells         [][]Sums // by row, and then by column
	// RowsOverlap and ColumnsOverlap are set if anyone counts for two of those lines, nets aside.
	RowsOverlap, ColumnsOverlap bool
	// Comparable is set if the columns can be compared in pairs.
	Comparable bool
	// Overlaps then has the respondents whom two columns share, by the columns' indexes in ascending order.
	Overlaps map[[2]int]Overlap
}

// An Overlap is the respondents who count for two columns.
type Overlap struct {
	Base Sums
	Rows map[int]Sums
}

// Cross returns the table of a node's rows. It means nothing if the query has failed.
func Cross(n *match.Node, weights Weights, rows, columns Variable) Table {
	env := n.Env()
	n = columns.answered(rows.answered(n))
	n.MaterializeBitmap()
	rowGrouping, columnGrouping := rows.group(n), columns.group(n)
	all := newScan(n, weights, rowGrouping.classifier, columnGrouping.classifier).run()

	b := tableBuilder{env: env, rows: newSide(rowGrouping, all, 0), columns: newSide(columnGrouping, all, 1)}
	if len(b.rows.lines)*len(b.columns.lines) > aggregate.MaxCells {
		env.Fail(fault.Query("the table has more than the limit of %d cells", aggregate.MaxCells))
	}
	b.comparable = b.canCompare(all)
	for groups, c := range all {
		if env.Stopped() {
			return Table{}
		}
		b.add(&c.tally, b.rows.linesOf[groups[0]], b.columns.linesOf[groups[1]])
	}
	return b.table()
}

// A side is the lines of a grouping that a result shows.
type side struct {
	lines   []Line
	linesOf map[uint64][]int // by group, in ascending order
	overlap bool             // whether a group counts for two lines, nets aside
}

// newSide leaves out the lines that count nobody. position says which group of each cell is this side's.
func newSide(g grouping, all cells, position int) side {
	s := side{linesOf: map[uint64][]int{}}
	used := make([]bool, len(g.lines))
	for groups := range all {
		group := groups[position]
		if s.linesOf[group] != nil {
			continue
		}
		lines := slices.Clone(g.linesOf(group))
		s.linesOf[group] = lines
		s.overlap = s.overlap || len(lines) > 1 && !g.lines[lines[1]].Net // Nets come last.
		for _, line := range lines {
			used[line] = true
		}
	}

	shownAt := make([]int, len(g.lines))
	for i, line := range g.lines {
		if used[i] || line.Net || g.keepEmpty {
			shownAt[i] = len(s.lines)
			s.lines = append(s.lines, line)
		}
	}
	for _, lines := range s.linesOf {
		for i, line := range lines {
			lines[i] = shownAt[line]
		}
	}
	return s
}

// A tableBuilder adds each cell of a scan to all the places of a table that it counts for.
type tableBuilder struct {
	env           *exec.Env
	rows, columns side
	tallies       map[place]*tally
	comparable    bool
}

func (b *tableBuilder) canCompare(all cells) bool {
	pairs := func(lines int) int { return lines * (lines - 1) / 2 }
	if len(b.columns.lines) > maxComparedColumns {
		return false
	}
	work := len(b.rows.lines) * pairs(len(b.columns.lines))
	for groups := range all {
		work += len(b.rows.linesOf[groups[0]]) * pairs(len(b.columns.linesOf[groups[1]]))
	}
	return work <= maxComparisons
}

// A place is the respondents of a row who are in two columns. Any of the three may be anyLine.
type place struct {
	row, column, otherColumn int
}

const anyLine = -1

func (b *tableBuilder) add(t *tally, rows, columns []int) {
	b.addToColumns(t, anyLine, columns)
	for _, row := range rows {
		if b.env.Err() != nil {
			return
		}
		b.addToColumns(t, row, columns)
	}
}

func (b *tableBuilder) addToColumns(t *tally, row int, columns []int) {
	b.at(place{row, anyLine, anyLine}).add(t)
	for i, column := range columns {
		b.at(place{row, column, anyLine}).add(t)
		if !b.comparable {
			continue
		}
		for _, other := range columns[i+1:] {
			b.at(place{row, column, other}).add(t)
		}
	}
}

func (b *tableBuilder) at(p place) *tally {
	const tallyBytes = 200 // with the digits of its sums, and its place in the map
	if b.tallies == nil {
		b.tallies = map[place]*tally{}
	}
	t := b.tallies[p]
	if t == nil {
		b.env.Reserve(tallyBytes)
		t = new(tally)
		b.tallies[p] = t
	}
	return t
}

func (b *tableBuilder) table() Table {
	t := Table{
		Rows: b.rows.lines, RowsOverlap: b.rows.overlap,
		Columns: b.columns.lines, ColumnsOverlap: b.columns.overlap,
		Cells: make([][]Sums, len(b.rows.lines)), Comparable: b.comparable, Overlaps: map[[2]int]Overlap{},
	}
	for row := range t.Cells {
		t.Cells[row] = make([]Sums, len(t.Columns))
	}
	for p, tally := range b.tallies {
		sums := tally.sums()
		switch {
		case p.otherColumn != anyLine:
			t.setOverlap(p, sums)
		case p.row == anyLine && p.column == anyLine:
			t.Base = sums
		case p.row == anyLine:
			t.Columns[p.column].Sums = sums
		case p.column == anyLine:
			t.Rows[p.row].Sums = sums
		default:
			t.Cells[p.row][p.column] = sums
		}
	}
	return t
}

func (t *Table) setOverlap(p place, sums Sums) {
	pair := [2]int{p.column, p.otherColumn}
	overlap, found := t.Overlaps[pair]
	if !found {
		overlap.Rows = map[int]Sums{}
	}
	if p.row == anyLine {
		overlap.Base = sums
	} else {
		overlap.Rows[p.row] = sums
	}
	t.Overlaps[pair] = overlap
}
