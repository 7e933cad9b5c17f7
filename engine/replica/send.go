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

// messageRoom returns how many bytes of entries one message takes.
func (r *Replica) messageRoom() int {
	const most, spare = 512 << 10, 256
	return int(min(cmp.Or(r.link.Load().maxPayload, most), most)) - spare
}

// send publishes one message at a time, each with all the writes that came while the last was on its way.
func (r *Replica) send() {
	for {
		select {
		case <-r.queued:
		case <-r.life.Done():
			return
		}
		for more := true; more && r.life.Err() == nil; {
			// While there is no connection, writes stay in the queue, where failing them is certain.
			if r.connectionErr() != nil {
				pause(r.life, retryPause)
			} else if f, m := r.board(); f == nil {
				more = false
			} else if !r.deliver(f, m) {
				pause(r.life, retryPause)
			}
		}
	}
}

// board moves writes from the queue to a new flight, which is nil if there are none.
func (r *Replica) board() (*flight, *message) {
	room := r.messageRoom()
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.queue) == 0 {
		return nil, nil
	}
	r.number++
	first, f := r.queue[0], &flight{number: r.number}
	m := &message{header: header{Kind: first.kind, Origin: r.mark.Origin, Basis: r.mark.Position, Writer: r.writer, Number: r.number}, blob: first.blob}
	for _, w := range r.queue {
		if room -= 4 + len(w.entry); w != first && (room < 0 || w.kind != batchMessage || m.Kind != batchMessage) {
			break
		}
		w.flight, f.writes, m.entries = f, append(f.writes, w), append(m.entries, w.entry)
	}
	f.waiting, r.flights[f.number], r.queue = len(f.writes), f, slices.Delete(r.queue, 0, len(f.writes))
	return f, m
}

// deliver publishes a message until JetStream acknowledges it or nobody waits for it. If it is
// certain that no copy has reached the stream, it returns the writes to the queue, and false.
func (r *Replica) deliver(f *flight, m *message) bool {
	subject, data := r.subject("writes"), m.encode()
	if m.Kind != batchMessage {
		subject = r.subject("blob." + m.blob.name())
	}
	for try, limit := 0, min(time.Second, r.config.Timeout/4); ; try, limit = try+1, min(2*limit, r.config.Timeout/4) {
		ctx, cancel := r.bind(r.life, limit)
		_, err := r.js.Publish(ctx, subject, data, jetstream.WithRetryAttempts(0))
		cancel()

		r.mu.Lock()
		r.sendErr = err
		over := err == nil || r.flights[f.number] == nil
		returned := !over && try == 0 && neverLeft(err)
		if returned {
			r.disembark(f)
		}
		r.mu.Unlock()
		if over || returned || !pause(r.life, retryPause) {
			return over
		}
	}
}

// neverLeft reports whether a publish is known to have reached no stream.
func neverLeft(err error) bool {
	const storeFailed = 10077
	if refusal, ok := errors.AsType[*jetstream.APIError](err); ok {
		return refusal.ErrorCode == storeFailed && strings.HasPrefix(refusal.Description, "maximum") // a limit that an operator has set
	}
	return errors.Is(err, jetstream.ErrNoStreamResponse) || errors.Is(err, nats.ErrReconnectBufExceeded) || errors.Is(err, nats.ErrMaxPayload)
}

// disembark undoes board. The caller holds r.mu.
func (r *Replica) disembark(f *flight) {
	delete(r.flights, f.number)
	waiting := slices.DeleteFunc(f.writes, func(w *write) bool { return w.settled })
	for _, w := range waiting {
		w.flight = nil
	}
	r.queue = append(waiting, r.queue...)
}
