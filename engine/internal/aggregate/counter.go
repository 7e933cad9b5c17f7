// Package aggregate counts and sums the matches of a filter: facets, buckets, summaries, and the
// distributions, cross-tabs and means of surveys. It reads prepared nodes, and never orders rows.
package aggregate

import (
	"math"

	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/field/postings"
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/engine/internal/tuning"
	"github.com/shortlist/shortlist/sorted"
)

// A ValueCount is a value as text, and how many rows have it.
type ValueCount struct {
	Value string
	Count int
}

// A codeCount is how many rows have the tag value with a dictionary code.
type codeCount struct {
	code  uint32
	count int
}

// A Counter counts rows by their tag values. It keeps its working space from one query to the next.
// The zero Counter is ready to use.
type Counter struct {
	result []codeCount
	sizes  []codeCount
	// byCode has a count for each code plus one, with the rows that have no value at 0. It is all zeros
	// between uses, so only what a use has touched needs clearing.
	byCode []int32
}

// count counts a node's rows by their values. The result is in no order, has no zeros, and is valid until
// the Counter is next used. With a limit, it may leave out values that cannot be among that many commonest.
func (c *Counter) count(n *match.Node, tags field.Tagged, limit int) []codeCount {
	n.Materialize()
	c.result = c.result[:0]
	switch c.chooseMethod(n, tags, limit) {
	case byColumn:
		c.countByColumn(n, tags)
	case byRows:
		c.countByRows(n, tags)
	case bySets:
		env := n.Env()
		codes := env.Borrow()
		defer env.Release(codes)
		codes.Rows = tags.Postings().AppendCodes(codes.Rows, sorted.Span{})
		c.countBySets(n, tags.Postings(), !tags.MultiValued(), codes.Rows, limit)
	}
	return c.result
}

// A method is a way to count rows by their values.
type method uint8

const (
	bySets   method = iota // intersect the set of each value with the matches: for few values
	byColumn               // read the column beside the matches' bitmap: for many matches and many values
	byRows                 // read the values of each match: for few matches
)

// chooseMethod returns the cheapest way to count a materialized node. Forcing a plan forces a method too,
// so that the model tests check each of them.
func (c *Counter) chooseMethod(n *match.Node, tags field.Tagged, limit int) method {
	force := n.Env().Force
	switch {
	case force == exec.Walk:
		return bySets
	case force == exec.Scan && tags.Column() != nil:
		return byColumn
	case force != exec.Auto:
		return byRows
	case n.IsEverything():
		return bySets
	}

	rowsCost := float64(n.Size) * (tuning.ListRow + tags.ReadCost())
	columnCost := math.Inf(1)
	if tags.Column() != nil && n.Bitmap() != nil {
		columnCost = float64(n.Size)*tuning.TallyRow + float64(tags.Postings().Values.Rows())*tuning.ReadCount + n.StoreCost()
	}
	switch {
	case c.setsCostLess(n, tags.Postings(), limit, min(rowsCost, columnCost)):
		return bySets
	case columnCost < rowsCost:
		return byColumn
	}
	return byRows
}

// setsCostLess adds up the cost of counting by sets, and stops as soon as that passes the alternative.
//
// With a limit, a set is read only if it is as large as the last count that will be listed. That count is
// taken to be the matches' share of the set with the same rank.
func (c *Counter) setsCostLess(n *match.Node, values *postings.Index, limit int, alternative tuning.Cost) bool {
	total := float64(values.Values.Len()) * tuning.OpenSet
	if total >= alternative {
		return false
	}
	threshold := 0
	if limit > 0 && limit < values.Values.Len() {
		threshold = int(n.Share() * float64(c.largest(values, limit)[limit-1].count))
	}
	for code := 0; code < values.Values.Rows() && total < alternative; code++ {
		if set := values.Set(uint32(code)); set.Len() >= threshold {
			total += n.CountInCost(set)
		}
	}
	return total < alternative
}

// largest returns the sizes of so many of the largest sets, largest first. They are valid until the next call.
func (c *Counter) largest(values *postings.Index, limit int) []codeCount {
	c.sizes = c.sizes[:0]
	for code := range uint32(values.Values.Rows()) {
		if size := values.Set(code).Len(); size > 0 {
			c.sizes = append(c.sizes, codeCount{code, size})
		}
	}
	return commonest(c.sizes, &values.Values, limit)
}

// zeroedCounts returns byCode, with room for every code of a field.
func (c *Counter) zeroedCounts(tags field.Tagged) []int32 {
	size := tags.Postings().Values.Rows() + 1
	if missing := size - len(c.byCode); missing > 0 {
		c.byCode = append(c.byCode, make([]int32, missing)...)
	}
	return c.byCode[:size]
}
