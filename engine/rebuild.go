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
	skip     bool
	skipped  func(*ItemError)
}

// OnProgress calls report from the rebuild's goroutine at the start of each stage, and every 10,000
// items while reading.
func OnProgress(report func(Progress)) RebuildOption { return RebuildOption{progress: report} }

// SkipBadItems leaves out the items that cannot be indexed, any of which would otherwise fail the rebuild.
// It calls report for each, from the rebuild's goroutine, unless report is nil. A skipped item counts as read,
// and does not replace an earlier item with its id.
func SkipBadItems(report func(*ItemError)) RebuildOption {
	return RebuildOption{skip: true, skipped: report}
}

// rebuildOptions are all the options of one rebuild.
type rebuildOptions []RebuildOption

func (options rebuildOptions) report(stage string, items int) {
	for _, option := range options {
		if option.progress != nil {
			option.progress(Progress{Stage: stage, Items: items})
		}
	}
}

// handle reports an item that cannot be indexed, and returns the rebuild's error unless it is to be skipped.
func (options rebuildOptions) handle(bad *ItemError) error {
	var err error = bad
	for _, option := range options {
		if option.skip {
			err = nil
		}
		if option.skipped != nil {
			option.skipped(bad)
		}
	}
	return err
}

// Rebuild replaces the whole collection with the items of a source, swaps every set at once and
// saves the result. Of two items with one id, the later wins. If it fails or is cancelled, nothing changes.
//
// Reads and writes go on meanwhile, and no write is lost: a Put or Delete wins over the source for
// its item, and an Add or Set for its field, with the score that it left. Of two rebuilds that
// overlap, the one that began later wins.
func (c *Collection[T, K]) Rebuild(ctx context.Context, source iter.Seq2[T, error], options ...RebuildOption) error {
	return c.rebuild(ctx, nil, source, options)
}

func (c *Collection[T, K]) rebuild(ctx context.Context, precondition *store.RebuildPrecondition, source iter.Seq2[T, error], options rebuildOptions) error {
	if source == nil {
		return errors.New("rebuild: the source is nil")
	}
	err := c.store.Rebuild(ctx, precondition, func(ctx context.Context, b *state.Builder) (*state.Version, error) {
		items, err := c.readSource(ctx, source, b, options)
		if err != nil {
			return nil, err
		}
		options.report("indexing", items)
		v, err := b.Build(ctx)
		if err != nil {
			return nil, err
		}
		options.report("saving", items)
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
func (c *Collection[T, K]) readSource(ctx context.Context, source iter.Seq2[T, error], b *state.Builder, options rebuildOptions) (items int, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the source failed after %d items: %w", items, fault.Panic(cause))
		}
	}()
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	options.report("reading", 0)
	var op mutation.Op // The builder does not keep it, so one serves for every item.
	for item, err := range source {
		if err != nil {
			return items, fmt.Errorf("the source failed after %d items: %w", items, err)
		}
		if bad := c.readItem(item, &op); bad != nil {
			err = options.handle(bad)
			if bad.Field != "" { // Its id is sound.
				b.LeaveOut(op.ID)
			}
		} else {
			err = b.Add(op)
		}
		if err != nil {
			return items, err
		}
		if err := ctx.Err(); err != nil {
			return items, err
		}
		items++
		if items%reportEvery == 0 {
			options.report("reading", items)
		}
	}
	return items, ctx.Err()
}
