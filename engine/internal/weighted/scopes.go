package weighted

import (
	"slices"

	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/index"
)

// Everyone is the Variable with one line, for which all respondents count.
type Everyone struct{}

func (Everyone) answered(n *match.Node) *match.Node { return n }

func (Everyone) group(*match.Node) grouping {
	only := []int{0}
	return grouping{classifier: oneGroup(), lines: make([]Line, 1), linesOf: func(uint64) []int { return only }, keepEmpty: true}
}

func oneGroup() classifier {
	classify := func(dst []uint64, rows []uint32) []uint64 {
		dst = resized(dst, rows)
		clear(dst)
		return dst
	}
	return classifierOf(1, classify)
}

// resized returns a slice with an element for each row, in the space of dst.
func resized(dst []uint64, rows []uint32) []uint64 {
	return slices.Grow(dst[:0], len(rows))[:len(rows)]
}

// Comparison is the Variable that sets a scope beside its benchmark. Its lines are always the three below.
type Comparison struct {
	Scope, Benchmark *match.Node
}

// The lines of a Comparison.
const (
	ScopeLine = iota
	BenchmarkLine
	RestLine // those in the benchmark and not in the scope
)

// ScopeAndRest returns a table whose columns are a Comparison's without the benchmark, which overlaps the others.
func (t Table) ScopeAndRest() Table {
	t.Columns = []Line{t.Columns[ScopeLine], t.Columns[RestLine]}
	t.ColumnsOverlap = false
	t.Overlaps = nil
	t.Cells = slices.Clone(t.Cells)
	for i, cells := range t.Cells {
		t.Cells[i] = []Sums{cells[ScopeLine], cells[RestLine]}
	}
	return t
}

func (c Comparison) answered(n *match.Node) *match.Node {
	env := n.Env()
	either := match.NewOr(env)
	either.Add(match.OfBitmap(env, c.Scope.MaterializeBitmap()))
	either.Add(match.OfBitmap(env, c.Benchmark.MaterializeBitmap()))
	return match.Both(n, either.Node())
}

func (c Comparison) group(*match.Node) grouping {
	const inScope, inBenchmark = 1, 2
	lines := [][]int{
		inScope:               {ScopeLine},
		inBenchmark:           {BenchmarkLine, RestLine},
		inScope | inBenchmark: {ScopeLine, BenchmarkLine},
	}
	scope := c.Scope.MaterializeBitmap()
	benchmark := c.Benchmark.MaterializeBitmap()
	start := func() classifyFunc {
		labels := new(index.Labels)
		return func(dst []uint64, rows []uint32) []uint64 {
			clear(labels[:])
			scope.Label(labels, rows[0], inScope)
			benchmark.Label(labels, rows[0], inBenchmark)
			return readLabels(dst, rows, labels)
		}
	}
	return grouping{
		classifier: classifier{start: start, groups: len(lines)},
		lines:      make([]Line, RestLine+1),
		linesOf:    func(group uint64) []int { return lines[group] },
		keepEmpty:  true,
	}
}
