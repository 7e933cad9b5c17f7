package engine

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"log/slog"
	"math/rand/v2"
	"time"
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

	var wait, backOff time.Duration
	if built := c.Built(); !built.IsZero() {
		wait = s.jittered(s.Every - min(max(time.Since(built), 0), s.Every))
	}
	for sleep(ctx, wait) {
		start := time.Now()
		err := c.Rebuild(ctx, source, options...)
		switch {
		case ctx.Err() != nil || db.Err() != nil:
			return nil
		case err == nil:
			wait, backOff = s.jittered(s.Every), 0
			logger.InfoContext(ctx, "rebuilt", "took", time.Since(start))
		case c.store.Writable() != nil:
			return err
		default:
			backOff = min(max(cmp.Or(s.Retry, time.Second), backOff, 2*backOff), s.Every)
			wait = backOff - rand.N(backOff/10+1)
			db.Report(err)
			logger.ErrorContext(ctx, "rebuild failed", "error", err, "retry_in", wait)
		}
	}
	return nil
}

func (s Schedule) jittered(wait time.Duration) time.Duration {
	return max(wait, wait+rand.N(cmp.Or(s.Jitter, s.Every/10, 1))) // max guards against overflow
}

// sleep waits, and reports whether ctx still lasts.
func sleep(ctx context.Context, wait time.Duration) bool {
	select {
	case <-time.After(wait):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
