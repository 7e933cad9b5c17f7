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

// A write is an entry whose writer is waiting.
type write struct {
	kind    messageKind
	entry   []byte // of a batchMessage
	blob    blob   // of any other
	outcome chan outcome

	// Guarded by Replica.mu.
	flight  *flight // nil while it is in the queue
	settled bool
}

type outcome struct {
	accepted, void bool
	err            error
}

// A flight is a message that may have reached the stream, and is yet to be applied here.
type flight struct {
	number  uint64
	writes  []*write
	waiting int // how many of their writers still do
}

// The outbox is guarded by Replica.mu. A write is in the queue or in a flight until it has an outcome
// or its writer gives up.
type outbox struct {
	queue   []*write
	flights map[uint64]*flight
	number  uint64 // of the last message
	sendErr error  // why the last publish failed
}

// commit puts an entry in the stream and waits until it is applied. If it does not fit in a message, it
// goes in a blob that a message of the given kind names.
func (r *Replica) commit(ctx context.Context, kind messageKind, entry []byte) (accepted bool, err error) {
	const tries = 3
	for range tries {
		w := &write{kind: batchMessage, entry: entry, outcome: make(chan outcome, 1)}
		if kind == seedMessage || len(entry) > r.messageRoom() {
			if w.blob, err = r.putBlob(ctx, entry); err != nil {
				return false, notWritten(err)
			}
			w.kind, w.entry = kind, nil
		}
		if o := r.await(ctx, w); !o.void {
			return o.accepted, o.err
		}
	}
	return false, notWritten(errors.New("the stream kept passing over it"))
}

func notWritten(cause error) error {
	return fmt.Errorf("%w, and nothing was written: %w", ErrUnavailable, cause)
}

func (r *Replica) await(ctx context.Context, w *write) outcome {
	r.mu.Lock()
	if err := cmp.Or(r.halt, ctx.Err(), r.closed()); err != nil {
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
		case <-r.life.Done():
			cause = r.closed()
		case <-timer.C:
		}

		r.mu.Lock()
		// Waiting behind a rebuild that is arriving is no failure.
		if cause == nil && w.flight != nil && (r.installing || time.Since(r.blobProgress) < r.config.Timeout) {
			r.mu.Unlock()
			timer.Reset(r.config.Timeout / 4)
			continue
		}
		if cause == nil {
			cause = fmt.Errorf("no answer in %s: %w", r.config.Timeout, cmp.Or(r.connectionErr(), r.sendErr, r.trouble(), errors.New("the stream is slow")))
		}
		r.giveUp(w, cause)
		r.mu.Unlock()
		return <-w.outcome
	}
}

// settle gives a write its outcome, unless it has one. The caller holds r.mu.
func (w *write) settle(o outcome) {
	if !w.settled {
		w.settled = true
		w.outcome <- o
	}
}

// giveUp fails a write that has no outcome yet. The caller holds r.mu.
func (r *Replica) giveUp(w *write, cause error) {
	switch f := w.flight; {
	case w.settled:
	case f == nil:
		r.queue = slices.DeleteFunc(r.queue, func(other *write) bool { return other == w })
		w.settle(outcome{err: notWritten(cause)})
	default:
		if f.waiting--; f.waiting == 0 {
			delete(r.flights, f.number)
		}
		w.settle(outcome{err: fmt.Errorf("%w: %w", ErrOutcomeUnknown, cause)})
	}
}

// giveUpFlights fails the writes whose outcome this server will not see. The caller holds r.mu.
func (r *Replica) giveUpFlights(cause error) {
	for _, f := range r.flights {
		for _, w := range f.writes {
			r.giveUp(w, cause)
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
