package replica

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

const (
	// maxMessageBytes bounds a message, even if NATS allows more.
	maxMessageBytes = 512 << 10
	// messageOverhead is the room that a message keeps for everything but its entries.
	messageOverhead = 256
)

// A write is an entry whose writer is waiting for the outcome.
type write struct {
	kind    messageKind
	entry   []byte       // for a batchMessage
	blob    blob         // for any other kind
	outcome chan outcome // has a capacity of one, and is sent to once

	// Replica.mu guards these.
	message  *sentMessage // nil while the write is in the queue
	alone    bool         // whether it needs a message to itself
	resolved bool         // whether the outcome was sent
}

type outcome struct {
	accepted  bool // the engine's answer to the entry
	discarded bool // the entry was not applied and never will be, so it may be sent again
	unsent    bool // the write has failed, and no copy of it can reach the stream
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
	refusalErr error                   // the last refusal, or nil if a later message has been applied
	// storeFull is the last refusal for lack of room, until the stream is seen to have a leader after it.
	storeFull    error
	refusedAt    time.Time
	refusedAfter uint64 // what lastNumber was then
}

// maxEntryBytes returns how many bytes of entries fit in one message.
func (r *Replica) maxEntryBytes() int {
	payload := cmp.Or(r.connState.Load().maxPayload, maxMessageBytes)
	return max(1, int(min(payload, maxMessageBytes))-messageOverhead)
}

// dequeue takes as many writes as fit in one message from the queue, and records them as in flight.
// It returns nil if there are none to send.
func (r *Replica) dequeue() (*sentMessage, *message) {
	room := r.maxEntryBytes()
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.queue) == 0 {
		return nil, nil
	}
	first := r.queue[0]
	if len(first.entry) > room {
		// It was queued before the connection, and so the size of a message, was known. It needs a blob.
		r.queue = slices.Delete(r.queue, 0, 1)
		first.resolve(outcome{discarded: true})
		return nil, nil
	}
	if limit := r.limits.Load().messageBytes; limit > 0 {
		room = min(room, int(limit)-messageOverhead)
	}

	r.lastNumber++
	sent := &sentMessage{number: r.lastNumber}
	m := &message{
		header: header{
			Kind:           first.kind,
			Origin:         r.applied.Origin,
			WriterPosition: r.applied.Position,
			Writer:         r.writer,
			Number:         sent.number,
		},
		blob: first.blob,
	}
	for _, w := range r.queue {
		room -= lengthBytes + len(w.entry)
		fits := room >= 0 && !w.alone && !first.alone
		if w != first && !fits {
			break
		}
		w.message = sent
		sent.writes = append(sent.writes, w)
		m.entries = append(m.entries, w.entry)
	}
	sent.waiting = len(sent.writes)
	r.inFlight[sent.number] = sent
	r.queue = slices.Delete(r.queue, 0, len(sent.writes))
	return sent, m
}

// requeue undoes dequeue for the writes that are still waiting, and returns them. The caller holds r.mu.
func (r *Replica) requeue(sent *sentMessage) []*write {
	delete(r.inFlight, sent.number)
	waiting := slices.DeleteFunc(sent.writes, func(w *write) bool { return w.resolved })
	for _, w := range waiting {
		w.message = nil
	}
	r.queue = slices.Concat(waiting, r.queue)
	return waiting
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
		w.resolve(outcome{unsent: true, err: notWritten(cause)})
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

// resolveWrites gives each write of a message its outcome. accepted has the engine's answer for each
// entry of the batch. The caller holds r.mu.
func (r *Replica) resolveWrites(m ownMessage, accepted []bool) {
	if sent := r.inFlight[m.number]; sent != nil { // It is nil if all its writers have given up.
		for i, w := range sent.writes {
			if m.discarded {
				w.resolve(outcome{discarded: true})
			} else {
				w.resolve(outcome{accepted: accepted[m.firstEntry+i]})
			}
		}
		delete(r.inFlight, m.number)
	}
	if m.discarded {
		return
	}
	if m.number > r.refusedAfter {
		r.refusalErr = nil
		r.storeFull = nil
	}
	// An earlier message that has not come by now will be skipped if it ever does.
	for number, earlier := range r.inFlight {
		if number < m.number {
			for _, w := range earlier.writes {
				w.resolve(outcome{discarded: true})
			}
			delete(r.inFlight, number)
		}
	}
}
