package replica

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

func (r *Replica) streamName() string { return "SHORTLIST_" + r.config.Name }

func (r *Replica) subject(last string) string { return "shortlist." + r.config.Name + "." + last }

func (r *Replica) copies() int {
	if r.config.Copies == 0 && r.conn.ConnectedClusterName() != "" {
		return 3
	}
	return max(r.config.Copies, 1)
}

// requestLimit is how long one request to JetStream may take. It is not answered at all during an election.
func (r *Replica) requestLimit() time.Duration { return min(2*time.Second, r.config.Timeout/2) }

var (
	errNoLeader = errors.New("the stream has no leader")
	// errMissing is something that a snapshot may make up for.
	errMissing = errors.New("missing")
)

// stream returns the stream, with its state as its leader has it now.
func (r *Replica) stream(ctx context.Context) (jetstream.Stream, error) {
	if err := r.connectionErr(); err != nil {
		return nil, err
	}
	ctx, cancel := r.bind(ctx, r.requestLimit())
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

// create makes the stream. Its configuration is the same from every server, so several may do so at once.
func (r *Replica) create() error {
	ctx, cancel := r.bind(r.life, r.requestLimit())
	defer cancel()
	_, err := r.js.CreateStream(ctx, jetstream.StreamConfig{
		Name: r.streamName(), Subjects: []string{r.subject(">")}, Replicas: r.copies(),
		Storage: jetstream.FileStorage, Retention: jetstream.LimitsPolicy,
		Discard:    jetstream.DiscardNew, // under a limit that an operator adds, a write fails and none is lost
		DenyDelete: true,
	})
	if err != nil {
		return fmt.Errorf("create the stream %s: %w", r.streamName(), err)
	}
	return nil
}

func (r *Replica) objectStore(ctx context.Context) (jetstream.ObjectStore, error) {
	if err := r.connectionErr(); err != nil {
		return nil, err
	}
	objects, err := r.js.ObjectStore(ctx, r.streamName())
	if errors.Is(err, jetstream.ErrBucketNotFound) {
		return r.js.CreateObjectStore(ctx, jetstream.ObjectStoreConfig{Bucket: r.streamName(), Replicas: r.copies(), Storage: jetstream.FileStorage})
	}
	return objects, err
}

// continues checks that a stream goes on from an anchor. It fails with errMissing if the next message
// has been trimmed, and with ErrDiverged if the stream has another history.
func (r *Replica) continues(ctx context.Context, stream jetstream.Stream, a anchor) error {
	info := stream.CachedInfo()
	switch first, last := info.State.FirstSeq, info.State.LastSeq; {
	case last < a.Position:
		return fmt.Errorf("%w: it ends at message %d, and this server has applied %d; it was recreated or rolled back", ErrDiverged, last, a.Position)
	case first > a.Position+1:
		return fmt.Errorf("messages %d to %d are %w", a.Position+1, first-1, errMissing)
	case a.Position == 0:
		return nil
	case first > a.Position && info.Created.UnixNano() > a.Time:
		return fmt.Errorf("%w: it was created after this server's last message", ErrDiverged)
	case first > a.Position:
		return nil
	}
	ctx, cancel := r.bind(ctx, r.requestLimit())
	defer cancel()
	switch m, err := stream.GetMsg(ctx, a.Position); {
	case errors.Is(err, jetstream.ErrMsgNotFound):
		return fmt.Errorf("message %d is %w", a.Position, errMissing)
	case err != nil:
		return fmt.Errorf("read message %d: %w", a.Position, err)
	case m.Time.UnixNano() != a.Time:
		return fmt.Errorf("%w: its message %d is not the one that this server applied; it was recreated or rolled back", ErrDiverged, a.Position)
	}
	return nil
}
