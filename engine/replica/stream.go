package replica

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// These make up the names of the stream, the object store and the subjects. They are stored in NATS,
// and must never change.
const (
	streamPrefix  = "SHORTLIST_"
	subjectPrefix = "shortlist."
	writesSubject = "writes" // ends the subject of a batchMessage
	blobSubject   = "blob."  // with a blob's name, ends the subject of a message that names the blob
)

// maxRequestTimeout bounds requestTimeout.
const maxRequestTimeout = 2 * time.Second

// streamName returns the name of both the stream and the object store.
func (r *Replica) streamName() string { return streamPrefix + r.config.Name }

func (r *Replica) subject(last string) string { return subjectPrefix + r.config.Name + "." + last }

func (r *Replica) copies() int {
	if r.config.Copies == 0 && r.conn.ConnectedClusterName() != "" {
		return defaultClusterCopies
	}
	return max(r.config.Copies, 1)
}

// requestTimeout returns how long one request to JetStream may take. It is short enough to leave time
// for a retry, because a request that is sent during an election is never answered.
func (r *Replica) requestTimeout() time.Duration { return min(maxRequestTimeout, r.config.Timeout/2) }

var (
	errNoLeader = errors.New("the stream has no leader")
	// errMissing means that a message or a blob is gone. Restoring a snapshot may get past it.
	errMissing = errors.New("missing")
)

// stream returns the stream, with its state as its leader has it now.
func (r *Replica) stream(ctx context.Context) (jetstream.Stream, error) {
	if err := r.connectionErr(); err != nil {
		return nil, err
	}
	ctx, cancel := r.withTimeout(ctx, r.requestTimeout())
	defer cancel()
	stream, err := r.js.Stream(ctx, r.streamName())
	if err != nil {
		return nil, fmt.Errorf("look up the stream %s: %w", r.streamName(), err)
	}
	if leaderless(stream.CachedInfo()) {
		return nil, errNoLeader
	}
	return stream, nil
}

// leaderless reports whether an answer came from a NATS server that may be behind.
func leaderless(info *jetstream.StreamInfo) bool {
	return info.Config.Replicas > 1 && (info.Cluster == nil || info.Cluster.Leader == "")
}

// createStream creates the stream. Every server gives the same configuration, so several may do so at once.
func (r *Replica) createStream() error {
	ctx, cancel := r.withTimeout(r.lifetime, r.requestTimeout())
	defer cancel()
	_, err := r.js.CreateStream(ctx, jetstream.StreamConfig{
		Name:       r.streamName(),
		Subjects:   []string{r.subject(">")},
		Replicas:   r.copies(),
		Storage:    jetstream.FileStorage,
		Retention:  jetstream.LimitsPolicy,
		Discard:    jetstream.DiscardNew, // if an operator adds a limit, new writes fail and no old one is lost
		DenyDelete: true,
	})
	if err != nil {
		return fmt.Errorf("create the stream %s: %w", r.streamName(), err)
	}
	return nil
}

// objectStore returns the object store, which it creates if there is none.
func (r *Replica) objectStore(ctx context.Context) (jetstream.ObjectStore, error) {
	if err := r.connectionErr(); err != nil {
		return nil, err
	}
	objects, err := r.js.ObjectStore(ctx, r.streamName())
	if errors.Is(err, jetstream.ErrBucketNotFound) {
		return r.js.CreateObjectStore(ctx, jetstream.ObjectStoreConfig{
			Bucket:   r.streamName(),
			Replicas: r.copies(),
			Storage:  jetstream.FileStorage,
		})
	}
	return objects, err
}

// checkContinuity checks that a stream goes on from a point. It fails with errMissing if the next
// message has been trimmed, and with ErrDiverged if the stream has another history.
func (r *Replica) checkContinuity(ctx context.Context, stream jetstream.Stream, p streamPoint) error {
	info := stream.CachedInfo()
	first, last := info.State.FirstSeq, info.State.LastSeq
	switch {
	case last < p.Position:
		return fmt.Errorf("%w: it ends at message %d, and this server has applied %d; it was recreated or rolled back", ErrDiverged, last, p.Position)
	case first > p.Position+1:
		return fmt.Errorf("messages %d to %d are %w", p.Position+1, first-1, errMissing)
	case p.Position == 0:
		return nil
	case first > p.Position:
		// The point's own message has been trimmed, so only the age of the stream can be checked.
		if info.Created.UnixNano() > p.Time {
			return fmt.Errorf("%w: it was created after this server's last message", ErrDiverged)
		}
		return nil
	}
	ctx, cancel := r.withTimeout(ctx, r.requestTimeout())
	defer cancel()
	m, err := stream.GetMsg(ctx, p.Position)
	switch {
	case errors.Is(err, jetstream.ErrMsgNotFound):
		return fmt.Errorf("message %d is %w", p.Position, errMissing)
	case err != nil:
		return fmt.Errorf("read message %d: %w", p.Position, err)
	case m.Time.UnixNano() != p.Time:
		return fmt.Errorf("%w: its message %d is not the one that this server applied; it was recreated or rolled back", ErrDiverged, p.Position)
	}
	return nil
}
