package replica

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// A leader that is cut off from its peers goes on answering for a stream for 10 to 20 seconds, while they
// elect another after 4 to 9. So no answer about a stream is trusted until a majority has confirmed it.

// unusedSubject ends a subject on which nothing is ever published.
const unusedSubject = "unused"

var errNoMajority = errors.New("the stream has no leader that a majority of its nodes follow")

// lookUp returns a stream by name. Its state may be out of date.
func (r *Replica) lookUp(ctx context.Context, name string) (jetstream.Stream, error) {
	if err := r.connectionErr(); err != nil {
		return nil, err
	}
	ctx, cancel := r.withTimeout(ctx, r.requestTimeout())
	defer cancel()
	stream, err := r.js.Stream(ctx, name)
	if err != nil {
		return nil, fmt.Errorf("look up the stream %s: %w", name, err)
	}
	return stream, nil
}

// stream returns the stream of writes. Its state includes every message that was acknowledged before the call.
func (r *Replica) stream(ctx context.Context) (jetstream.Stream, error) {
	stream, err := r.lookUp(ctx, r.streamName())
	if err != nil || !replicated(stream) {
		return stream, err
	}
	ctx, cancel := r.withTimeout(ctx, r.requestTimeout())
	defer cancel()
	_, err = r.currentInfo(ctx, stream)
	return stream, err
}

func replicated(stream jetstream.Stream) bool { return stream.CachedInfo().Config.Replicas > 1 }

// currentInfo is stream.Info, with a state that includes every message acknowledged before the call.
// It is Raft's ReadIndex, made of the requests that JetStream has.
func (r *Replica) currentInfo(ctx context.Context, stream jetstream.Stream, options ...jetstream.StreamInfoOpt) (*jetstream.StreamInfo, error) {
	if !replicated(stream) {
		return stream.Info(ctx, options...)
	}
	called := time.Now()
	if err := r.barrier(ctx, stream); err != nil {
		return nil, fmt.Errorf("%w: %w", errNoMajority, err)
	}
	// The barrier's answer does not say which node gave it. While a partition heals, the old leader may
	// still be the first to answer the next request.
	for {
		info, err := stream.Info(ctx, options...)
		if err != nil {
			return nil, fmt.Errorf("%w: %w", errNoMajority, err)
		}
		if followedWithin(info, time.Since(called)) {
			return info, nil
		}
		sleep(ctx, retryPause/4)
	}
}

// barrier returns once a majority of a stream's nodes have agreed on an operation that changes nothing.
//
// A purge goes through the Raft log like a message, but takes no sequence number and works on a stream
// that is full. Where purges are forbidden, the caller is left to wait for the leader's next heartbeat.
func (r *Replica) barrier(ctx context.Context, stream jetstream.Stream) error {
	if stream.CachedInfo().Config.DenyPurge {
		return nil
	}
	return stream.Purge(ctx, jetstream.WithPurgeSubject(r.subject(unusedSubject)), jetstream.WithPurgeSequence(1))
}

// followedWithin reports whether an answer came from a leader that a majority had answered within a time.
func followedWithin(info *jetstream.StreamInfo, within time.Duration) bool {
	if info.Cluster == nil || info.Cluster.Leader == "" {
		return false
	}
	// The node that answers lists every node but itself.
	nodes := len(info.Cluster.Replicas) + 1
	heard := 1
	for _, peer := range info.Cluster.Replicas {
		if peer.Name == info.Cluster.Leader {
			return false
		}
		everHeard := peer.Active > 0
		if everHeard && peer.Active <= within {
			heard++
		}
	}
	return heard > nodes/2
}

// countSubjects returns how many messages a stream has now on each subject that matches a filter.
func (r *Replica) countSubjects(ctx context.Context, stream jetstream.Stream, filter string) (map[string]uint64, error) {
	info, err := r.currentInfo(ctx, stream, jetstream.WithSubjectFilter(filter))
	if err != nil {
		return nil, err
	}
	return info.State.Subjects, nil
}
