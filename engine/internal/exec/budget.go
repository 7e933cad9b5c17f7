package exec

import (
	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/index"
)

// A query may hold so much memory, and so much more for each item of its collection.
//
// The limits on a filter do not bound its memory: each of 20,000 conditions may come to hold a set of rows
// or of values. So whatever a query keeps for each of its conditions, values, facets or groups must be
// counted, by [Env.Reserve] or [Env.ReserveBuffer]. Space that it uses once, or for one step at a time, need not be.
const (
	BaseBudget    = 128 << 20
	BudgetPerItem = 32
)

// ValueBytes is what to reserve for each value that a query spells out. It covers a key, a code, and a
// place in a hash table.
const ValueBytes = 48

func (e *Env) budget() int { return BaseBudget + BudgetPerItem*e.Live.Len() }

// Reserve counts memory that is held until the query ends. Past the budget it fails the query, and
// returns false. The caller must then allocate no more.
func (e *Env) Reserve(bytes int) bool {
	e.held += bytes
	if e.err == nil && e.held > e.budget() {
		e.err = fault.Query("it needs more than the limit of %d MiB of memory; use fewer conditions, values or facets", e.budget()>>20)
	}
	return e.err == nil
}

// Unreserve gives back what was reserved for memory that is now garbage.
func (e *Env) Unreserve(bytes int) { e.held -= bytes }

// ReserveBuffer counts a buffer, which may be nil, that is filled and stays borrowed while other steps run.
func (e *Env) ReserveBuffer(b *Buffer) {
	if b == nil {
		return
	}
	bytes := b.bytes()
	e.Reserve(bytes - b.counted)
	b.counted = bytes
}

// KeepBitmap returns the bitmap that a function fills, which is valid until the query ends. If the query
// has failed, it is empty.
func (e *Env) KeepBitmap(fill func(*index.Scratch)) *index.Dense {
	b := e.Borrow()
	if e.err == nil {
		fill(&b.Bitmap)
		e.ReserveBuffer(b)
	}
	return b.Bitmap.Dense()
}

// Affords reports whether so much more memory would leave most of the budget. A step that only saves time
// asks first, so that it is never why a query fails.
func (e *Env) Affords(bytes int) bool { return e.held+bytes < e.budget()/4 }
