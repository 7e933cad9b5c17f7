package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"log/slog"
	"math/rand/v2"
	"time"

	"github.com/shortlist/shortlist/engine/internal/store"
)

// A Schedule says when [Collection.RebuildEvery] rebuilds.
type Schedule struct {
	// Every is the time from the end of one rebuild to the start of the next.
	Every time.Duration
	// Jitter is the most that is added to Every at random, so that servers do not all read their
	// source at once. Zero means a tenth of Every.
	Jitter time.Duration
	// Retry is the wait after a failure. It doubles with each one in a row, up to Every.
	// Zero means a second.
	Retry time.Duration
	// Logger is told of each rebuild and each failure. Nil logs nothing; [DB.Stats] has the last failure.
	Logger *slog.Logger
}

// RebuildEvery is the recurring job: it rebuilds from the source again and again, while the last
// good index serves. The first rebuild starts at once if [Collection.Built] is zero, and otherwise
// counts from that time, so a restart does not cause one.
//
// Replicas take turns: each rebuild runs on one of them, and counts for all.
//
// It blocks, so run it in a goroutine of its own. It returns nil when ctx ends or the database
// closes, and an error only if it can never succeed.
func (c *Collection[T, K]) RebuildEvery(ctx context.Context, s Schedule, source iter.Seq2[T, error], options ...RebuildOption) error {
	if s.Every <= 0 || s.Jitter < 0 || s.Retry < 0 || source == nil {
		return errors.New("rebuild schedule: it needs a source, a positive Every, and no negative Jitter or Retry")
	}
	if err := c.store.Writable(); err != nil {
		return err
	}
	db := c.store.DB()
	ctx, release := db.Bind(ctx)
	defer release()
	logger := cmp.Or(s.Logger, slog.New(slog.DiscardHandler)).With("collection", c.store.Name())

	retry, backOff := min(cmp.Or(s.Retry, time.Second), s.Every), time.Duration(0)
	for turn, wait, resting := c.store.Turn(), s.untilDue(c.Built()), true; ; {
		err := c.await(ctx, wait)
		start := time.Now()
		if err == nil {
			if resting {
				backOff = 0
			}
			if err = c.rebuild(ctx, turn, source, options); err == nil && c.Built().IsZero() {
				err = errSpoilt
			}
		}
		// The turn is read before the time that the wait counts from, so it is never the newer.
		switch turn, resting = c.store.Turn(), err == nil; {
		case ctx.Err() != nil || db.Err() != nil:
			return nil
		case err == nil:
			wait = s.jittered(s.Every)
			logger.InfoContext(ctx, "rebuilt", "took", time.Since(start))
		case errors.Is(err, store.ErrTaken):
			wait = max(s.untilDue(c.Built()), retry)
		case c.store.Writable() != nil:
			return err
		default:
			backOff = min(max(retry, backOff, 2*backOff), s.Every)
			wait = backOff - rand.N(backOff/10+1)
			db.Report(err)
			logger.ErrorContext(ctx, "rebuild failed", "error", err, "retry_in", wait)
		}
	}
}

var errSpoilt = fmt.Errorf("%w: a server with another definition has written to the collection", ErrNotBuilt)

// await waits, but only while ctx lasts and no other replica spoils a collection that is built.
func (c *Collection[T, K]) await(ctx context.Context, wait time.Duration) error {
	var look <-chan time.Time
	if c.store.DB().Shared() && !c.Built().IsZero() {
		look = time.Tick(time.Second)
	}
	for over := time.After(wait); ; {
		select {
		case <-over:
			return ctx.Err()
		case <-ctx.Done():
			return ctx.Err()
		case <-look:
			if c.Built().IsZero() {
				return errSpoilt
			}
		}
	}
}

// untilDue returns the wait for the rebuild after one that ended at built.
func (s Schedule) untilDue(built time.Time) time.Duration {
	if built.IsZero() {
		return 0
	}
	return s.jittered(s.Every - min(max(time.Since(built), 0), s.Every))
}

func (s Schedule) jittered(wait time.Duration) time.Duration {
	return max(wait, wait+rand.N(cmp.Or(s.Jitter, s.Every/10, 1))) // max guards against overflow
}
