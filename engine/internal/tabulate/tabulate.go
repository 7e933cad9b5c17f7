// Package tabulate lays counts out for a reader.
package tabulate

import (
	"slices"

	"github.com/shortlist/shortlist/engine/internal/aggregate"
)

// Grid returns the values of a cross-tab's two sides in natural order, and its counts by row and then by column.
func Grid(t aggregate.Table) (rows, columns []aggregate.ValueCount, counts [][]int) {
	rows = Natural(t.Sides[0])
	columns = Natural(t.Sides[1])
	counts = make([][]int, len(rows))
	for i := range counts {
		counts[i] = make([]int, len(columns))
	}
	rowOf := indexByValue(rows)
	columnOf := indexByValue(columns)
	for _, cell := range t.Cells {
		counts[rowOf[cell.Values[0]]][columnOf[cell.Values[1]]] = cell.Count
	}
	return rows, columns, counts
}

// Padded returns counts in natural order, with a zero for each value that only the others have.
func Padded(counts, others []aggregate.ValueCount) []aggregate.ValueCount {
	present := indexByValue(counts)
	all := slices.Clone(counts)
	for _, other := range others {
		if _, has := present[other.Value]; !has {
			all = append(all, aggregate.ValueCount{Value: other.Value})
		}
	}
	return Natural(all)
}

func indexByValue(counts []aggregate.ValueCount) map[string]int {
	indexes := make(map[string]int, len(counts))
	for i, count := range counts {
		indexes[count.Value] = i
	}
	return indexes
}
