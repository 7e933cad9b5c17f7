package engine

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/engine/internal/schema"
	"github.com/shortlist/shortlist/engine/internal/seam"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/engine/internal/store"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/engine/internal/watch"
	"github.com/shortlist/shortlist/sorted"
)

// A Collection indexes items of type T by ids of type K. It keeps the indexed values, not the items.
type Collection[T any, K ID] struct {
	inside[T]

	store  *store.Collection
	schema *schema.Schema
	id     func(T) K
	fields []Field[T]
}

// inside is what the packages beside this one see of a collection.
type inside[T any] = seam.Embedded[seam.Items[T]]

// Define returns the collection of that name, with whatever the database has stored for it.
// A name can be defined once for each [Open].
//
// The definition may differ from the stored one. A new or changed field then answers [ErrNotBuilt]
// until the next rebuild, unless the collection is empty, and the other fields keep serving.
// A field that is left out stays in the file until the first write. If the stored ids do not fit K,
// all but a rebuild fails with ErrNotBuilt.
func Define[T any, K ID](db *DB, name string, id func(T) K, fields ...Field[T]) (*Collection[T, K], error) {
	c := &Collection[T, K]{id: id, fields: slices.Clone(fields)}
	if err := c.define(db, name); err != nil {
		return nil, fmt.Errorf("define %s: %w", fault.Quote(name), err)
	}
	return c, nil
}

func (c *Collection[T, K]) define(db *DB, name string) (err error) {
	if db == nil || c.id == nil {
		return errors.New("the database or the id function is nil")
	}
	if err := schema.CheckCollection(name); err != nil {
		return err
	}
	defs := make([]field.Def, len(c.fields))
	for i, f := range c.fields {
		if f.hasNilFunction() {
			return fmt.Errorf("field %s has a nil function", fault.Quote(f.def.Name))
		}
		if f.misuse != nil {
			return fmt.Errorf("field %s: %w", fault.Quote(f.def.Name), f.misuse)
		}
		defs[i] = f.def
	}
	c.schema, err = schema.New(value.TypeFor[K](), defs)
	if err != nil {
		return err
	}
	c.store, err = db.store.Define(name, c.schema, idsFit[K])
	c.inside = seam.Embed(seam.Items[T]{Collection: c.store, Watchers: watch.NewHub(c.store), Read: c.putOp})
	return err
}

// idsFit checks that K can hold the stored ids, whose writer may have had a wider type. It is enough to
// check the two ends of the first and the last block.
func idsFit[K ID](v *state.Version) (err error) {
	check := func(row uint32) {
		var id K
		key := v.IDs.Key(row)
		if fits := value.StoreID(&id, v.Schema.ID, key); !fits {
			err = fmt.Errorf("%w: the stored id %s does not fit in %T", ErrNotBuilt, value.OfID(v.Schema.ID, key), id)
		}
	}
	for _, descending := range [...]bool{false, true} {
		v.IDs.Order().Scan(sorted.Span{}, descending, func(b sorted.Block) bool {
			check(b.Rows[0])
			check(b.Rows[len(b.Rows)-1])
			return false
		})
	}
	return err
}

// putOp is readItem with a plain error.
func (c *Collection[T, K]) putOp(item T, op *mutation.Op) error {
	if bad := c.readItem(item, op); bad != nil {
		return bad
	}
	return nil
}

// readItem runs the getters, and makes op the Put of the item. It reuses the space of op's cells.
func (c *Collection[T, K]) readItem(item T, op *mutation.Op) (bad *ItemError) {
	var id value.Value
	var reading *Field[T] // nil while the id is being read
	failure := func(cause error) *ItemError {
		if reading != nil {
			return &ItemError{ID: id.String(), Field: reading.def.Name, Err: cause}
		}
		bad := &ItemError{Err: fmt.Errorf("its id: %w", cause)}
		if id != (value.Value{}) {
			bad.ID = id.String()
		}
		return bad
	}
	defer func() {
		if cause := recover(); cause != nil {
			bad = failure(fault.Panic(cause))
		}
	}()

	id = value.Of(c.id(item))
	key, err := c.schema.IDKey(id)
	if err != nil {
		return failure(err)
	}
	*op = mutation.Op{Kind: mutation.Put, ID: key, Cells: op.Cells[:0], Named: op.Named[:0]}
	for position := range c.fields {
		reading = &c.fields[position]
		if !reading.applies(item) {
			continue
		}
		if err := reading.read(item, op, target{collection: c.store, schema: c.schema, position: position}); err != nil {
			return failure(err)
		}
	}
	return nil
}

// Built returns when the collection was last rebuilt, or the zero time if it needs a rebuild:
// it never had one, or a field is new or changed since.
func (c *Collection[T, K]) Built() time.Time {
	if view := c.store.Current(); view.Err == nil && view.Version.Complete() {
		return view.Version.Built
	}
	return time.Time{}
}

// View returns the collection as it is now, frozen, so that several reads agree with each other.
func (c *Collection[T, K]) View() View[K] { return viewOf[K](c.store) }

// Find is [View.Find] on the newest version.
func (c *Collection[T, K]) Find(ctx context.Context, q Query) (Page[K], error) {
	return c.View().Find(ctx, q)
}

// Count is [View.Count] on the newest version.
func (c *Collection[T, K]) Count(ctx context.Context, where Filter) (int, error) {
	return c.View().Count(ctx, where)
}

// All is [View.All] on the version that is newest when iteration begins.
func (c *Collection[T, K]) All(ctx context.Context, q Query) iter.Seq2[K, error] {
	return func(yield func(K, error) bool) { c.View().All(ctx, q)(yield) }
}

// Explain is [View.Explain] on the newest version.
func (c *Collection[T, K]) Explain(ctx context.Context, q Query) (Explanation, error) {
	return c.View().Explain(ctx, q)
}

// Rank is [View.Rank] on the newest version.
func (c *Collection[T, K]) Rank(ctx context.Context, q Query, id K) (position int, found bool, err error) {
	return c.View().Rank(ctx, q, id)
}

// Stamp is [View.Stamp] on the newest version.
func (c *Collection[T, K]) Stamp(ctx context.Context, q Query) (string, error) {
	return c.View().Stamp(ctx, q)
}

// Suggest is [View.Suggest] on the newest version.
func (c *Collection[T, K]) Suggest(ctx context.Context, where Filter, field, prefix string, limit int) ([]ValueCount, error) {
	return c.View().Suggest(ctx, where, field, prefix, limit)
}

// Highlighter is [View.Highlighter] on the newest version.
func (c *Collection[T, K]) Highlighter(ctx context.Context, s Search, field string) (Highlighter, error) {
	return c.View().Highlighter(ctx, s, field)
}

// Summarize is [View.Summarize] on the newest version.
func (c *Collection[T, K]) Summarize(ctx context.Context, where Filter, field string) (Summary, error) {
	return c.View().Summarize(ctx, where, field)
}

// SummarizeBy is [View.SummarizeBy] on the collection as it is now.
func (c *Collection[T, K]) SummarizeBy(ctx context.Context, where Filter, field, by string) ([]ValueSummary, error) {
	return c.View().SummarizeBy(ctx, where, field, by)
}
