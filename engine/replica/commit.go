package replica

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"
)

// commit puts an entry in the stream and waits until it is applied. If it does not fit in a message, it
// goes in a blob that a message of the given kind names.
func (r *Replica) commit(ctx context.Context, kind messageKind, entry []byte) (accepted bool, err error) {
	const tries = 3
	for range tries {
		var o outcome
		if kind == seedMessage || len(entry) > r.maxEntryBytes() {
			o = r.awaitBlob(ctx, kind, entry)
		} else {
			o = r.await(ctx, &write{kind: batchMessage, entry: entry})
		}
		if !o.discarded {
			return o.accepted, o.err
		}
	}
	return false, notWritten(errors.New("the stream kept passing over it"))
}

// awaitBlob is await for an entry that goes in a blob.
func (r *Replica) awaitBlob(ctx context.Context, kind messageKind, entry []byte) outcome {
	uploaded, err := r.putBlob(ctx, entry)
	if err != nil {
		return outcome{err: notWritten(err)}
	}
	if kind == blobMessage {
		defer r.forgetPrefetch(uploaded.blob)
		r.announce(ctx, uploaded.blob, entry)
	}
	o := r.await(ctx, &write{kind: kind, blob: uploaded.blob, alone: true})
	if o.discarded || o.unsent {
		r.abandon(uploaded.subjects...)
	}
	return o
}

func notWritten(cause error) error {
	return fmt.Errorf("%w, and nothing was written: %w", ErrUnavailable, cause)
}

// await queues a write and waits for its outcome. It gives up when ctx ends, the replica is closed or
// the Timeout passes.
func (r *Replica) await(ctx context.Context, w *write) outcome {
	w.outcome = make(chan outcome, 1)
	r.mu.Lock()
	if err := cmp.Or(r.haltErr, ctx.Err(), r.closedErr(), r.leaderlessForLackOfRoom()); err != nil {
		r.mu.Unlock()
		return outcome{unsent: true, err: notWritten(err)}
	}
	r.queue = append(r.queue, w)
	r.mu.Unlock()
	r.queued.raise()

	timer := time.NewTimer(r.config.Timeout)
	defer timer.Stop()
	for {
		var cause error
		select {
		case o := <-w.outcome:
			return o
		case <-ctx.Done():
			cause = ctx.Err()
		case <-r.lifetime.Done():
			cause = r.closedErr()
		case <-timer.C:
		}

		r.mu.Lock()
		// A write that was sent does not time out while it waits behind a blob, such as a rebuild's.
		behindBlob := r.installing || time.Since(r.blobProgress) < r.config.Timeout
		if cause == nil && w.message != nil && behindBlob {
			r.mu.Unlock()
			timer.Reset(r.config.Timeout / 4)
			continue
		}
		if cause == nil {
			reason := cmp.Or(r.connectionErr(), r.sendErr, r.followProblem(), errors.New("the stream is slow"))
			cause = fmt.Errorf("no answer in %s: %w", r.config.Timeout, reason)
		}
		r.failWrite(w, cause)
		r.mu.Unlock()
		return <-w.outcome
	}
}

// seed makes the database's own content the stream's first message.
func (r *Replica) seed(ctx context.Context) error {
	var snapshot bytes.Buffer
	if _, err := r.follower.Snapshot(&snapshot); err != nil {
		return err
	}
	_, err := r.commit(ctx, seedMessage, snapshot.Bytes())
	return err
}
