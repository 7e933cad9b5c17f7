// Package cache keeps pages of rows, and drops each as soon as one of its items is written.
//
// You write no code to say which write invalidates which page. Each page is kept under its query's
// [engine.View.Stamp], which changes on every write to an item that matches the query, and on few
// others. The one rule is to commit a change to your own database first, and to Put the item in the
// index second, even when no indexed value changed.
package cache

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/maypok86/otter/v2"
	"golang.org/x/sync/singleflight"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/internal/seam"
	"github.com/shortlist/shortlist/engine/internal/watch"
)

const defaultMaxRows = 100_000

// Options bound a Cache.
type Options struct {
	// MaxRows bounds the rows kept in all pages together. A page and each line of its facets count
	// as one more. Zero means 100,000.
	MaxRows int
	// Lifetime is how long a page may be kept even if no write drops it, for rows that also change
	// by other means, or searches that are rarely repeated. Zero means no limit.
	Lifetime time.Duration
}

// A Page is a query's page with its rows. Its slices and map belong to the caller, but whatever the
// rows point to is shared and must not be changed.
type Page[R any, K engine.ID] struct {
	engine.Page[K]
	// Rows are what the load function returned for the page's IDs.
	Rows []R
}

// Stats count what a Cache has done.
type Stats struct {
	// Hits counts the pages that were served from the cache, and Misses the others.
	Hits, Misses int64
	// Stale counts the misses that found a page which a write had invalidated.
	Stale int64
	// Loads counts the calls of a load function. It is less than Misses when several waited for one.
	Loads, FailedLoads int64
	// Rows is what now counts towards MaxRows.
	Rows int64
}

// A Cache keeps pages of rows of type R for one collection. It is safe for concurrent use, and needs no closing.
type Cache[R any, K engine.ID] struct {
	view  func() engine.View[K]
	pages *otter.Cache[string, entry[R, K]] // keyed by the part of the stamp that identifies the query
	loads singleflight.Group                // keyed by the whole stamp

	hits, misses, stale, loaded, failed atomic.Int64
}

type entry[R any, K engine.ID] struct {
	stamp string
	page  Page[R, K]
}

// New returns an empty cache. Name the type of row: cache.New[Artwork](collection, cache.Options{}).
func New[R, T any, K engine.ID](collection *engine.Collection[T, K], options Options) (*Cache[R, K], error) {
	if collection == nil || options.MaxRows < 0 || options.Lifetime < 0 {
		return nil, errors.New("cache: it needs a collection, and no negative MaxRows or Lifetime")
	}
	settings := otter.Options[string, entry[R, K]]{
		MaximumWeight: uint64(cmp.Or(options.MaxRows, defaultMaxRows)),
		Weigher:       func(_ string, e entry[R, K]) uint32 { return e.page.weight() },
		Logger:        &otter.NoopLogger{},
	}
	if options.Lifetime > 0 {
		settings.ExpiryCalculator = otter.ExpiryWriting[string, entry[R, K]](options.Lifetime)
	}
	pages, err := otter.New(&settings)
	if err != nil {
		return nil, fmt.Errorf("cache: %w", err)
	}
	return &Cache[R, K]{view: collection.View, pages: pages}, nil
}

// Get returns a query's page with its rows, from the cache if no item that matches has been written
// since. Otherwise it finds the ids and calls load, which returns their rows in the page's order
// (see [engine.Arrange]). Pages are kept by query, so every call must load rows the same way.
//
// Concurrent misses for one page share a load. A load that fails, panics or ends its goroutine gives
// an error, and is not kept.
func (c *Cache[R, K]) Get(ctx context.Context, q engine.Query, load func(ctx context.Context, ids []K) ([]R, error)) (Page[R, K], error) {
	return c.GetAt(ctx, c.view(), q, load)
}

// GetAt is [Cache.Get] on a given view of the cache's collection, for several lists that must agree.
// The ids, total and facets are the view's, however old it is. The rows are at least as new.
func (c *Cache[R, K]) GetAt(ctx context.Context, view engine.View[K], q engine.Query, load func(ctx context.Context, ids []K) ([]R, error)) (Page[R, K], error) {
	if seam.Open(view).Collection != seam.Open(c.view()).Collection {
		return Page[R, K]{}, errors.New("cache: the view is not of the cache's collection")
	}
	// The stamp is taken before the rows are read. A write in between leaves newer rows under an
	// older stamp, which no later view asks for; the other way round would leave a stale page.
	stamp, err := view.Stamp(ctx, q)
	if err != nil {
		return Page[R, K]{}, err
	}
	key, _, _ := strings.Cut(stamp, ".")
	cached, found := c.pages.GetIfPresent(key)
	if found && cached.stamp == stamp {
		c.hits.Add(1)
		return cached.page.clone(), nil
	}
	c.misses.Add(1)
	if found {
		c.stale.Add(1)
	}

	// Concurrent misses share the load of whichever came first, which runs under that caller's context.
	// If that context ends, the others go round again.
	for {
		ranLoad := false
		results := c.loads.DoChan(stamp, func() (any, error) {
			ranLoad = true
			if cached, found := c.pages.GetIfPresent(key); found && cached.stamp == stamp {
				return cached.page, nil // another load has finished since the miss
			}
			page, err := c.load(ctx, view, q, load)
			if err == nil {
				c.store(ctx, q, key, entry[R, K]{stamp: stamp, page: page})
			} else if ctx.Err() != nil {
				err = canceledLoad{err}
			}
			return page, err
		})
		select {
		case <-ctx.Done():
			return Page[R, K]{}, ctx.Err()
		case result := <-results:
			canceled, wasCanceled := errors.AsType[canceledLoad](result.Err)
			if !wasCanceled {
				return result.Val.(Page[R, K]).clone(), result.Err
			}
			if ranLoad {
				return Page[R, K]{}, canceled.error
			}
		}
	}
}

// store caches a page, unless that would replace the page that is valid for the newest view.
func (c *Cache[R, K]) store(ctx context.Context, q engine.Query, key string, e entry[R, K]) {
	if cached, found := c.pages.GetIfPresent(key); found {
		newest, err := c.view().Stamp(ctx, q)
		if err != nil || cached.stamp == newest {
			return
		}
	}
	c.pages.Set(key, e)
}

// A canceledLoad is the error of a load whose caller's context ended.
type canceledLoad struct{ error }

// load runs the query and loads the rows of its page.
func (c *Cache[R, K]) load(ctx context.Context, view engine.View[K], q engine.Query, load func(context.Context, []K) ([]R, error)) (page Page[R, K], err error) {
	page.Page, err = view.Find(ctx, q)
	if err != nil || len(page.IDs) == 0 {
		return page, err
	}
	c.loaded.Add(1)
	err = isolate(func() (err error) {
		page.Rows, err = load(ctx, slices.Clone(page.IDs))
		return err
	})
	if err != nil {
		c.failed.Add(1)
		return Page[R, K]{}, fmt.Errorf("load rows: %w", err)
	}
	return page.clone(), nil
}

// isolate runs a caller's function on a goroutine of its own, and returns an error if it panics or ends
// that goroutine. A shared load whose own goroutine ended would never answer those who wait for it.
func isolate(run func() error) error {
	done := make(chan error, 1)
	go func() {
		err := errors.New("the function called runtime.Goexit, as t.Fatal does")
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("panic: %v", cause)
			}
			done <- err
		}()
		err = run()
	}()
	return <-done
}

// Stats returns the counts since New.
func (c *Cache[R, K]) Stats() Stats {
	c.pages.CleanUp() // brings the size up to date
	return Stats{
		Hits:        c.hits.Load(),
		Misses:      c.misses.Load(),
		Stale:       c.stale.Load(),
		Loads:       c.loaded.Load(),
		FailedLoads: c.failed.Load(),
		Rows:        int64(c.pages.WeightedSize()),
	}
}

// weight returns what the page counts towards Options.MaxRows.
func (p Page[R, K]) weight() uint32 {
	weight := 1 + max(len(p.IDs), len(p.Rows))
	for _, counts := range p.Facets {
		weight += len(counts)
	}
	return uint32(weight)
}

func (p Page[R, K]) clone() Page[R, K] {
	p.Page = watch.ClonePage(p.Page)
	p.Rows = slices.Clone(p.Rows)
	return p
}
