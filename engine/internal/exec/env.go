// Package exec holds what every stage of one query shares: the items that it runs on, its first
// error, its pooled memory, and the record of its work.
package exec

import (
	"context"

	"github.com/shortlist/shortlist/engine/internal/tuning"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// An Env is the environment of one query. It is for one goroutine, and is reused between queries.
//
// The stages of a query return no errors while they evaluate it. They record the first one here and
// go on with empty sets, so a result means nothing until Err has returned nil.
type Env struct {
	IDs  *sorted.Keys // the id of each row
	Live index.Set    // the rows that hold an item

	Force Plan   // Auto, except in tests
	Trace *Trace // nil unless the query is being explained
	Work  Work
	// ProbeCost is the estimated cost of all the tests of rows so far.
	ProbeCost tuning.Cost

	Arena

	// Values and Codes are working space for one batch of rows. Any condition or sort key may
	// overwrite them.
	Values []uint64
	Codes  []uint32

	ctx  context.Context
	err  error
	held int // the bytes that count against the budget
}

// Begin readies the Env for a query on some items.
func (e *Env) Begin(ctx context.Context, ids *sorted.Keys, live index.Set) {
	e.IDs = ids
	e.Live = live
	e.ctx = ctx
	e.err = ctx.Err()
}

// End takes back the query's memory, and drops every reference to its version.
func (e *Env) End() {
	const wordBytes = 8
	size := e.recycle(e.held) + wordBytes*(cap(e.Values)+cap(e.Codes))
	if size > e.budget()/2 {
		*e = Env{} // An idle Env must not keep what a rare, large query needed.
		return
	}
	*e = Env{Arena: e.Arena, Values: e.Values, Codes: e.Codes}
}

// Err returns the query's first error.
func (e *Env) Err() error { return e.err }

// Fail records an error, unless it is nil or there was an earlier one.
func (e *Env) Fail(err error) {
	if e.err == nil {
		e.err = err
	}
}

// Stopped reports whether the query has failed or its context has ended.
func (e *Env) Stopped() bool {
	if e.err == nil {
		e.err = e.ctx.Err()
	}
	return e.err != nil
}

// StoppedAt is Stopped for step i of a tight loop. It looks at the context only now and then.
func (e *Env) StoppedAt(i int) bool {
	return i%tuning.CheckEvery == tuning.CheckEvery-1 && e.Stopped()
}

// Share returns a number of rows as a fraction of all items.
func (e *Env) Share(rows int) float64 { return float64(rows) / float64(max(1, e.Live.Len())) }

// Covers reports whether a set holds every item. Every set in a version is a subset of Live.
func (e *Env) Covers(set index.Set) bool { return set.Len() == e.Live.Len() }

// Spent returns the estimated cost of the query's work so far.
func (e *Env) Spent() tuning.Cost {
	total := e.ProbeCost
	total += float64(e.Work.WordsRead) * tuning.StorePasses * tuning.ReadWord
	total += float64(e.Work.RowsListed) * tuning.ListRow
	total += float64(e.Work.RowsScored) * tuning.PickRow
	total += float64(e.Work.SetsOpened) * tuning.OpenSet
	return total
}
