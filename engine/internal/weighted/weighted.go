// Package weighted adds up the weights of a survey's respondents by their answers.
//
// Links, multiple choice and nets let one respondent count for several lines of a result. So it works in
// two steps. One pass over the respondents adds their weights by group, where a group is those who gave
// exactly the same answers. Each line is then the sum of the groups that count for it, and nobody counts
// twice. All sums are exact until they are returned, so they depend on no order of rows.
package weighted

import (
	"github.com/shortlist/shortlist/engine/internal/exact"
	"github.com/shortlist/shortlist/engine/internal/match"
)

// Sums describe some respondents.
type Sums struct {
	Count int
	// Size leaves out those with a weight of 0, who tell nothing. It is the n of the statistics.
	Size    int
	Weight  float64
	Squares float64 // of their weights
}

// Effective returns Kish's effective sample size.
func (s Sums) Effective() float64 {
	if s.Squares == 0 {
		return 0
	}
	return s.Weight * s.Weight / s.Squares
}

// A tally is Sums while they are being added.
type tally struct {
	count, size     int
	weight, squares exact.Sum
}

func (t *tally) add(other *tally) {
	t.count += other.count
	t.size += other.size
	t.weight.AddSum(&other.weight)
	t.squares.AddSum(&other.squares)
}

func (t *tally) sums() Sums {
	return Sums{Count: t.count, Size: t.size, Weight: t.weight.Float64(), Squares: t.squares.Float64()}
}

// A Line is one row or column of a result.
type Line struct {
	Name string
	// Net is set if the line only joins others.
	Net bool
	Sums
}

// A Variable is something by which respondents are counted.
type Variable interface {
	// answered returns the node for the rows of n that the variable can place.
	answered(n *match.Node) *match.Node
	// group returns how to place the rows of such a node. It may fail the query.
	group(n *match.Node) grouping
}

// A grouping puts each respondent in one group, and says which lines each group counts for.
type grouping struct {
	classifier
	lines   []Line // in the order in which they are shown, with no sums yet
	linesOf func(group uint64) []int
	// keepEmpty is set if a line is shown even when it counts nobody. A net always is.
	keepEmpty bool
}

// A classifier finds the groups of respondents.
type classifier struct {
	// start returns a function for one goroutine to use.
	start func() classifyFunc
	// groups is above every group's number. It is 0 if they may be too many to list, and only one goroutine
	// then classifies.
	groups int
}

// A classifyFunc returns the group of each row of a batch, reusing the space of dst.
type classifyFunc func(dst []uint64, rows []uint32) []uint64

// classifierOf returns the classifier of a function that needs no working space.
func classifierOf(groups int, classify classifyFunc) classifier {
	return classifier{start: func() classifyFunc { return classify }, groups: groups}
}
