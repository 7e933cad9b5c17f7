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
	// Lag bounds their age: every write that returned on any server longer ago than this is visible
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
	return Status{Lag: max(0, time.Since(r.fresh)), Behind: max(r.last, r.mark.Position) - r.mark.Position, Err: r.trouble()}
}

// Position returns a short text, safe in a cookie or a URL, that stands for every write that is
// visible on this server, and so for all that have returned here. Give it to another's [Replica.Wait].
func (r *Replica) Position() string {
	a, _ := decodeBookmark(r.follower.Bookmark()) // which moves with what is visible, a moment before r.mark; Open has checked it
	return fmt.Sprintf("%x.%x", a.Origin, a.Position)
}

// Wait returns once this server has reached a [Replica.Position] of any server, or fails after the
// Timeout. A position from another stream is [ErrDiverged].
func (r *Replica) Wait(ctx context.Context, position string) error {
	var want anchor
	const longest = 2*16 + 1
	if _, err := fmt.Sscanf(position[:min(len(position), longest)], "%x.%x", &want.Origin, &want.Position); err != nil ||
		position != fmt.Sprintf("%x.%x", want.Origin, want.Position) {
		return fmt.Errorf("%.50q is not a position", position)
	}
	return r.reach(ctx, want)
}

// CatchUp returns once every write that had returned on any server before the call is visible on this
// one, or fails after the Timeout. It costs a request to NATS.
func (r *Replica) CatchUp(ctx context.Context) error {
	limited, cancel := r.bind(ctx, r.config.Timeout)
	defer cancel()
	for {
		before := r.anchor().Position
		stream, err := r.stream(limited)
		if err == nil && stream.CachedInfo().State.LastSeq >= before {
			return r.reach(ctx, anchor{Position: stream.CachedInfo().State.LastSeq})
		}
		if status := r.Status(); errors.Is(status.Err, ErrDiverged) || !pause(limited, retryPause) {
			return cmp.Or(ctx.Err(), fmt.Errorf("%w: %w", ErrUnavailable, cmp.Or(status.Err, err, errNoLeader)))
		}
	}
}

func (r *Replica) reach(ctx context.Context, want anchor) error {
	deadline := time.Now().Add(r.config.Timeout)
	return r.until(ctx, func() (bool, error) {
		switch {
		case want.Origin != 0 && r.mark.Origin != 0 && want.Origin != r.mark.Origin:
			return true, fmt.Errorf("%w: the position is from another stream", ErrDiverged)
		case r.mark.Position >= want.Position && r.halt == nil:
			return true, nil
		case time.Now().After(deadline):
			return true, fmt.Errorf("%w: at message %d of %d: %w", ErrUnavailable, r.mark.Position, want.Position, cmp.Or(r.trouble(), context.DeadlineExceeded))
		}
		return false, nil
	})
}

// join waits until the replica has caught up for the first time, for as long as it is getting somewhere.
func (r *Replica) join(ctx context.Context) error {
	return r.until(ctx, func() (bool, error) {
		if !r.joined && !r.installing && !r.restoring && time.Since(r.progress) > r.config.Timeout {
			return true, cmp.Or(r.halt, fmt.Errorf("%w: %w", ErrUnavailable, cmp.Or(r.trouble(), context.DeadlineExceeded)))
		}
		return r.joined, nil
	})
}

// until waits for a condition on guarded state or the time, unless the replica halts first.
func (r *Replica) until(ctx context.Context, done func() (bool, error)) error {
	for tick := time.Tick(retryPause); ; {
		r.mu.Lock()
		over, err := done()
		stop, changed := cmp.Or(r.closed(), r.halt, ctx.Err()), r.changed
		r.mu.Unlock()
		if over {
			return err
		} else if stop != nil {
			return stop
		}
		select {
		case <-changed:
		case <-tick:
		case <-ctx.Done():
		}
	}
}
