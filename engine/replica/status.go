package replica

import (
	"cmp"
	"context"
	"fmt"
	"time"
)

// A Status says how current a server's reads are.
type Status struct {
	// Lag bounds the age of reads: every write that returned on any server longer ago than this is visible
	// here. It is under a second while all is well, and grows while NATS is out of reach or has no majority.
	Lag time.Duration
	// Behind counts the stream's messages that this server knows of and has not applied.
	Behind uint64
	// Err says why the server is not following the stream, or is nil. It also has a write that NATS has
	// refused, until another succeeds or the Timeout passes.
	Err error
}

// Status returns the replica's state. It does no I/O.
func (r *Replica) Status() Status {
	r.mu.Lock()
	defer r.mu.Unlock()
	return Status{
		Lag:    max(0, time.Since(r.reached.asOf)),
		Behind: max(r.latest.end, r.applied.Position) - r.applied.Position,
		Err:    cmp.Or(r.followProblem(), r.recentRefusal()),
	}
}

// join waits until the replica has caught up for the first time. It fails once a whole Timeout has
// passed without progress.
func (r *Replica) join(ctx context.Context) error {
	return r.waitUntil(ctx, func() (bool, error) {
		if r.joined() {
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
