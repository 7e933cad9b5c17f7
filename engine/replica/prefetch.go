package replica

import (
	"context"
	"encoding/binary"
	"time"

	"github.com/nats-io/nats.go"
)

// Messages are applied in order, so all writes would wait while a server downloads a blob and decodes the
// rebuild in it. Instead the blob's writer announces it first, every server prepares it beside its other
// work, and the writer sends the message when they are ready.
//
// Announcements go outside the stream, and are only hints. A server that misses one gets the blob when
// it comes to the message.

// announcementPrefix starts the subject of announcements, and the name of the index ends it.
const announcementPrefix = "shortlist-prefetch."

// A server answers an announcement twice: when it begins to prepare, and when it has finished.
const (
	beganAnswer    = "began"
	finishedAnswer = "finished"
)

const (
	// firstAnswersWait is how long a writer listens for the servers to begin.
	firstAnswersWait = 10 * time.Millisecond
	// maxPrefetchWait bounds how long it waits for them to finish.
	maxPrefetchWait = 5 * time.Second
	// prefetchLife is how long a server keeps a blob whose message does not come.
	prefetchLife = 30 * time.Second
	// maxPrefetches bounds how many it keeps.
	maxPrefetches = 4
)

type announcement struct {
	Writer uint64
	Blob   blob
}

// A prefetch is a blob that is fetched ahead of its message.
type prefetch struct {
	data      []byte        // nil if it could not be fetched
	prepared  chan struct{} // closed when data is final
	forgotten chan struct{} // closed when it leaves Replica.prefetches
}

// announce has every server prepare a blob's entry, and for a rebuild waits a limited time until they have.
func (r *Replica) announce(ctx context.Context, b blob, entry []byte) {
	own := r.newPrefetch(b)
	answers, err := r.conn.SubscribeSync(r.conn.NewInbox())
	if err == nil {
		defer func() { _ = answers.Unsubscribe() }()
		err = r.conn.PublishRequest(announcementPrefix+r.config.Name, answers.Subject, appendFixed(nil, &announcement{r.writer, b}))
	}
	slow := r.prepare(own, entry)
	if err != nil || !slow {
		return
	}

	ctx, cancel := r.withTimeout(ctx, min(maxPrefetchWait, r.config.Timeout/2))
	defer cancel()
	sleep(ctx, firstAnswersWait)
	for preparing := 0; preparing > 0 || hasPending(answers); {
		answer, err := answers.NextMsgWithContext(ctx)
		if err != nil {
			return
		}
		switch string(answer.Data) {
		case beganAnswer:
			preparing++
		case finishedAnswer:
			preparing--
		}
	}
}

func hasPending(subscription *nats.Subscription) bool {
	messages, _, err := subscription.Pending()
	return err == nil && messages > 0
}

// followAnnouncements prepares the blobs that other servers announce, until the replica is closed.
func (r *Replica) followAnnouncements() {
	const backlog = 64
	received := make(chan *nats.Msg, backlog)
	if _, err := r.conn.ChanSubscribe(announcementPrefix+r.config.Name, received); err != nil {
		return // The connection is closed.
	}
	for {
		select {
		case m := <-received:
			var a announcement
			if _, err := binary.Decode(m.Data, binary.BigEndian, &a); err == nil && a.Writer != r.writer && r.mayPrefetch() {
				p := r.newPrefetch(a.Blob)
				r.tasks.Go(func() { r.prefetch(m, a.Blob, p) })
			}
		case <-r.lifetime.Done():
			return
		}
	}
}

// prefetch prepares an announced blob, and keeps it until it is taken or its time is up.
func (r *Replica) prefetch(announced *nats.Msg, b blob, p *prefetch) {
	_ = announced.Respond([]byte(beganAnswer))
	entry, _ := r.getBlob(b) // After a failure, takeBlob tries again.
	r.prepare(p, entry)
	_ = announced.Respond([]byte(finishedAnswer))

	select {
	case <-p.forgotten:
	case <-r.lifetime.Done():
	case <-time.After(prefetchLife):
		r.forgetPrefetch(b)
	}
}

// prepare reports whether the entry is slow to apply unless it is prepared.
func (r *Replica) prepare(p *prefetch, entry []byte) (slow bool) {
	slow = entry != nil && r.follower.Prepare(entry)
	p.data = entry
	close(p.prepared)
	return slow
}

// mayPrefetch reports whether this server would soon use another blob, and has room for it.
func (r *Replica) mayPrefetch() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.following && r.joined() && len(r.prefetches) < maxPrefetches
}

func (r *Replica) newPrefetch(b blob) *prefetch {
	p := &prefetch{prepared: make(chan struct{}), forgotten: make(chan struct{})}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.prefetches[b] = p
	return p
}

// forgetPrefetch drops the prefetch of a blob, and returns it. It returns nil if there is none.
func (r *Replica) forgetPrefetch(b blob) *prefetch {
	r.mu.Lock()
	defer r.mu.Unlock()
	p := r.prefetches[b]
	if p != nil {
		delete(r.prefetches, b)
		close(p.forgotten)
	}
	return p
}

// takeBlob returns the bytes of a blob whose message has come.
func (r *Replica) takeBlob(b blob) ([]byte, error) {
	if p := r.forgetPrefetch(b); p != nil {
		r.beginInstalling()
		<-p.prepared
		r.endInstalling()
		if p.data != nil {
			return p.data, nil
		}
	}
	return r.getBlob(b)
}
