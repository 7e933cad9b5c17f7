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

// A soak is one run: the database, and how far the model has come.
type soak struct {
	config
	db    *engine.DB
	posts *engine.Collection[post, int64]
	wall  *feed.Feed[int64, int64]
	pages *cache.Cache[post, int64]

	stepping        sync.Mutex // held from a step's write until it is counted
	stepped, joined atomic.Int64
	lists, feeds    atomic.Int64
	background      background
}

// run soaks a new file, printing reports as it goes, and audits it before and after a reopen.
func run(ctx context.Context, c config, path string, out io.Writer) (reports []report, err error) {
	if c.items < 10*batch || c.steps < reportCount*samplesPerReport || c.rebuild <= 0 {
		return nil, fmt.Errorf("it needs at least %d items, a length of %s, and some time between rebuilds", 10*batch, reportCount*samplesPerReport*c.pause)
	}
	s := &soak{config: c}
	err = s.with(path, func() (err error) {
		if err := s.posts.Rebuild(ctx, s.source); err != nil {
			return err
		}
		if reports, err = s.work(ctx, out); err != nil {
			return fmt.Errorf("at step %d: %w", s.stepped.Load(), err)
		}
		return s.audit(ctx)
	})
	if err != nil {
		return nil, err
	}
	if err := s.with(path, func() error { return s.audit(ctx) }); err != nil {
		return nil, fmt.Errorf("after a reopen: %w", err)
	}
	return reports, nil
}

// with keeps the file open while use runs.
func (s *soak) with(path string, use func() error) (err error) {
	if s.db, err = engine.Open(path); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.db.Stats().LastError, s.db.Close()) }()
	if s.posts, err = define(s.db); err != nil {
		return err
	}
	if s.wall, err = feed.New[int64](s.posts, "friends", "author", "created"); err != nil {
		return err
	}
	// Small enough to be full early on, so that filling it is not taken for a leak.
	if s.pages, err = cache.New[post](s.posts, cache.Options{MaxRows: 5000}); err != nil {
		return err
	}
	return use()
}

// work runs every activity until the steps are done or one fails.
func (s *soak) work(ctx context.Context, out io.Writer) (reports []report, err error) {
	group, ctx := errgroup.WithContext(ctx)
	stepping, stop := context.WithCancel(ctx)
	defer stop()
	s.background.rebuilt = s.posts.Built()
	for _, activity := range []func(context.Context) error{s.join, s.list, s.cached, s.feed, s.watch} {
		group.Go(func() error {
			for tick := time.Tick(2 * s.pause); stepping.Err() == nil; <-tick {
				if err := activity(ctx); err != nil {
					return err
				}
			}
			return nil
		})
	}
	group.Go(func() error { return s.posts.RebuildEvery(stepping, engine.Schedule{Every: s.rebuild}, s.source) })
	group.Go(func() (err error) {
		defer stop()
		reports, err = s.stepAndReport(ctx, out)
		return err
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return reports, s.join(ctx)
}

func (s *soak) stepAndReport(ctx context.Context, out io.Writer) (reports []report, _ error) {
	if _, err := fmt.Fprintln(out, heading); err != nil {
		return nil, err
	}
	start, tick := time.Now(), time.Tick(s.pause)
	var samples []size
	for sample := range int64(reportCount * samplesPerReport) {
		for s.stepped.Load() < s.steps*(sample+1)/(reportCount*samplesPerReport) {
			<-tick
			if err := errors.Join(ctx.Err(), s.step()); err != nil {
				return nil, err
			}
		}
		if samples = append(samples, s.size()); len(samples) == samplesPerReport {
			r := s.report(time.Since(start), samples)
			if _, err := fmt.Fprintln(out, r); err != nil {
				return nil, err
			}
			reports, samples = append(reports, r), nil
		}
	}
	return reports, nil
}
