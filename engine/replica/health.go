package replica

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"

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

	streamEnd   uint64    // the stream's last sequence number, as far as is known
	currentAsOf time.Time // every write that was acknowledged before this has been applied
	pending     probe     // the earliest probe whose end is not yet applied, or zero
	joined      bool      // the replica has caught up with some probe since Open
}

// A probe is one reading of the stream's last sequence number. Once the replica has applied that
// message, it has every write that was acknowledged before asOf.
type probe struct {
	end  uint64
	asOf time.Time
}

const (
	probeEvery = 500 * time.Millisecond
	// stallAfter is how long a consumer may deliver nothing while messages are known to be waiting.
	stallAfter = 2 * probeEvery
)

// watchStreamEnd probes the stream until the replica is closed. The probes give the lag, and detect a
// consumer that has stalled.
func (r *Replica) watchStreamEnd() {
	for r.lifetime.Err() == nil {
		asOf := time.Now()
		applied := r.appliedPoint().Position
		stream, err := r.stream(r.lifetime)
		wait := probeEvery
		r.update(func() {
			r.probeErr = err
			if err == nil {
				r.noteProbe(probe{end: stream.CachedInfo().State.LastSeq, asOf: asOf}, applied)
			} else if errors.Is(err, jetstream.ErrStreamNotFound) && r.following {
				r.stalled.raise()
			}
			if !r.joined {
				wait = retryPause / 2 // Open is waiting
			}
		})
		sleep(r.lifetime, wait)
	}
}

// noteProbe records a probe that was sent when this server had applied the given position.
// The caller holds r.mu.
func (r *Replica) noteProbe(p probe, applied uint64) {
	r.streamEnd = p.end
	hasPending := !r.pending.asOf.IsZero()
	idle := min(time.Since(r.pending.asOf), time.Since(r.progress), time.Since(r.followingSince))
	stalled := hasPending && !r.installing && idle > stallAfter
	wentBack := p.end < applied
	if r.following && (wentBack || stalled) {
		r.stalled.raise()
	}
	if !wentBack && (!hasPending || !r.following) {
		r.pending = p
		r.checkCaughtUp()
	}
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

// checkCaughtUp completes the pending probe, if its end has been applied. The caller holds r.mu.
func (r *Replica) checkCaughtUp() {
	if r.following && !r.pending.asOf.IsZero() && r.applied.Position >= r.pending.end {
		r.currentAsOf = r.pending.asOf
		r.pending = probe{}
		r.joined = true
		r.clearHalt()
	}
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
		if r.followErr != nil && r.joined && r.haltErr == nil {
			r.config.Logger.Info("following the stream again", "position", r.applied.Position)
		}
		r.stalled.clear() // it was raised for the previous consumer
		r.following = true
		r.followErr = nil
		r.followingSince = time.Now()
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
		if r.following && r.joined && r.haltErr == nil {
			r.config.Logger.Warn("lost the stream", "error", err)
		}
		r.following = false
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
	return cmp.Or(r.closedErr(), r.haltErr, r.connectionErr(), r.followErr, r.probeErr)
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
