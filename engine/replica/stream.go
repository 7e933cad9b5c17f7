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

// requestTimeout returns how long one request to JetStream may take. It is short enough to leave time
// for a retry, because a request that is sent during an election is never answered.
func (r *Replica) requestTimeout() time.Duration { return min(maxRequestTimeout, r.config.Timeout/2) }

// errMissing means that a message or a blob is gone. Restoring a snapshot may get past it.
var errMissing = errors.New("missing")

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
