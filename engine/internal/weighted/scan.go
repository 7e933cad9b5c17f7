package weighted

import (
	"iter"

	"github.com/shortlist/shortlist/engine/internal/exact"
	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/index"
)

// A scan is one pass over some respondents, which adds their weights by the groups of two classifiers.
type scan struct {
	env     *exec.Env
	rows    *index.Dense
	weights Weights
	sides   [2]classifier
	numbers *Number // if not nil, the pass also takes its moments
}

// A cell has the respondents who are in the same group on both sides.
type cell struct {
	tally
	moments moments
}

// moments are sums over the product p of each respondent's weight w and number.
type moments struct {
	total   exact.Sum // of p
	squares exact.Sum // of p²
	cross   exact.Sum // of p·w
}

// cells are those that have anyone, by their groups.
type cells map[[2]uint64]*cell

// at returns a cell, and adds it if it is new.
func (all cells) at(env *exec.Env, groups [2]uint64) *cell {
	const cellBytes = 400 // with the digits of its sums, and its place in the map
	c := all[groups]
	if c == nil {
		env.Reserve(cellBytes)
		c = new(cell)
		all[groups] = c
	}
	return c
}

func newScan(n *match.Node, weights Weights, first, second classifier) scan {
	weights.requireAll(n)
	return scan{env: n.Env(), rows: n.MaterializeBitmap(), weights: weights, sides: [2]classifier{first, second}}
}

// run returns the cells, which mean nothing if the query has failed.
func (s scan) run() cells {
	if s.env.Stopped() || s.rows.Len() == 0 {
		return nil
	}
	s.env.Work.RowsScored += s.rows.Len()
	// Forcing a plan forces a method too, so that the model tests check both.
	if dense, fits := s.dense(); fits && s.env.Force != exec.Pick {
		return dense.run()
	}
	return s.runSparse()
}

// batchSpan is the stretch of rows that a batch lies within. It keeps one in the nearest caches.
const batchSpan = index.LabelRows

// A batch is some ascending rows, with their weights and their groups on each side.
type batch struct {
	rows    []uint32
	weights []uint64 // as scores
	groups  [2][]uint64
}

// batches yields the rows in [first, last]. Each batch is valid until the next.
func (s scan) batches(first, last uint32) iter.Seq[*batch] {
	return func(yield func(*batch) bool) {
		var b batch
		classify := [2]classifyFunc{s.sides[0].start(), s.sides[1].start()}
		for start := uint64(first - first%batchSpan); start <= uint64(last); start += batchSpan {
			b.rows = s.rows.AppendBetween(b.rows[:0], max(uint32(start), first), uint32(min(start+batchSpan-1, uint64(last))))
			if len(b.rows) == 0 {
				continue
			}
			b.weights = s.weights.read(b.weights, b.rows)
			for side := range s.sides {
				b.groups[side] = classify[side](b.groups[side], b.rows)
			}
			if !yield(&b) {
				return
			}
		}
	}
}

// runSparse is the scan for any groups and any weights.
func (s scan) runSparse() cells {
	all := cells{}
	var scores []uint64
	for b := range s.batches(s.rows.Bounds()) {
		if s.numbers != nil {
			scores = s.numbers.Field.Scores().GatherAscending(scores, b.rows)
		}
		for i, score := range b.weights {
			weight := value.Approximate(value.Float, score)
			if !validWeight(weight) {
				s.env.Fail(s.weights.invalid(weight))
				return nil
			}
			c := all.at(s.env, [2]uint64{b.groups[0][i], b.groups[1][i]})
			c.count++
			if weight > 0 {
				c.size++
			}
			c.weight.Add(weight)
			c.squares.AddProduct(weight, weight)
			if s.numbers != nil {
				s.env.Fail(s.numbers.add(&c.moments, weight, scores[i]))
			}
		}
		if s.env.Stopped() {
			return nil
		}
	}
	return all
}
