package replica

import (
	"context"
	"errors"
	"fmt"
	"time"
)

const (
	// maxFollowWait is the longest wait before following starts over.
	maxFollowWait = time.Second
	// maxBatchMessages is the most messages that the engine applies in one call.
	maxBatchMessages = 128
)

// follow applies the stream until the replica is closed. No error is final: follow starts over and
// repeats every check, so it recovers as soon as the cause is gone.
func (r *Replica) follow() {
	var wait time.Duration
	for r.lifetime.Err() == nil {
		before := r.applied.Position
		err := r.followOnce()
		if errors.Is(err, errMissing) {
			err = r.restoreMissing(err)
			if err == nil {
				wait = 0
				continue
			}
		}
		if r.applied.Position > before {
			wait = 0
		}
		wait = min(wait+retryPause/2, maxFollowWait)
		r.noteStopped(err)
		sleep(r.lifetime, wait)
	}
}

// errOccupied means that the database has content of its own to share, but the stream is not empty.
var errOccupied = fmt.Errorf("%w: the file has an index of its own, and so has the stream; "+
	"move the file aside to join that one, or choose a new name to share this one", ErrDiverged)

// followOnce checks that the stream continues what this server has, and applies it until an error.
func (r *Replica) followOnce() error {
	stream, err := r.findOrCreateStream()
	if err != nil {
		return err
	}
	r.noteLimits(stream)
	if r.applied.Position == 0 && stream.CachedInfo().State.LastSeq == 0 {
		if err := r.checkNeverWritten(stream); err != nil {
			return err
		}
	}
	// Restoring a snapshot is quicker than applying all the messages before it. A snapshot is also the
	// only way to check the history of a server whose last message has been trimmed.
	if !r.unshared && stream.CachedInfo().State.FirstSeq > r.applied.Position {
		if _, err := r.restoreNewest(stream); err != nil {
			return err
		}
	}
	if err := r.checkContinuity(r.lifetime, stream, r.applied.streamPoint); err != nil {
		return err
	}
	return r.consume(stream)
}

// applyDeliveries applies the deliveries of one consumer in batches, until an error.
func (r *Replica) applyDeliveries(ctx context.Context, deliveries <-chan delivery) error {
	var received uint64
	for {
		var d delivery
		select {
		case d = <-deliveries:
		case <-r.stalled:
			return errors.New("the consumer has stalled")
		case <-ctx.Done():
			return context.Cause(ctx)
		}

		// A batch takes what has arrived, up to the first message that has a blob to fetch. After an
		// error, the messages before it are still applied.
		batch := r.newApplyBatch()
		for taken := 1; ; taken++ {
			received++
			if d.Sequence.Consumer != received {
				applyErr := r.apply(batch)
				return errors.Join(applyErr, errors.New("a message was lost on the way here"))
			}
			if addErr := batch.add(d); addErr != nil {
				if err := r.apply(batch); err != nil {
					return err
				}
				return addErr
			}
			if batch.blob != nil || taken == maxBatchMessages || len(deliveries) == 0 {
				break
			}
			d = <-deliveries
		}
		if err := r.apply(batch); err != nil {
			return err
		}
	}
}
