package replica

import (
	"context"
	"errors"
	"runtime"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// firstPublishTimeout is how long the first try waits for JetStream. It doubles with each retry.
const firstPublishTimeout = time.Second

// maxLinger bounds how long queued writes wait for the previous message to be applied.
const maxLinger = 5 * time.Millisecond

// A sender publishes the queued writes, one message at a time. Each message has the writes that were
// queued while the previous one was on its way.
type sender struct {
	*Replica
	// trimmedTo is the stream's first message after the sender last made room, or 0 if a write has
	// succeeded since.
	trimmedTo uint64
}

// send publishes the queued writes until the replica is closed.
func (r *Replica) send() {
	s := sender{Replica: r}
	for {
		select {
		case <-r.queued:
		case <-r.lifetime.Done():
			return
		}
		for s.awaitStream(func() bool { return len(r.queue) > 0 }) {
			runtime.Gosched() // Writers that were woken together get to share a message.
			if sent, m := r.dequeue(); sent != nil {
				s.deliver(sent, m)
				s.awaitApplied(sent)
			}
		}
	}
}

// awaitStream waits until this server follows the stream, and reports whether it does. It gives up once
// wanted, which it calls with r.mu held, returns false.
//
// A stream that is not followed may have another history, to which this server must not write. Writes stay
// in the queue meanwhile, so one that times out there is known not to have happened.
func (s *sender) awaitStream(wanted func() bool) (ready bool) {
	_ = s.waitUntil(s.lifetime, func() (bool, error) { // A halt or a Close fails the writes by itself.
		isWanted := wanted()
		ready = isWanted && s.following && s.connectionErr() == nil && s.closedErr() == nil
		return ready || !isWanted, nil
	})
	return ready
}

// awaitApplied waits briefly for the writers of a message to have their outcomes. Many then write again at
// once, and can share the next message with those that are already queued.
func (s *sender) awaitApplied(sent *sentMessage) {
	ctx, cancel := context.WithTimeout(s.lifetime, maxLinger)
	defer cancel()
	_ = s.waitUntil(ctx, func() (bool, error) { return s.inFlight[sent.number] == nil, nil })
}

// deliver publishes a message until JetStream has answered or no writer waits for it.
func (s *sender) deliver(sent *sentMessage, m *message) {
	data := m.encode()
	subject := s.subject(writesSubject)
	if m.Kind != batchMessage {
		subject = s.subject(blobSubject + m.blob.name())
	}
	maxTimeout := s.config.Timeout / 4
	timeout := min(firstPublishTimeout, maxTimeout)
	err := s.publish(subject, data, timeout)

	// Only the first try can prove that nothing was stored, because later an earlier copy may have arrived.
	if undelivered(err) {
		s.update(func() {
			writes := s.requeue(sent)
			if s.storeFull != nil {
				for _, w := range writes {
					s.failWrite(w, s.storeFull)
				}
			}
		})
		sleep(s.lifetime, retryPause)
		return
	}
	if refusalOf(err) != notRefused {
		s.refused(sent, err)
		return
	}
	for err != nil {
		sleep(s.lifetime, retryPause)
		if !s.awaitStream(func() bool { return s.inFlight[sent.number] != nil }) {
			return
		}
		timeout = min(2*timeout, maxTimeout)
		err = s.publish(subject, data, timeout)
		if refusalOf(err) != notRefused || errors.Is(err, nats.ErrMaxPayload) {
			// No copy will pass now. The writers learn of an earlier one when it, or the next message, is applied.
			s.update(func() { s.noteRefusal(err) })
			return
		}
	}
}

// publish sends a message once.
func (s *sender) publish(subject string, data []byte, timeout time.Duration) error {
	ctx, cancel := context.WithTimeout(s.lifetime, timeout)
	defer cancel()
	_, err := s.js.Publish(ctx, subject, data, jetstream.WithRetryAttempts(0))

	s.mu.Lock()
	defer s.mu.Unlock()
	s.sendErr = err
	if err == nil {
		s.trimmedTo = 0
	}
	return err
}

// refused deals with a message that JetStream has refused. Its writes fail, unless trimming the stream or
// sending them one by one may get them through.
func (s *sender) refused(sent *sentMessage, err error) {
	var writes []*write
	s.update(func() { writes = s.requeue(sent) })

	cause := refusalOf(err)
	if cause == streamFull {
		first, trimErr := s.makeRoom(s.lifetime)
		if trimErr == nil && first != s.trimmedTo {
			s.trimmedTo = first
			return
		}
		err = errors.Join(err, trimErr)
	}
	s.update(func() {
		if cause != cannotStore && len(writes) > 1 {
			for _, w := range writes {
				w.alone = true
			}
			return
		}
		s.noteRefusal(err)
		for _, w := range writes {
			s.failWrite(w, err)
		}
	})
}
