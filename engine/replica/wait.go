package replica

import (
	"cmp"
	"context"
	"time"
)

// retryPause is the wait before retrying something that may succeed a moment later.
const retryPause = 100 * time.Millisecond

// A signal wakes one goroutine, without waiting for it. It has a capacity of one.
type signal chan struct{}

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// clear withdraws a raise that nobody has received.
func (s signal) clear() {
	select {
	case <-s:
	default:
	}
}

// sleep waits for the given time, or until ctx ends.
func sleep(ctx context.Context, wait time.Duration) {
	select {
	case <-time.After(wait):
	case <-ctx.Done():
	}
}

// withTimeout is [context.WithTimeout], for a context that also ends when the replica is closed.
func (r *Replica) withTimeout(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	stop := context.AfterFunc(r.lifetime, cancel)
	return ctx, func() {
		stop()
		cancel()
	}
}

// update calls change with r.mu held, and then wakes every waitUntil.
func (r *Replica) update(change func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change()
	close(r.changed)
	r.changed = make(chan struct{})
}

// waitUntil waits until done returns true, and returns its error. It calls done with r.mu held, after
// each update and also periodically, so done may depend on the time. It fails early if ctx ends, or
// if the replica is closed or halted.
func (r *Replica) waitUntil(ctx context.Context, done func() (bool, error)) error {
	var tick <-chan time.Time
	for {
		r.mu.Lock()
		finished, err := done()
		stopErr := cmp.Or(r.closedErr(), r.haltErr, ctx.Err())
		changed := r.changed
		r.mu.Unlock()
		if finished {
			return err
		}
		if stopErr != nil {
			return stopErr
		}
		if tick == nil {
			tick = time.Tick(retryPause)
		}
		select {
		case <-changed:
		case <-tick:
		case <-ctx.Done():
		}
	}
}
