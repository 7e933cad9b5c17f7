// Package tabulate lays the planner's counts out for a reader. It is apart from package plan so that
// only programs that print tables carry the tables of collation.
package tabulate

import (
	"slices"

	"github.com/shortlist/shortlist/engine/internal/plan"
)

// Grid returns the values of a cross-tab's two sides in natural order, and its counts by row and then by column.
func Grid(t plan.Table) (rows, columns []plan.ValueCount, counts [][]int) {
	rows, columns = Natural(t.Sides[0]), Natural(t.Sides[1])
	counts = make([][]int, len(rows))
	for i := range counts {
		counts[i] = make([]int, len(columns))
	}
	rowOf, columnOf := placesOf(rows), placesOf(columns)
	for _, cell := range t.Cells {
		counts[rowOf[cell.Values[0]]][columnOf[cell.Values[1]]] = cell.Count
	}
	return rows, columns, counts
}

// Padded returns counts in natural order, with a zero for each value that only the others have.
func Padded(counts, others []plan.ValueCount) []plan.ValueCount {
	places, all := placesOf(counts), slices.Clone(counts)
	for _, other := range others {
		if _, has := places[other.Value]; !has {
			all = append(all, plan.ValueCount{Value: other.Value})
		}
	}
	return Natural(all)
}

func placesOf(counts []plan.ValueCount) map[string]int {
	places := make(map[string]int, len(counts))
	for i, count := range counts {
		places[count.Value] = i
	}
	return places
}
