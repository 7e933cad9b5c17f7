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
	logger := s.logger().With("collection", c.store.Name())

	// The precondition is always read before the time that the wait counts from. If another server's rebuild
	// ends between the two, this one is preempted, and does not run too early.
	precondition := c.store.RebuildPrecondition()
	wait := s.untilDue(c.Built())
	var backOff time.Duration
	lastSucceeded := true
	for {
		err := c.waitWhileBuilt(ctx, wait)
		start := time.Now()
		if err == nil {
			// Only a rebuild that has lasted a whole period ends the back-off. One that another server
			// invalidates at once counts as one more failure.
			if lastSucceeded {
				backOff = 0
			}
			err = c.scheduledRebuild(ctx, precondition, source, options)
		}
		lastSucceeded = err == nil
		precondition = c.store.RebuildPrecondition()

		switch {
		case ctx.Err() != nil || db.Err() != nil:
			return nil
		case err == nil:
			wait = s.jittered(s.Every)
			logger.InfoContext(ctx, "rebuilt", "took", time.Since(start))
		case errors.Is(err, store.ErrPreempted):
			wait = max(s.untilDue(c.Built()), s.firstRetry())
		case c.store.Writable() != nil:
			return err
		default:
			backOff = s.nextBackOff(backOff)
			wait = backOff - rand.N(backOff/jitterDivisor+1)
			db.Report(err)
			logger.ErrorContext(ctx, "rebuild failed", "error", err, "retry_in", wait)
		}
	}
}

const (
	// jitterDivisor makes the random part of a wait a tenth of it, unless the Schedule says otherwise.
	jitterDivisor = 10
	// invalidationCheckEvery is how often a waiting replica checks that its fields are still built.
	invalidationCheckEvery = time.Second
)

var errInvalidated = fmt.Errorf("%w: a server with another definition has written to the collection", ErrNotBuilt)

// scheduledRebuild rebuilds, and fails if another server's write has already invalidated the result.
func (c *Collection[T, K]) scheduledRebuild(ctx context.Context, precondition *store.RebuildPrecondition, source iter.Seq2[T, error], options []RebuildOption) error {
	if err := c.rebuild(ctx, precondition, source, options); err != nil {
		return err
	}
	if c.Built().IsZero() {
		return errInvalidated
	}
	return nil
}

// waitWhileBuilt waits for a time. It fails early if ctx ends, or if the collection was built and another
// server invalidates a field of it.
func (c *Collection[T, K]) waitWhileBuilt(ctx context.Context, wait time.Duration) error {
	var check <-chan time.Time
	if c.store.DB().Shared() && !c.Built().IsZero() {
		check = time.Tick(invalidationCheckEvery)
	}
	over := time.After(wait)
	for {
		select {
		case <-over:
			return ctx.Err()
		case <-ctx.Done():
			return ctx.Err()
		case <-check:
			if c.Built().IsZero() {
				return errInvalidated
			}
		}
	}
}

func (s Schedule) logger() *slog.Logger {
	if s.Logger == nil {
		return slog.New(slog.DiscardHandler)
	}
	return s.Logger
}

// firstRetry returns the wait after one failure.
func (s Schedule) firstRetry() time.Duration { return min(cmp.Or(s.Retry, time.Second), s.Every) }

// nextBackOff returns the wait after one more failure in a row. previous is zero before the first.
func (s Schedule) nextBackOff(previous time.Duration) time.Duration {
	doubled := max(previous, 2*previous) // The product may overflow.
	return min(max(doubled, s.firstRetry()), s.Every)
}

// untilDue returns the wait for the rebuild after one that ended at built.
func (s Schedule) untilDue(built time.Time) time.Duration {
	if built.IsZero() {
		return 0
	}
	elapsed := min(max(time.Since(built), 0), s.Every)
	return s.jittered(s.Every - elapsed)
}

// jittered lengthens a wait at random.
func (s Schedule) jittered(wait time.Duration) time.Duration {
	limit := cmp.Or(s.Jitter, s.Every/jitterDivisor, 1)
	return max(wait, wait+rand.N(limit)) // The sum may overflow.
}
