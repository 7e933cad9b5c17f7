package estimate

import (
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/shortlist/shortlist/engine/internal/weighted"
)

const (
	// maxLines is the most rows and columns in a test of independence, whose cost is their cube.
	maxLines = 200
	// maxSparseCells is the share of the cells that may expect fewer than minExpected. It is Cochran's rule.
	maxSparseCells = 0.2
)

// Independence tests whether a table's rows depend on its columns, nets aside. It is Pearson's χ² with Rao
// and Scott's second-order correction, as an F statistic. It returns nil where that does not hold.
func (e Estimator) Independence(t weighted.Table) *Test {
	if t.RowsOverlap || t.ColumnsOverlap {
		return nil
	}
	rows, columns := testedLines(t.Rows), testedLines(t.Columns)
	if len(rows) < 2 || len(columns) < 2 || len(rows)+len(columns) > maxLines || Small(t.Base) {
		return nil
	}

	n := float64(t.Base.Size)
	var cells []cell
	var chiSquare, sparse float64
	for i, row := range rows {
		for j, column := range columns {
			sums := t.Cells[row][column]
			share := sums.Weight / t.Base.Weight
			expected := t.Rows[row].Weight / t.Base.Weight * t.Columns[column].Weight / t.Base.Weight
			chiSquare += n * (share - expected) * (share - expected) / expected
			if expected*t.Base.Effective() < minExpected {
				sparse++
			}
			if share == 0 { // An empty cell says nothing of its weights, so it is taken to be like the rest.
				sums = t.Base
				share = expected
			}
			effect := n * n / (n - 1) * sums.Squares / sums.Weight / t.Base.Weight
			cells = append(cells, cell{row: i, column: len(rows) + j, share: share, effect: effect})
		}
	}
	if sparse > maxSparseCells*float64(len(cells)) {
		return nil
	}
	trace, traceOfSquare, solved := designEffects(cells, len(rows)+len(columns))
	if !solved {
		return nil
	}
	degrees := trace * trace / traceOfSquare
	statistic := chiSquare / trace
	// This is the upper tail of F with those degrees and n−1 times as many. distuv.F would round a small one to 0.
	p := distuv.Beta{Alpha: degrees * (n - 1) / 2, Beta: degrees / 2}.CDF((n - 1) / (n - 1 + statistic))
	return &Test{Statistic: statistic, P: p, Significant: p < e.alpha}
}

// testedLines returns the indexes of the lines that have some weight, and are not nets.
func testedLines(lines []weighted.Line) (tested []int) {
	for i, line := range lines {
		if !line.Net && line.Weight > 0 {
			tested = append(tested, i)
		}
	}
	return tested
}

// A cell is one of a table's. Its row and column are numbered in one series, rows first.
type cell struct {
	row, column int
	share       float64
	effect      float64 // how much its weights raise its variance
}

// designEffects returns the traces of Rao and Scott's matrix of design effects, and of its square.
//
// That matrix has a row for nearly every cell, and is never made. With independent respondents it has the
// eigenvalues of (I − H)E, where E is the diagonal of the cells' effects and H projects onto the model of
// rows and columns alone. Both traces then follow from matrices with one row for each line of the table.
func designEffects(cells []cell, lines int) (trace, traceOfSquare float64, solved bool) {
	shares := gram(cells, lines, func(c cell) float64 { return c.share })
	effects := gram(cells, lines, func(c cell) float64 { return c.share * c.effect })
	// Adding a constant to the rows and taking it from the columns changes no cell. Holding one line in
	// place removes that freedom, and leaves H as it is.
	shares.Set(0, 0, 2*shares.At(0, 0))

	var inverse, product, square mat.Dense
	if err := inverse.Inverse(shares); err != nil {
		return 0, 0, false
	}
	product.Mul(&inverse, effects)
	square.Mul(&product, &product)
	traceOfSquare = square.Trace()
	for _, c := range cells {
		leverage := c.share * (inverse.At(c.row, c.row) + 2*inverse.At(c.row, c.column) + inverse.At(c.column, c.column))
		trace += c.effect * (1 - leverage)
		traceOfSquare += c.effect * c.effect * (1 - 2*leverage)
	}
	return trace, traceOfSquare, trace > 0 && traceOfSquare > 0
}

// gram returns XᵀWX, where X marks the row and the column of each cell, and W is the diagonal of a weight.
func gram(cells []cell, lines int, weight func(cell) float64) *mat.Dense {
	g := mat.NewDense(lines, lines, nil)
	for _, c := range cells {
		for _, i := range [...]int{c.row, c.column} {
			for _, j := range [...]int{c.row, c.column} {
				g.Set(i, j, g.At(i, j)+weight(c))
			}
		}
	}
	return g
}
