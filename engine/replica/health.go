package replica

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/shortlist/shortlist/engine"
)

// health is what is known of the link to the stream. It is guarded by Replica.mu.
type health struct {
	following bool // a consumer is running, on a stream that was checked
	started   time.Time
	followErr error // why not
	probeErr  error // why the stream's end is not known
	// halt is a followErr that is no outage and has lasted. It fails writes at once.
	halt    error
	doubted time.Time // since when there has been one, or zero

	installing, restoring  bool      // the engine is taking in something large; a snapshot is being sought or fetched
	progress, blobProgress time.Time // when anything last arrived, and a part of a blob

	last    uint64    // the stream's last sequence number, as far as is known
	fresh   time.Time // every write that was acknowledged before this has been applied
	pending probe     // the earliest that has not been reached, if any
	joined  bool      // some probe has been reached since Open
}

// A probe is the stream's end, as of a time.
type probe struct {
	end  uint64
	asOf time.Time
}

const probeEvery = 500 * time.Millisecond

// update changes guarded state, and wakes those who wait on it.
func (r *Replica) update(change func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change()
	close(r.changed)
	r.changed = make(chan struct{})
}

// watch asks where the stream ends. That gives the lag, and finds a consumer that has gone quiet.
func (r *Replica) watch() {
	for wait := time.Duration(0); pause(r.life, wait); {
		asOf, before := time.Now(), r.anchor().Position
		stream, err := r.stream(r.life)
		r.update(func() {
			if r.probeErr = err; err == nil {
				r.probed(probe{stream.CachedInfo().State.LastSeq, asOf}, before)
			} else if errors.Is(err, jetstream.ErrStreamNotFound) && r.following {
				r.stalled.raise()
			}
			if wait = probeEvery; !r.joined {
				wait = retryPause / 2
			}
		})
	}
}

// probed takes an answer to a question that was asked at a position. The caller holds r.mu.
func (r *Replica) probed(p probe, position uint64) {
	quiet := !r.pending.asOf.IsZero() && !r.installing && min(time.Since(r.pending.asOf), time.Since(r.progress), time.Since(r.started)) > 2*probeEvery
	if r.last = p.end; r.following && (p.end < position || quiet) {
		r.stalled.raise()
	}
	if p.end >= position && (r.pending.asOf.IsZero() || !r.following) {
		r.pending = p
		r.advance(r.mark)
	}
}

// advance notes how far the engine has come. The caller holds r.mu.
func (r *Replica) advance(mark bookmark) {
	if mark.Position > r.mark.Position {
		r.mark, r.own, r.progress, r.halt, r.doubted = mark, false, time.Now(), nil, time.Time{}
	}
	if r.following && !r.pending.asOf.IsZero() && r.mark.Position >= r.pending.end {
		r.fresh, r.pending, r.joined, r.halt, r.doubted = r.pending.asOf, probe{}, true, nil, time.Time{}
	}
}

// found notes that a consumer has started.
func (r *Replica) found() {
	r.update(func() {
		if r.followErr != nil && r.joined && r.halt == nil {
			r.config.Logger.Info("following the stream again", "position", r.mark.Position)
		}
		select {
		case <-r.stalled: // meant for the last one
		default:
		}
		r.following, r.followErr, r.started = true, nil, time.Now()
		r.advance(r.mark)
	})
}

// lost notes why following has stopped. A NATS server that is starting may briefly deny a stream, a
// message or an object, so such an answer is believed only if it lasts.
func (r *Replica) lost(err error) {
	if r.life.Err() != nil {
		return
	}
	r.update(func() {
		if r.following && r.joined && r.halt == nil {
			r.config.Logger.Warn("lost the stream", "error", err)
		}
		r.following, r.followErr = false, err
		if _, halts := errors.AsType[halt](err); !halts && !errors.Is(err, ErrDiverged) {
			return
		}
		if r.doubted = cmp.Or(r.doubted, time.Now()); time.Since(r.doubted) < r.requestLimit()/2 {
			return
		}
		if r.halt == nil {
			r.config.Logger.Error("cannot follow the stream; reads are stale and writes are refused", "error", err)
		}
		r.halt = err
		r.giveUpFlights(err)
		for _, w := range slices.Clone(r.queue) {
			r.giveUp(w, err)
		}
	})
}

// trouble returns why the replica may not be keeping up. The caller holds r.mu.
func (r *Replica) trouble() error {
	return cmp.Or(r.closed(), r.halt, r.connectionErr(), r.followErr, r.probeErr)
}

func (r *Replica) closed() error {
	if r.life.Err() != nil {
		return engine.ErrClosed
	}
	return nil
}

func (r *Replica) anchor() anchor {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.mark.anchor
}
