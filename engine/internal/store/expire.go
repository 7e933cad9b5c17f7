package store

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/shortlist/shortlist/engine/internal/codec"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/state"
)

const (
	// startPatience is how long Define waits for a log that may be out of reach.
	startPatience = 500 * time.Millisecond
	// expiryRetry is the pause after an expiry that failed.
	expiryRetry = time.Second
	// recheckEvery bounds a wait. Timers do not follow a clock that is set, or a machine that sleeps.
	recheckEvery = 5 * time.Minute
)

// An expirer makes a collection's counters expire when they are due. It holds a timer and no goroutine, and
// only while something is left to expire. Its fields from started on are guarded by db.mu.
type expirer struct {
	c *Collection
	// turn is held by the one expiry that runs at a time.
	turn *semaphore.Weighted

	started bool
	running bool

	timer *time.Timer // nil unless it is armed
	due   int64       // what it is armed for
	// ahead is how far the log's clock is thought to be ahead of this server's, in microseconds.
	ahead int64
}

// Now returns a time that the collection has reached, or will have by its next write.
func (c *Collection) Now() int64 {
	now := int64(field.NoTime)
	if v := c.Current().Version; v != nil {
		if !v.HasCounters() {
			return v.Now
		}
		now = v.Now
	}
	if c.db.Shared() {
		return now // Only the log's clock counts.
	}
	return max(now, time.Now().UnixMicro())
}

// start expires what is due, and from then on whatever becomes due. A failure only leaves the scores standing.
func (e *expirer) start() {
	db := e.c.db
	db.mu.Lock()
	e.started = true
	v := e.c.Current().Version
	needed := e.c.published != nil && (e.c.published.HasCounters() || v != nil && v.HasCounters())
	db.mu.Unlock()
	if !needed {
		return
	}
	if !db.Shared() {
		e.run()
		return
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		e.run()
	}()
	select {
	case <-done:
	case <-time.After(startPatience):
	}
}

// Committed arms the timer, if a write has brought the next expiry forward.
func (e *expirer) Committed(commit Commit) {
	due, expires := commit.Stored.NextExpiry()
	if !expires {
		e.disarm()
		return
	}
	sooner := e.timer == nil || due < e.due
	if e.c.db.Shared() {
		// The log's clock has reached at least the time of this commit.
		if ahead := commit.Stored.Now - time.Now().UnixMicro(); ahead > e.ahead {
			e.ahead = ahead
			sooner = true
		}
	}
	if sooner && e.started && !e.running {
		e.arm(0)
	}
}

// arm sets the timer for the next expiry, but at least for a pause. The caller holds db.mu.
func (e *expirer) arm(pause time.Duration) {
	e.disarm()
	due, expires := e.c.published.NextExpiry()
	if !expires || e.c.db.Err() != nil {
		return
	}
	wait := min(time.Until(time.UnixMicro(due-e.ahead)), recheckEvery)
	e.due = due
	e.timer = time.AfterFunc(max(wait, pause), e.wake)
}

func (e *expirer) disarm() {
	if e.timer != nil {
		e.timer.Stop()
		e.timer = nil
	}
}

// wake runs an expiry if one is due. It may not be, if the wait was long or another replica has been quicker.
func (e *expirer) wake() {
	db := e.c.db
	db.mu.Lock()
	due, expires := e.c.published.NextExpiry()
	isDue := expires && due <= time.Now().UnixMicro()+e.ahead
	if !isDue && !e.running {
		e.arm(0)
	}
	db.mu.Unlock()
	if isDue {
		e.run()
	}
}

func (e *expirer) run() {
	db := e.c.db
	if e.turn.Acquire(db.life, 1) != nil {
		return
	}
	defer e.turn.Release(1)
	db.mu.Lock()
	if db.Err() != nil {
		db.mu.Unlock()
		return
	}
	e.running = true
	db.tasks.Add(1)
	db.mu.Unlock()
	defer db.tasks.Done()

	err := db.backend.expire(db.life, e.c)

	db.mu.Lock()
	defer db.mu.Unlock()
	e.running = false
	if err != nil && db.Err() == nil && !e.c.dropped() {
		db.failures.record(fmt.Errorf("expiry of %q: %w", e.c.name, err))
		e.arm(expiryRetry)
		return
	}
	if db.Shared() && e.c.published != nil {
		e.ahead = e.c.published.Now - time.Now().UnixMicro()
	}
	e.arm(time.Millisecond)
}

// expire has the log say what time it is. Every replica then expires alike, whatever its own clock says.
func (r *Replica) expire(ctx context.Context, c *Collection) error {
	_, err := r.propose(ctx, c, &codec.Entry{Kind: codec.Expire, Change: state.Change{Schema: c.Schema()}})
	return err
}
