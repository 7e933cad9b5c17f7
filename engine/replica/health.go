package replica

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/shortlist/shortlist/engine"
)

// health records how well the replica is following the stream. Replica.mu guards it.
type health struct {
	following      bool      // a consumer is running, on a stream that was checked
	followingSince time.Time // when that consumer started
	followErr      error     // why no consumer is running
	probeErr       error     // why the stream's end is not known

	// haltErr is set once an error that is not an outage has lasted for a while. The replica is then
	// halted: writes fail at once, until it applies a message or catches up.
	haltErr      error
	failingSince time.Time // when such an error was first seen, or zero

	installing   bool      // the engine is loading a blob or a snapshot
	restoring    bool      // a snapshot is being sought or fetched
	progress     time.Time // when anything last arrived
	blobProgress time.Time // when a part of a blob last arrived

	probes
}

// noteApplied records how far the engine has applied the stream. The caller holds r.mu.
func (r *Replica) noteApplied(b bookmark) {
	if b.Position > r.applied.Position {
		r.applied = b
		r.unshared = false
		r.progress = time.Now()
		r.clearHalt()
	}
	r.checkCaughtUp()
}

func (h *health) clearHalt() {
	h.haltErr = nil
	h.failingSince = time.Time{}
}

// noteBlobProgress records that a part of a blob has arrived or was loaded. The caller holds Replica.mu.
func (h *health) noteBlobProgress() {
	h.progress = time.Now()
	h.blobProgress = h.progress
}

// noteFollowing records that a consumer has started.
func (r *Replica) noteFollowing() {
	r.update(func() {
		if r.followErr != nil && r.joined() && r.haltErr == nil {
			r.config.Logger.Info("following the stream again", "position", r.applied.Position)
		}
		r.stalled.clear() // it was raised for the previous consumer
		r.following = true
		r.followErr = nil
		r.followingSince = time.Now()
		r.probeWanted.raise()
		r.checkCaughtUp()
	})
}

// noteStopped records why following has stopped, and halts the replica if the cause is not an outage.
// A NATS server that is starting may briefly deny that a stream, a message or an object exists, so the
// replica halts only if such errors last.
func (r *Replica) noteStopped(err error) {
	if r.lifetime.Err() != nil {
		return
	}
	r.update(func() {
		if r.followErr == nil && r.joined() && r.haltErr == nil {
			r.config.Logger.Warn("lost the stream", "error", err)
		}
		r.followErr = err
		_, permanent := errors.AsType[permanentError](err)
		if !permanent && !errors.Is(err, ErrDiverged) {
			return
		}
		if r.failingSince.IsZero() {
			r.failingSince = time.Now()
		}
		if time.Since(r.failingSince) >= r.requestTimeout()/2 {
			r.halt(err)
		}
	})
}

// halt fails every waiting write, and makes new ones fail at once. The caller holds r.mu.
func (r *Replica) halt(err error) {
	if r.haltErr == nil {
		r.config.Logger.Error("cannot follow the stream; reads are stale and writes are refused", "error", err)
	}
	r.haltErr = err
	r.failInFlight(err)
	for _, w := range slices.Clone(r.queue) { // failWrite removes w from the queue
		r.failWrite(w, err)
	}
}

// followProblem returns why the replica may not be keeping up, or nil. The caller holds r.mu.
func (r *Replica) followProblem() error {
	return cmp.Or(r.closedErr(), r.haltErr, r.connectionErr(), r.leaderlessForLackOfRoom(), r.followErr, r.probeErr)
}

// closedErr returns engine.ErrClosed once the replica is closed, and until then nil.
func (r *Replica) closedErr() error {
	if r.lifetime.Err() != nil {
		return engine.ErrClosed
	}
	return nil
}

// appliedPoint returns the point of the last message applied.
func (r *Replica) appliedPoint() streamPoint {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.applied.streamPoint
}
