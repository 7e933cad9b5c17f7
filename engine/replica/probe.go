package replica

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

const (
	probeEvery = 500 * time.Millisecond
	// stallAfter is how long a consumer may deliver nothing while messages are known to be waiting.
	stallAfter = 2 * probeEvery
	// failOverAfter is how long probes fail before this server tries another node of NATS. The one that it
	// is connected to may be cut off from the rest.
	failOverAfter = 5 * time.Second
)

// A probe is one reading of the stream's last sequence number. Once the replica has applied that
// message, it has every write that was acknowledged before asOf.
type probe struct {
	number uint64 // counts from 1, in the order in which probes were begun
	asOf   time.Time
	end    uint64
}

// probes has the probes that matter. Replica.mu guards it.
type probes struct {
	begun   uint64 // how many have been begun
	reached probe  // the last whose end has been applied
	pending probe  // the first after that one, or zero
	latest  probe  // the last that was answered
}

// joined reports whether the replica has caught up with some probe since Open.
func (p *probes) joined() bool { return p.reached.number > 0 }

// watchStreamEnd probes the stream until the replica is closed. The probes give the lag, tell CatchUp when
// to return, and detect a consumer that has stalled.
func (r *Replica) watchStreamEnd() {
	answered := time.Now()
	for r.lifetime.Err() == nil {
		wait := probeEvery
		if err := r.probe(); err == nil || errors.Is(err, jetstream.ErrStreamNotFound) {
			answered = time.Now()
		} else {
			wait = retryPause
		}
		if time.Since(answered) > failOverAfter {
			r.tryAnotherNode()
			answered = time.Now()
		}
		select {
		case <-r.probeWanted:
		case <-time.After(wait):
		case <-r.lifetime.Done():
		}
	}
}

// probe reads the stream's end, and records it.
func (r *Replica) probe() error {
	r.mu.Lock()
	r.begun++
	p := probe{number: r.begun, asOf: time.Now()}
	applied := r.applied.streamPoint
	r.mu.Unlock()

	stream, err := r.stream(r.lifetime)
	r.update(func() {
		r.probeErr = err
		switch {
		case errors.Is(err, jetstream.ErrStreamNotFound):
			r.distrustConsumer()
		case err != nil:
		case endsElsewhere(stream.CachedInfo().State, applied):
			r.distrustConsumer()
		default:
			r.noteLimits(stream)
			if p.asOf.Sub(r.refusedAt) > stepDownTime {
				r.storeFull = nil
			}
			p.end = stream.CachedInfo().State.LastSeq
			r.noteProbe(p)
		}
	})
	return err
}

// endsElsewhere reports whether a stream's end shows that it has lost a point.
func endsElsewhere(state jetstream.StreamState, p streamPoint) bool {
	if state.LastSeq == p.Position && state.Msgs > 0 {
		return state.LastTime.UnixNano() != p.Time
	}
	return state.LastSeq < p.Position
}

// distrustConsumer has the consumer replaced, and with that the stream's history checked again. Until then
// nothing is sent, and no probe counts. The caller holds r.mu.
func (r *Replica) distrustConsumer() {
	if r.following {
		r.following = false
		r.stalled.raise()
	}
}

// noteProbe records a probe that was answered. The caller holds r.mu.
func (r *Replica) noteProbe(p probe) {
	hasPending := r.pending.number > 0
	idle := min(time.Since(r.pending.asOf), time.Since(r.progress), time.Since(r.followingSince))
	if hasPending && !r.installing && idle > stallAfter {
		r.distrustConsumer()
	}
	r.latest = p
	if !hasPending || !r.following {
		r.pending = p
	}
	r.checkCaughtUp()
}

// checkCaughtUp completes the probes whose ends have been applied. The caller holds r.mu.
func (r *Replica) checkCaughtUp() {
	for r.following && r.pending.number > 0 && r.applied.Position >= r.pending.end {
		r.reached = r.pending
		r.pending = probe{}
		if r.latest.number > r.reached.number {
			r.pending = r.latest
		}
		r.clearHalt()
	}
}

// CatchUp returns once every write that had returned on any server before the call is visible on this
// one, or fails after the Timeout. It costs a round trip to a majority of the nodes of NATS, which calls
// that overlap share.
func (r *Replica) CatchUp(ctx context.Context) error {
	r.mu.Lock()
	begunBefore := r.begun
	r.mu.Unlock()
	r.probeWanted.raise()

	deadline := time.Now().Add(r.config.Timeout)
	return r.waitUntil(ctx, func() (bool, error) {
		stopped := r.haltErr != nil || r.closedErr() != nil
		switch {
		case !stopped && r.reached.number > begunBefore:
			return true, nil
		case stopped || time.Now().After(deadline):
			return true, fmt.Errorf("%w: %w", ErrUnavailable, cmp.Or(r.followProblem(), context.DeadlineExceeded))
		}
		return false, nil
	})
}
