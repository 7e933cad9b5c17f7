package replica

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
)

// A write is an entry whose writer is waiting for the outcome.
type write struct {
	kind    messageKind
	entry   []byte       // for a batchMessage
	blob    blob         // for any other kind
	outcome chan outcome // has a capacity of one, and is sent to once

	// Replica.mu guards these.
	message  *sentMessage // nil while the write is in the queue
	resolved bool         // whether the outcome was sent
}

type outcome struct {
	accepted  bool // the engine's answer to the entry
	discarded bool // the entry was not applied and never will be, so it may be sent again
	err       error
}

// A sentMessage is a message that may have reached the stream, and is not yet applied on this server.
type sentMessage struct {
	number  uint64
	writes  []*write
	waiting int // how many of the writes still have a writer waiting
}

// The outbox holds this server's writes, and Replica.mu guards it. A write is in the queue or in flight
// until it has an outcome or its writer gives up.
type outbox struct {
	queue      []*write
	inFlight   map[uint64]*sentMessage // by number
	lastNumber uint64                  // the number of the last message sent
	sendErr    error                   // why the last publish failed, or nil
}

// commit puts an entry in the stream and waits until it is applied. If it does not fit in a message, it
// goes in a blob that a message of the given kind names.
func (r *Replica) commit(ctx context.Context, kind messageKind, entry []byte) (accepted bool, err error) {
	const tries = 3
	for range tries {
		w := &write{kind: batchMessage, entry: entry, outcome: make(chan outcome, 1)}
		if kind == seedMessage || len(entry) > r.maxEntryBytes() {
			w.blob, err = r.putBlob(ctx, entry)
			if err != nil {
				return false, notWritten(err)
			}
			w.kind = kind
			w.entry = nil
		}
		o := r.await(ctx, w)
		if !o.discarded {
			return o.accepted, o.err
		}
	}
	return false, notWritten(errors.New("the stream kept passing over it"))
}

func notWritten(cause error) error {
	return fmt.Errorf("%w, and nothing was written: %w", ErrUnavailable, cause)
}

// await queues a write and waits for its outcome. It gives up when ctx ends, the replica is closed or
// the Timeout passes.
func (r *Replica) await(ctx context.Context, w *write) outcome {
	r.mu.Lock()
	if err := cmp.Or(r.haltErr, ctx.Err(), r.closedErr()); err != nil {
		r.mu.Unlock()
		return outcome{err: notWritten(err)}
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

// resolve gives a write its outcome, unless it has one. The caller holds Replica.mu.
func (w *write) resolve(o outcome) {
	if !w.resolved {
		w.resolved = true
		w.outcome <- o
	}
}

// failWrite fails a write, unless it has an outcome. The error is ErrUnavailable if the write was never
// sent, and otherwise ErrOutcomeUnknown. The caller holds r.mu.
func (r *Replica) failWrite(w *write, cause error) {
	if w.resolved {
		return
	}
	sent := w.message
	if sent == nil {
		r.queue = slices.DeleteFunc(r.queue, func(other *write) bool { return other == w })
		w.resolve(outcome{err: notWritten(cause)})
		return
	}
	sent.waiting--
	if sent.waiting == 0 {
		delete(r.inFlight, sent.number)
	}
	w.resolve(outcome{err: fmt.Errorf("%w: %w", ErrOutcomeUnknown, cause)})
}

// failInFlight fails every write that was sent, for when this server will not see their outcomes.
// The caller holds r.mu.
func (r *Replica) failInFlight(cause error) {
	for _, sent := range r.inFlight {
		for _, w := range sent.writes {
			r.failWrite(w, cause)
		}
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
