package replica

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/nats-io/nats.go/jetstream"
)

// Trim stores a snapshot of this server's index, and removes every message and snapshot before it.
// Servers do much the same by themselves; see [Config.SnapshotEvery].
func (r *Replica) Trim(ctx context.Context) error {
	err := r.trim(ctx, 1)
	if err == nil {
		err = r.purgeAbandoned(ctx)
	}
	if err != nil {
		return fmt.Errorf("trim %q: %w", r.config.Name, err)
	}
	return nil
}

// trim stores a snapshot, keeps the newest keep snapshots, and removes the messages and objects that are
// older than those. Several servers may trim at once, because each removes only what is older than a
// snapshot that it knows to be complete.
func (r *Replica) trim(ctx context.Context, keep int) error {
	r.trimming.Lock()
	defer r.trimming.Unlock()
	if r.appliedPoint().Position == 0 {
		return r.closedErr()
	}
	stream, err := r.streamFrom(ctx, r.appliedPoint())
	if err != nil {
		return err
	}
	if stream.CachedInfo().Config.DenyPurge {
		return errors.New("the stream has deny_purge, so it cannot be trimmed")
	}
	taken, err := r.putSnapshot(ctx)
	if err != nil {
		return err
	}
	r.config.Logger.InfoContext(ctx, "stored a snapshot", "position", taken.Point.Position, "bytes", taken.Blob.Size)
	objects, err := r.objectNames(ctx)
	if err != nil {
		return err
	}
	snapshots := slices.DeleteFunc(snapshotsIn(objects), func(s snapshot) bool { return s.Point.Origin != taken.Point.Origin })
	takenAt := slices.Index(snapshots, taken)
	if takenAt < 0 || len(snapshots) < keep {
		return nil // Another server has trimmed further, or there is nothing to remove yet.
	}
	// A snapshot ahead of the one just taken may be from a history that was rolled back, so trimming
	// never goes past the one just taken.
	kept := max(keep, takenAt+1)
	oldest := snapshots[kept-1]

	stream, err = r.streamFrom(ctx, oldest.Point)
	if errors.Is(err, errMissing) {
		return nil // another server has trimmed further
	}
	if err != nil {
		return err
	}
	unused, err := r.purge(ctx, stream, oldest.Point.Position)
	if err != nil {
		return err
	}
	if err := r.deleteSnapshots(ctx, snapshots[kept:], unused); err != nil {
		return err
	}
	if err := r.deleteBlobs(ctx, objects, unused); err != nil {
		return err
	}
	return r.deleteBefore(ctx, deadBefore(oldest, taken))
}

// makeRoom trims a stream that has reached a limit as far as it can be trimmed. It returns the sequence
// number of the first message left.
func (r *Replica) makeRoom(ctx context.Context) (first uint64, err error) {
	if err := r.CatchUp(ctx); err != nil {
		return 0, err
	}
	stream, err := r.stream(ctx)
	if err != nil {
		return 0, err
	}
	first = stream.CachedInfo().State.FirstSeq
	position := r.appliedPoint().Position
	if position <= first {
		return first, nil
	}
	return position, r.trim(ctx, 1)
}

// streamFrom returns the stream if it goes on from a point.
func (r *Replica) streamFrom(ctx context.Context, p streamPoint) (jetstream.Stream, error) {
	stream, err := r.stream(ctx)
	if err != nil {
		return nil, err
	}
	return stream, r.checkContinuity(ctx, stream, p)
}

// purge removes the messages before a position. The message at the position stays, for checkContinuity
// to compare with. It returns the names of the blobs that the stream no longer refers to.
func (r *Replica) purge(ctx context.Context, stream jetstream.Stream, position uint64) (unused map[string]bool, err error) {
	const requests = 3
	ctx, cancel := r.withTimeout(ctx, requests*r.requestTimeout())
	defer cancel()
	prefix := r.subject(blobSubject)
	before, err := r.countSubjects(ctx, stream, prefix+"*")
	if err != nil {
		return nil, err
	}
	if err := purgeBefore(ctx, stream, position); err != nil {
		return nil, err
	}
	after, err := r.countSubjects(ctx, stream, prefix+"*")
	if err != nil {
		return nil, err
	}
	unused = map[string]bool{}
	for subject := range before {
		if after[subject] == 0 {
			unused[strings.TrimPrefix(subject, prefix)] = true
		}
	}
	return unused, nil
}
