package replica

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/nats-io/nats.go/jetstream"
)

// A server that started an empty index in place of a lost one would look healthy, while the servers that
// still have the data report ErrDiverged. So an empty index starts only where no trace of another is left.

// findOrCreateStream returns the stream, and creates it if this server may.
func (r *Replica) findOrCreateStream() (jetstream.Stream, error) {
	stream, err := r.stream(r.lifetime)
	if !errors.Is(err, jetstream.ErrStreamNotFound) {
		return stream, err
	}
	if err := r.checkMayCreate(); err != nil {
		return nil, err
	}
	if err := r.createStream(); err != nil {
		return nil, err
	}
	return r.stream(r.lifetime)
}

// checkMayCreate returns why this server may not create the stream, which does not exist.
func (r *Replica) checkMayCreate() error {
	missing := fmt.Errorf("%w: there is no stream %s", ErrDiverged, r.streamName())
	switch {
	case r.applied.Position > 0:
		return missing
	case r.config.MustExist:
		return fmt.Errorf("%w, and MustExist forbids creating it", missing)
	case r.unshared:
		return nil // A backup may take the place of a lost stream.
	}
	// The object store is created after the stream, so one that is there by itself has lost its stream.
	_, err := r.lookUp(r.lifetime, r.objectStreamName())
	switch {
	case err == nil:
		return fmt.Errorf("%w, but its object store is still there; %s", missing, afterALoss)
	case errors.Is(err, jetstream.ErrStreamNotFound):
		return nil
	}
	return err
}

const afterALoss = "start from a backup, or delete the object store to start an empty index"

// originPrefix starts the name of an empty object that says which stream the object store belongs to, until
// there is a snapshot to say so. The time of the stream's creation follows. It is stored in NATS, and must never change.
const originPrefix = "stream."

// checkNeverWritten checks that a stream with no messages yet has not replaced an earlier one.
// It also creates the object store, if there is none.
func (r *Replica) checkNeverWritten(stream jetstream.Stream) error {
	names, err := r.objectNames(r.lifetime)
	if err != nil {
		return err
	}
	own := fmt.Sprintf("%s%x", originPrefix, stream.CachedInfo().Created.UnixNano())
	hasOrigin := slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, originPrefix) })
	switch {
	case slices.Contains(names, own) && len(snapshotsIn(names)) == 0:
		return nil
	case r.unshared, !hasOrigin && len(snapshotsIn(names)) == 0:
		return r.putMetadata(r.lifetime, newObject(own, nil))
	}
	// The first messages and their snapshot may have come since the stream was read.
	stream, err = r.stream(r.lifetime)
	if err != nil || stream.CachedInfo().State.LastSeq > 0 {
		return err
	}
	return fmt.Errorf("%w: the stream %s is new, but its object store is that of an earlier one; %s", ErrDiverged, r.streamName(), afterALoss)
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

func (r *Replica) copies() int {
	if r.config.Copies == 0 && r.conn.ConnectedClusterName() != "" {
		return defaultClusterCopies
	}
	return max(r.config.Copies, 1)
}

// createObjectStore creates the object store, with as many copies as the stream has.
func (r *Replica) createObjectStore(ctx context.Context) error {
	stream, err := r.lookUp(ctx, r.streamName())
	if err != nil {
		return err
	}
	_, err = r.js.CreateObjectStore(ctx, jetstream.ObjectStoreConfig{
		Bucket:   r.streamName(),
		Replicas: stream.CachedInfo().Config.Replicas,
		Storage:  jetstream.FileStorage,
	})
	if err != nil {
		return fmt.Errorf("create the object store %s: %w", r.streamName(), err)
	}
	return nil
}
