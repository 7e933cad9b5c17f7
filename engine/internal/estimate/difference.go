package estimate

import (
	"math"

	"github.com/shortlist/shortlist/engine/internal/weighted"
)

// A difference is one mean less another.
type difference struct {
	value, stdErr float64
	degrees       int
}

// differenceOf takes the covariance of two means, and how many respondents they share.
func differenceOf(a, b weighted.Mean, covariance float64, shared int) difference {
	respondents := a.Size + b.Size - shared
	d := difference{
		value:   a.Value() - b.Value(),
		stdErr:  standardError(variance(a)+variance(b)-2*covariance, respondents),
		degrees: respondents - 2,
	}
	// Where everyone has the same number, the variance is so small that rounding would be significant.
	const rounding = 1e-13
	if math.Abs(d.value) <= rounding*math.Abs(a.Value()) {
		d.value = 0
	}
	return d
}

// t returns Student's statistic. It is always finite, so that JSON can hold it.
func (d difference) t() float64 {
	if d.value == 0 {
		return 0
	}
	return max(-math.MaxFloat64, min(d.value/d.stdErr, math.MaxFloat64))
}

// MeanDifference estimates and tests one mean less another, of different respondents. The test is nil if
// either base is small.
func (e Estimator) MeanDifference(a, b weighted.Mean) (Estimate, *Test) {
	if a.Weight == 0 || b.Weight == 0 {
		return Estimate{}, nil
	}
	d := differenceOf(a, b, 0, 0)
	estimate := e.symmetric(d.value, d.stdErr, d.degrees)
	if Small(a.Sums) || Small(b.Sums) {
		return estimate, nil
	}
	p := 2 * studentsT(d.degrees).Survival(math.Abs(d.t()))
	return estimate, &Test{Statistic: d.t(), P: p, Significant: p < e.alpha}
}

// ShareDifference is MeanDifference for shares.
func (e Estimator) ShareDifference(a, b weighted.Mean) (Estimate, *Test) {
	return e.MeanDifference(guardRare(a, b))
}

// guardRare raises the variances of two shares of a rare answer to what they would be if the shares were equal.
// Otherwise a column in which nobody happened to give it would seem to be known exactly.
func guardRare(a, b weighted.Mean) (weighted.Mean, weighted.Mean) {
	first, second := a.Effective(), b.Effective()
	pooled := (a.Value()*first + b.Value()*second) / (first + second)
	if expected := min(pooled, 1-pooled) * min(first, second); expected < minExpected {
		a.Deviations = max(a.Deviations, pooled*(1-pooled)*a.Squares)
		b.Deviations = max(b.Deviations, pooled*(1-pooled)*b.Squares)
	}
	return a, b
}

// Above returns, for each cell of a table, the columns whose share of that row is significantly lower. It
// corrects for the number of pairs in a row by Bonferroni's method. It is nil if the table is too large.
func (e Estimator) Above(t weighted.Table) [][][]int {
	if !t.Comparable {
		return nil
	}
	var pairs [][2]int
	for a := range t.Columns {
		for b := a + 1; b < len(t.Columns); b++ {
			if !Small(t.Columns[a].Sums) && !Small(t.Columns[b].Sums) {
				pairs = append(pairs, [2]int{a, b})
			}
		}
	}
	above := make([][][]int, len(t.Rows))
	for row := range above {
		above[row] = make([][]int, len(t.Columns))
	}
	for _, pair := range pairs {
		overlap := t.Overlaps[pair]
		degrees := t.Columns[pair[0]].Size + t.Columns[pair[1]].Size - overlap.Base.Size - 2
		critical := e.critical(e.alpha/float64(len(pairs)), degrees)
		for row := range above {
			d := columnDifference(&t, row, pair, overlap)
			if math.Abs(d.t()) <= critical {
				continue
			}
			higher, lower := pair[0], pair[1]
			if d.value < 0 {
				higher, lower = lower, higher
			}
			above[row][higher] = append(above[row][higher], lower)
		}
	}
	return above
}

// columnDifference compares the shares of a row in two columns, which may have respondents in common.
func columnDifference(t *weighted.Table, row int, pair [2]int, overlap weighted.Overlap) difference {
	a := weighted.Share(t.Cells[row][pair[0]], t.Columns[pair[0]].Sums)
	b := weighted.Share(t.Cells[row][pair[1]], t.Columns[pair[1]].Sums)
	a, b = guardRare(a, b)
	inRow := overlap.Rows[row].Squares
	notInRow := overlap.Base.Squares - inRow
	products := inRow*(1-a.Value())*(1-b.Value()) + notInRow*a.Value()*b.Value()
	return differenceOf(a, b, products/a.Weight/b.Weight, overlap.Base.Size)
}
