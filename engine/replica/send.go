package replica

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	// maxMessageBytes bounds a message, even if NATS allows more.
	maxMessageBytes = 512 << 10
	// messageOverhead is the room that a message keeps for everything but its entries.
	messageOverhead = 256
	// firstPublishTimeout is how long the first try waits for JetStream. It doubles with each retry.
	firstPublishTimeout = time.Second
)

// maxEntryBytes returns how many bytes of entries fit in one message.
func (r *Replica) maxEntryBytes() int {
	payload := cmp.Or(r.connState.Load().maxPayload, maxMessageBytes)
	return int(min(payload, maxMessageBytes)) - messageOverhead
}

// send publishes the queued writes until the replica is closed.
func (r *Replica) send() {
	for {
		select {
		case <-r.queued:
			r.drainQueue()
		case <-r.lifetime.Done():
			return
		}
	}
}

// drainQueue publishes one message at a time until the queue is empty. Each message has all the writes
// that were queued while the previous one was on its way.
func (r *Replica) drainQueue() {
	for r.lifetime.Err() == nil {
		// While there is no connection, writes stay in the queue. One that times out there is known not
		// to have happened.
		if r.connectionErr() != nil {
			sleep(r.lifetime, retryPause)
			continue
		}
		sent, m := r.dequeue()
		if sent == nil {
			return
		}
		finished := r.publish(sent, m)
		if !finished {
			sleep(r.lifetime, retryPause)
		}
	}
}

// dequeue takes as many writes as fit in one message from the queue, and records them as in flight.
// It returns nil if the queue is empty.
func (r *Replica) dequeue() (*sentMessage, *message) {
	room := r.maxEntryBytes()
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.queue) == 0 {
		return nil, nil
	}
	r.lastNumber++
	first := r.queue[0]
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
		// A write that has a blob needs a message to itself.
		fits := room >= 0 && w.kind == batchMessage && m.Kind == batchMessage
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

// publish sends a message until JetStream acknowledges it or no writer waits for it, and then returns
// true. If it is certain that no copy has reached the stream, it requeues the writes and returns false.
// It also returns false if the replica is closed.
func (r *Replica) publish(sent *sentMessage, m *message) (finished bool) {
	data := m.encode()
	subject := r.subject(writesSubject)
	if m.Kind != batchMessage {
		subject = r.subject(blobSubject + m.blob.name())
	}
	maxTimeout := r.config.Timeout / 4
	timeout := min(firstPublishTimeout, maxTimeout)
	for try := 0; ; try++ {
		ctx, cancel := r.withTimeout(r.lifetime, timeout)
		_, err := r.js.Publish(ctx, subject, data, jetstream.WithRetryAttempts(0))
		cancel()

		r.mu.Lock()
		r.sendErr = err
		finished = err == nil || r.inFlight[sent.number] == nil
		// Only the first try can prove that nothing was sent, because an earlier copy may have arrived.
		unsent := !finished && try == 0 && knownUnsent(err)
		if unsent {
			r.requeue(sent)
		}
		r.mu.Unlock()
		if finished || unsent {
			return finished
		}

		sleep(r.lifetime, retryPause)
		if r.lifetime.Err() != nil {
			return false
		}
		timeout = min(2*timeout, maxTimeout)
	}
}

// knownUnsent reports whether a failed publish is known to have reached no stream.
func knownUnsent(err error) bool {
	const storeFailed = 10077 // JetStream's error code
	if refusal, ok := errors.AsType[*jetstream.APIError](err); ok {
		// The stream has reached a limit that an operator set.
		return refusal.ErrorCode == storeFailed && strings.HasPrefix(refusal.Description, "maximum")
	}
	return errors.Is(err, jetstream.ErrNoStreamResponse) ||
		errors.Is(err, nats.ErrReconnectBufExceeded) ||
		errors.Is(err, nats.ErrMaxPayload)
}

// requeue undoes dequeue, for the writes that are still waiting. The caller holds r.mu.
func (r *Replica) requeue(sent *sentMessage) {
	delete(r.inFlight, sent.number)
	waiting := slices.DeleteFunc(sent.writes, func(w *write) bool { return w.resolved })
	for _, w := range waiting {
		w.message = nil
	}
	r.queue = append(waiting, r.queue...)
}
