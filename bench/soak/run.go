package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/cache"
	"github.com/shortlist/shortlist/engine/feed"
)

// A soak is the state of one run: the database, and the progress of the model.
type soak struct {
	config
	db      *engine.DB
	posts   *engine.Collection[post, int64]
	friends *feed.Feed[int64, int64]
	pages   *cache.Cache[post, int64]

	stepMu       sync.Mutex // held from a step's write until stepsDone counts it
	stepsDone    atomic.Int64
	joined       atomic.Int64 // users added so far
	lists, feeds atomic.Int64 // lists and feeds checked so far
	background   background
}

// run runs the soak test on a new file, and prints reports as it goes. At the end it audits the
// database, reopens it, and audits it again.
func run(ctx context.Context, c config, path string, out io.Writer) (reports []report, err error) {
	const minItems = 10 * batch
	if c.items < minItems || c.steps < sampleCount || c.rebuild <= 0 {
		return nil, fmt.Errorf("it needs at least %d items, a length of %s, and some time between rebuilds", minItems, sampleCount*c.pause)
	}
	s := &soak{config: c}
	err = s.withDB(path, func() (err error) {
		if err := s.posts.Rebuild(ctx, s.source); err != nil {
			return err
		}
		reports, err = s.runActivities(ctx, out)
		if err != nil {
			return fmt.Errorf("at step %d: %w", s.stepsDone.Load(), err)
		}
		return s.audit(ctx)
	})
	if err != nil {
		return nil, err
	}
	if err := s.withDB(path, func() error { return s.audit(ctx) }); err != nil {
		return nil, fmt.Errorf("after a reopen: %w", err)
	}
	return reports, nil
}

// withDB opens the database, calls use, and closes the database.
func (s *soak) withDB(path string, use func() error) (err error) {
	s.db, err = engine.Open(path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.db.Stats().LastError, s.db.Close()) }()
	s.posts, err = define(s.db)
	if err != nil {
		return err
	}
	s.friends, err = feed.New[int64](s.posts, "friends", "author", "created")
	if err != nil {
		return err
	}
	// The cache is small enough to fill early in the run, so that its growth is not mistaken for a leak.
	s.pages, err = cache.New[post](s.posts, cache.Options{MaxRows: 5000})
	if err != nil {
		return err
	}
	return use()
}

// runActivities runs the writer, the readers and the rebuilds concurrently, until the writer has made
// all its steps or one of them fails.
func (s *soak) runActivities(ctx context.Context, out io.Writer) (reports []report, err error) {
	group, ctx := errgroup.WithContext(ctx)
	// This context ends when the writer does. The other activities are called with ctx, so that the
	// end of the run does not cancel one halfway.
	writing, stop := context.WithCancel(ctx)
	defer stop()
	s.background.rebuilt = s.posts.Built()
	activities := []func(context.Context) error{s.addUsers, s.checkList, s.checkCache, s.checkFeed, s.pollBackground}
	for _, activity := range activities {
		group.Go(func() error {
			tick := time.Tick(2 * s.pause)
			for writing.Err() == nil {
				if err := activity(ctx); err != nil {
					return err
				}
				<-tick
			}
			return nil
		})
	}
	group.Go(func() error { return s.posts.RebuildEvery(writing, engine.Schedule{Every: s.rebuild}, s.source) })
	group.Go(func() (err error) {
		defer stop()
		reports, err = s.stepAndReport(ctx, out)
		return err
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return reports, s.addUsers(ctx)
}

// stepAndReport is the writer. It makes every step, samples the sizes at even intervals, and prints a
// report for each group of samples.
func (s *soak) stepAndReport(ctx context.Context, out io.Writer) (reports []report, _ error) {
	if _, err := fmt.Fprintln(out, heading); err != nil {
		return nil, err
	}
	start := time.Now()
	tick := time.Tick(s.pause)
	var samples []size
	for sample := range int64(sampleCount) {
		stepsDue := s.steps * (sample + 1) / sampleCount
		for s.stepsDone.Load() < stepsDue {
			<-tick
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			if err := s.step(); err != nil {
				return nil, err
			}
		}
		samples = append(samples, s.size())
		if len(samples) < samplesPerReport {
			continue
		}
		r := s.report(time.Since(start), samples)
		if _, err := fmt.Fprintln(out, r); err != nil {
			return nil, err
		}
		reports = append(reports, r)
		samples = nil
	}
	return reports, nil
}
