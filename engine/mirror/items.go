package mirror

import (
	"context"
	"errors"
	"iter"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/engine/internal/seam"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/sorted"
)

// items is the target for a collection's items.
type items[T any, K engine.ID] struct {
	seam.Items[T]
	public *engine.Collection[T, K]
	config Config[T, K]
}

func (t *items[T, K]) built() bool { return !t.public.Built().IsZero() }

func (t *items[T, K]) size() int {
	if view := t.Collection.Current(); view.Err == nil {
		return view.Version.Live.Len()
	}
	return 0
}

func (t *items[T, K]) anyID() string {
	if view := t.Collection.Current(); view.Err == nil {
		v := view.Version
		if row, found := anyRow(v.IDs.Rows(), v.Live.Contains); found {
			return value.OfID(v.Schema.ID, v.IDs.Key(row)).String()
		}
	}
	return t.zeroID()
}

func (*items[T, K]) zeroID() string {
	var zero K
	return idText(zero)
}

func (t *items[T, K]) parseID(raw string) (string, error) {
	id, err := parseID[K](raw)
	if err != nil {
		return "", err
	}
	_, err = t.Collection.Schema().IDKey(value.Of(id))
	return idText(id), err
}

func (t *items[T, K]) load(ctx context.Context, leaveOut func(*engine.ItemError)) error {
	// All is called only once the rebuild has begun, in case it takes its snapshot at once.
	all := func(yield func(T, error) bool) { t.config.All(ctx)(yield) }
	return t.public.Rebuild(ctx, all, engine.SkipBadItems(leaveOut))
}

func (t *items[T, K]) read(ctx context.Context, texts []string) (edit, error) {
	ids, err := parseIDs[K](texts)
	if err != nil {
		return edit{}, err
	}
	// Every id is deleted, unless an item that comes back replaces that operation.
	var e edit
	schema := t.Collection.Schema()
	for _, id := range ids {
		key, err := schema.IDKey(value.Of(id))
		if err != nil {
			return edit{}, err
		}
		e.ops = append(e.ops, mutation.Op{Kind: mutation.Delete, ID: key})
	}
	byID := func() iter.Seq2[T, error] { return t.config.ByID(ctx, ids) }
	if err := each(ctx, "ByID", byID, func(item T) error { return t.put(&e, item) }); err != nil {
		return edit{}, err
	}
	e.ops = lastOfEachItem(e.ops)
	return e, nil
}

// put adds an item to an edit, or leaves it out if it cannot be indexed.
func (t *items[T, K]) put(e *edit, item T) error {
	var op mutation.Op
	err := t.Read(item, &op)
	if bad, isBad := errors.AsType[*engine.ItemError](err); isBad {
		e.leftOut = append(e.leftOut, bad)
		if bad.Field != "" { // Its id is sound.
			e.ops = append(e.ops, mutation.Op{Kind: mutation.Delete, ID: op.ID, LeftOut: true})
		}
		return nil
	}
	e.ops = append(e.ops, op)
	return err
}

// lastOfEachItem drops the puts and deletes that a later one replaces, which keeps them out of the log.
func lastOfEachItem(ops []mutation.Op) []mutation.Op {
	last := make(map[sorted.Key]int, len(ops))
	for i, op := range ops {
		last[op.ID] = i
	}
	kept := ops[:0]
	for i, op := range ops {
		if last[op.ID] == i {
			kept = append(kept, op)
		}
	}
	return kept
}
