package engine

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/engine/internal/store"
)

// Progress is how far a rebuild has come.
type Progress struct {
	// Stage is "reading", then "indexing", then "saving".
	Stage string
	// Items is how many the source has given so far.
	Items int
}

// A RebuildOption changes how a rebuild runs.
type RebuildOption struct {
	progress func(Progress)
}

// OnProgress calls report from the rebuild's goroutine at the start of each stage, and every 10,000
// items while reading.
func OnProgress(report func(Progress)) RebuildOption { return RebuildOption{progress: report} }

// Rebuild replaces the whole collection with the items of a source, swaps every set at once and
// saves the result. Of two items with one id, the later wins. If it fails or is cancelled, nothing changes.
//
// Reads and writes go on meanwhile, and no write is lost: a Put or Delete wins over the source for
// its item, and an Add or Set for its field, with the score that it left. Of two rebuilds that
// overlap, the one that began later wins.
func (c *Collection[T, K]) Rebuild(ctx context.Context, source iter.Seq2[T, error], options ...RebuildOption) error {
	return c.rebuild(ctx, nil, source, options)
}

func (c *Collection[T, K]) rebuild(ctx context.Context, precondition *store.RebuildPrecondition, source iter.Seq2[T, error], options []RebuildOption) error {
	if source == nil {
		return errors.New("rebuild: the source is nil")
	}
	report := func(stage string, items int) {
		for _, option := range options {
			if option.progress != nil {
				option.progress(Progress{Stage: stage, Items: items})
			}
		}
	}
	err := c.store.Rebuild(ctx, precondition, func(ctx context.Context, b *state.Builder) (*state.Version, error) {
		items, err := c.readSource(ctx, source, b, report)
		if err != nil {
			return nil, err
		}
		report("indexing", items)
		v, err := b.Build(ctx)
		if err != nil {
			return nil, err
		}
		report("saving", items)
		return v, nil
	})
	if err != nil {
		return fmt.Errorf("rebuild %q: %w", c.store.Name(), err)
	}
	return nil
}

// reportEvery is the number of items between reports of progress, as [OnProgress] promises.
const reportEvery = 10_000

// readSource adds a source's items to a builder, and counts them. A panic in the source becomes an error.
func (c *Collection[T, K]) readSource(ctx context.Context, source iter.Seq2[T, error], b *state.Builder, report func(stage string, items int)) (items int, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the source failed after %d items: %w", items, fault.Panic(cause))
		}
	}()
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	report("reading", 0)
	var op mutation.Op // The builder does not keep it, so one serves for every item.
	for item, err := range source {
		if err != nil {
			return items, fmt.Errorf("the source failed after %d items: %w", items, err)
		}
		if err := c.readItem(item, &op); err != nil {
			return items, err
		}
		if err := b.Add(op); err != nil {
			return items, err
		}
		if err := ctx.Err(); err != nil {
			return items, err
		}
		items++
		if items%reportEvery == 0 {
			report("reading", items)
		}
	}
	return items, ctx.Err()
}
