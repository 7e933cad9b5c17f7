package replica

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"
)

// A Status says how current a server's reads are.
type Status struct {
	// Lag bounds the age of reads: every write that returned on any server longer ago than this is visible
	// here. It is under a second while all is well, and grows while NATS is out of reach.
	Lag time.Duration
	// Behind counts the stream's messages that this server knows of and has not applied.
	Behind uint64
	// Err says why the server is not following the stream, or is nil.
	Err error
}

// Status returns the replica's state. It does no I/O.
func (r *Replica) Status() Status {
	r.mu.Lock()
	defer r.mu.Unlock()
	return Status{
		Lag:    max(0, time.Since(r.currentAsOf)),
		Behind: max(r.streamEnd, r.applied.Position) - r.applied.Position,
		Err:    r.followProblem(),
	}
}

// positionLayout is the text of a position: the stream's origin and a sequence number. Clients store
// it and bring it to other servers, so it must never change.
const positionLayout = "%x.%x"

// maxPositionBytes is the length of the longest position, which has two numbers of 16 digits.
const maxPositionBytes = 2*16 + 1

// Position returns a short text, safe in a cookie or a URL, that stands for every write that is
// visible on this server, and so for all that have returned here. Give it to another's [Replica.Wait].
func (r *Replica) Position() string {
	// The engine's bookmark moves when writes become visible, which is a moment before r.applied does.
	visible, _ := decodeBookmark(r.follower.Bookmark()) // Open has checked that it decodes
	return fmt.Sprintf(positionLayout, visible.Origin, visible.Position)
}

// Wait returns once this server has reached a [Replica.Position] of any server, or fails after the
// Timeout. A position from another stream is [ErrDiverged].
func (r *Replica) Wait(ctx context.Context, position string) error {
	var want streamPoint
	text := position[:min(len(position), maxPositionBytes)]
	_, err := fmt.Sscanf(text, positionLayout, &want.Origin, &want.Position)
	if err != nil || position != fmt.Sprintf(positionLayout, want.Origin, want.Position) {
		return fmt.Errorf("%.50q is not a position", position)
	}
	return r.waitFor(ctx, want)
}

// CatchUp returns once every write that had returned on any server before the call is visible on this
// one, or fails after the Timeout. It costs a request to NATS.
func (r *Replica) CatchUp(ctx context.Context) error {
	limited, cancel := r.withTimeout(ctx, r.config.Timeout)
	defer cancel()
	for {
		before := r.appliedPoint().Position
		stream, err := r.stream(limited)
		if err == nil && stream.CachedInfo().State.LastSeq >= before {
			return r.waitFor(ctx, streamPoint{Position: stream.CachedInfo().State.LastSeq})
		}
		problem := r.Status().Err
		diverged := errors.Is(problem, ErrDiverged)
		if !diverged {
			sleep(limited, retryPause)
		}
		if diverged || limited.Err() != nil {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			return fmt.Errorf("%w: %w", ErrUnavailable, cmp.Or(problem, err, errNoLeader))
		}
	}
}

// waitFor waits until this server has applied want.Position, for at most the Timeout. An Origin of 0
// stands for any stream.
func (r *Replica) waitFor(ctx context.Context, want streamPoint) error {
	deadline := time.Now().Add(r.config.Timeout)
	return r.waitUntil(ctx, func() (bool, error) {
		switch {
		case want.Origin != 0 && r.applied.Origin != 0 && want.Origin != r.applied.Origin:
			return true, fmt.Errorf("%w: the position is from another stream", ErrDiverged)
		case r.applied.Position >= want.Position && r.haltErr == nil:
			return true, nil
		case time.Now().After(deadline):
			cause := cmp.Or(r.followProblem(), context.DeadlineExceeded)
			return true, fmt.Errorf("%w: at message %d of %d: %w", ErrUnavailable, r.applied.Position, want.Position, cause)
		}
		return false, nil
	})
}

// join waits until the replica has caught up for the first time. It fails once a whole Timeout has
// passed without progress.
func (r *Replica) join(ctx context.Context) error {
	return r.waitUntil(ctx, func() (bool, error) {
		if r.joined {
			return true, nil
		}
		progressing := r.installing || r.restoring || time.Since(r.progress) <= r.config.Timeout
		if progressing {
			return false, nil
		}
		if r.haltErr != nil {
			return true, r.haltErr
		}
		return true, fmt.Errorf("%w: %w", ErrUnavailable, cmp.Or(r.followProblem(), context.DeadlineExceeded))
	})
}
