package engine

import (
	"errors"
	"time"

	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/engine/internal/store"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/sorted"
)

// Put adds items, or replaces all the values of those whose id exists, as one transaction. If one of
// them cannot be indexed, none is written, and the error is an [ItemError].
func (c *Collection[T, K]) Put(items ...T) error {
	// The getters run before the transaction begins, so that a slow one holds up no other writer.
	ops, err := c.putOps(items)
	if err != nil {
		return err
	}
	return c.store.Update(func(tx *store.Tx) error { return tx.Apply(ops...) })
}

// Delete removes items, as one transaction. An id that does not exist is no error.
func (c *Collection[T, K]) Delete(ids ...K) error {
	return c.Update(func(tx *Tx[T, K]) error { return tx.Delete(ids...) })
}

// Update runs write as one transaction: if it returns an error or panics, none of it happens.
//
// Other writes to the collection wait for write to return, so keep it short, and inside it write
// through tx only. Reads inside it do not see its changes. On a replica, write runs again if another
// server has meanwhile put or deleted an item that it tried to Add to or Set.
func (c *Collection[T, K]) Update(write func(tx *Tx[T, K]) error) error {
	if write == nil {
		return errors.New("update: the function is nil")
	}
	return c.store.Update(func(inner *store.Tx) error {
		tx := &Tx[T, K]{c: c, inner: inner}
		defer func() { tx.inner = nil }()
		if err := write(tx); err != nil {
			return err
		}
		return tx.failure
	})
}

// A Tx is a transaction under way. It is for one goroutine, during its [Collection.Update].
//
// Any error from it except [ErrNotFound] fails the whole transaction, even if it is ignored.
// ErrNotFound changes nothing, so the caller may answer it with a Put.
type Tx[T any, K ID] struct {
	c       *Collection[T, K]
	inner   *store.Tx // nil once the transaction is over
	failure error     // the first error that fails the whole transaction
}

// Put adds items, or replaces all the values of those whose id exists.
func (tx *Tx[T, K]) Put(items ...T) error {
	return tx.do(func() error {
		ops, err := tx.c.putOps(items)
		if err != nil {
			return err
		}
		return tx.inner.Apply(ops...)
	})
}

// Delete removes items. An id that does not exist is no error.
func (tx *Tx[T, K]) Delete(ids ...K) error {
	return tx.do(func() error {
		ops := make([]mutation.Op, len(ids))
		for i, id := range ids {
			key, err := tx.c.schema.IDKey(value.Of(id))
			if err != nil {
				return err
			}
			ops[i] = mutation.Op{Kind: mutation.Delete, ID: key}
		}
		return tx.inner.Apply(ops...)
	})
}

// Add raises an item's score by delta, which may be negative. A missing number counts as 0.
//
// delta is any integer or float for a number, and a [time.Duration] for a time; it is untyped only
// because a method cannot have type parameters. Overflow, and a fraction added to an integer, are errors.
func (tx *Tx[T, K]) Add(id K, field string, delta any) error {
	_, isDuration := delta.(time.Duration)
	return tx.rescore(id, field, func(id sorted.Key) error { return tx.inner.Add(id, field, value.Of(delta), isDuration) })
}

// Set gives an item a score: any integer or float for a number, and a [time.Time] for a time.
func (tx *Tx[T, K]) Set(id K, field string, score any) error {
	return tx.rescore(id, field, func(id sorted.Key) error { return tx.inner.Set(id, field, value.Of(score)) })
}

// rescore checks an id, writes its score, and names the item in any error.
func (tx *Tx[T, K]) rescore(id K, field string, write func(sorted.Key) error) error {
	return tx.do(func() error {
		key, err := tx.c.schema.IDKey(value.Of(id))
		if err != nil {
			return err
		}
		if err := write(key); err != nil {
			return &ItemError{ID: value.Of(id).String(), Field: field, Err: err}
		}
		return nil
	})
}

// do runs one step, unless the transaction is over or has failed. It keeps an error that fails it.
func (tx *Tx[T, K]) do(step func() error) error {
	if tx.inner == nil {
		return errors.New("the transaction is over")
	}
	if tx.failure != nil {
		return tx.failure
	}
	err := step()
	if !errors.Is(err, ErrNotFound) {
		tx.failure = err
	}
	return err
}

// maxReservedCells bounds the room made for an item's values before they are read. An item of a very wide
// collection usually has values for few of its fields.
const maxReservedCells = 32

// putOps runs the getters, and returns the operations that put the items.
func (c *Collection[T, K]) putOps(items []T) ([]mutation.Op, error) {
	ops := make([]mutation.Op, len(items))
	reserved := min(len(c.fields), maxReservedCells)
	space := make([]mutation.Cell, len(items)*reserved)
	for i, item := range items {
		ops[i].Cells = space[i*reserved:][:0:reserved]
		if bad := c.readItem(item, &ops[i]); bad != nil {
			return nil, bad
		}
	}
	return ops, nil
}
