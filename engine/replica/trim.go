package replica

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// Trim stores a snapshot of this server's index, and removes every message and snapshot before it.
// Servers do much the same by themselves; see [Config.SnapshotEvery].
func (r *Replica) Trim(ctx context.Context) error {
	if err := r.trim(ctx, 1); err != nil {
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
	if _, err := r.streamFrom(ctx, r.appliedPoint()); err != nil {
		return err
	}
	taken, err := r.putSnapshot(ctx)
	if err != nil {
		return err
	}
	r.config.Logger.InfoContext(ctx, "stored a snapshot", "position", taken.Point.Position, "bytes", taken.Blob.Size)
	objects, err := r.listObjects(ctx)
	if err != nil {
		return err
	}
	snapshots := slices.DeleteFunc(snapshotsIn(objects), func(s snapshot) bool { return s.Point.Origin != taken.Point.Origin })
	if !slices.Contains(snapshots, taken) { // the list came from a NATS server that is behind
		snapshots = slices.Insert(snapshots, 0, taken)
	}
	if len(snapshots) < keep {
		return nil
	}
	// A snapshot ahead of the one just taken may be from a history that was rolled back, so trimming
	// never goes past the one just taken.
	oldest := snapshots[keep-1].Point
	if oldest.Position > taken.Point.Position {
		oldest = taken.Point
	}

	stream, err := r.streamFrom(ctx, oldest)
	if errors.Is(err, errMissing) {
		return nil // another server has trimmed further
	}
	if err != nil {
		return err
	}
	before, after, err := r.purge(ctx, stream, oldest.Position)
	if err != nil {
		return err
	}
	now := time.Unix(0, taken.Point.Time) // by the clock of NATS, as the times of objects are
	return r.deleteObjects(ctx, findGarbage(objects, oldest, before, after, now))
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
// to compare with. It returns the names of the blobs that the stream refers to before and after the purge.
func (r *Replica) purge(ctx context.Context, stream jetstream.Stream, position uint64) (before, after map[string]bool, err error) {
	const requests = 3
	ctx, cancel := r.withTimeout(ctx, requests*r.requestTimeout())
	defer cancel()
	before, err = r.blobsInStream(ctx, stream)
	if err != nil {
		return nil, nil, err
	}
	if position > 1 { // a sequence of 0 would purge everything
		if err := stream.Purge(ctx, jetstream.WithPurgeSequence(position)); err != nil {
			return nil, nil, err
		}
	}
	after, err = r.blobsInStream(ctx, stream)
	return before, after, err
}

// blobsInStream returns the names of the blobs that the stream's messages refer to.
func (r *Replica) blobsInStream(ctx context.Context, stream jetstream.Stream) (map[string]bool, error) {
	prefix := r.subject(blobSubject)
	info, err := stream.Info(ctx, jetstream.WithSubjectFilter(prefix+"*"))
	if err != nil {
		return nil, err
	}
	if leaderless(info) {
		return nil, errNoLeader
	}
	names := map[string]bool{}
	for subject := range info.State.Subjects {
		names[strings.TrimPrefix(subject, prefix)] = true
	}
	return names, nil
}

// findGarbage returns the names of the objects to delete: first the snapshots before the oldest to keep,
// and then the parts of the blobs that nothing refers to any more.
//
// wasUsed and inUse hold the blobs that the stream referred to before and after the purge, and
// findGarbage adds those of the snapshots to them. A blob that is in neither may belong to a message that
// is still on its way, so it stays until it is too old to be admitted.
func findGarbage(objects []*jetstream.ObjectInfo, oldest streamPoint, wasUsed, inUse map[string]bool, now time.Time) (names []string) {
	for _, s := range snapshotsIn(objects) {
		if s.Point.Origin == oldest.Origin && s.Point.Position < oldest.Position {
			names = append(names, s.name())
			wasUsed[s.Blob.name()] = true
		} else {
			inUse[s.Blob.name()] = true
		}
	}
	for _, object := range objects {
		blobName, isPart := blobOfPart(object.Name)
		if !isPart || inUse[blobName] {
			continue
		}
		if wasUsed[blobName] || now.Sub(object.ModTime) > 2*maxBlobAge {
			names = append(names, object.Name)
		}
	}
	return names
}

func (r *Replica) deleteObjects(ctx context.Context, names []string) error {
	for _, name := range names {
		err := r.withObjects(ctx, func(ctx context.Context, objects jetstream.ObjectStore) error {
			if err := objects.Delete(ctx, name); !errors.Is(err, jetstream.ErrObjectNotFound) {
				return err
			}
			return nil
		})
		if err != nil {
			return fmt.Errorf("delete %s from the object store: %w", name, err)
		}
	}
	return nil
}
