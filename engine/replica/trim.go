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

// trim stores a snapshot, and then removes what the newest few make needless. Several servers may do
// so at once: each removes only what is older than a snapshot that it has seen whole.
func (r *Replica) trim(ctx context.Context, keep int) error {
	r.trimming.Lock()
	defer r.trimming.Unlock()
	if r.anchor().Position == 0 {
		return r.closed()
	}
	if _, err := r.streamFrom(ctx, r.anchor()); err != nil {
		return err
	}
	taken, err := r.putSnapshot(ctx)
	if err != nil {
		return err
	}
	r.config.Logger.InfoContext(ctx, "stored a snapshot", "position", taken.Anchor.Position, "bytes", taken.Blob.Size)
	objects, err := r.listObjects(ctx)
	if err != nil {
		return err
	}
	ours := slices.DeleteFunc(snapshotsIn(objects), func(s snapshot) bool { return s.Anchor.Origin != taken.Anchor.Origin })
	if !slices.Contains(ours, taken) { // the list came from a copy that is behind
		ours = slices.Insert(ours, 0, taken)
	}
	if len(ours) < keep {
		return nil
	}
	// One from a later part of a history that was rolled back is passed over by trimming no further than ours.
	oldest := ours[keep-1].Anchor
	if oldest.Position > taken.Anchor.Position {
		oldest = taken.Anchor
	}

	stream, err := r.streamFrom(ctx, oldest)
	if errors.Is(err, errMissing) {
		return nil // another server has trimmed further
	} else if err != nil {
		return err
	}
	before, after, err := r.purge(ctx, stream, oldest.Position)
	if err != nil {
		return err
	}
	return r.deleteObjects(ctx, garbage(objects, oldest, before, after, time.Unix(0, taken.Anchor.Time)))
}

// streamFrom returns the stream if it goes on from an anchor.
func (r *Replica) streamFrom(ctx context.Context, a anchor) (jetstream.Stream, error) {
	stream, err := r.stream(ctx)
	if err != nil {
		return nil, err
	}
	return stream, r.continues(ctx, stream, a)
}

// purge removes the messages before a position. That one stays, to check anchors against. It returns
// the blobs that the stream names before and after.
func (r *Replica) purge(ctx context.Context, stream jetstream.Stream, position uint64) (before, after map[string]bool, err error) {
	ctx, cancel := r.bind(ctx, 3*r.requestLimit())
	defer cancel()
	named := func() (map[string]bool, error) {
		info, err := stream.Info(ctx, jetstream.WithSubjectFilter(r.subject("blob.*")))
		if err != nil {
			return nil, err
		} else if leaderless(info) {
			return nil, errNoLeader
		}
		names := map[string]bool{}
		for subject := range info.State.Subjects {
			names[strings.TrimPrefix(subject, r.subject("blob."))] = true
		}
		return names, nil
	}
	if before, err = named(); err == nil && position > 1 { // 0 would purge everything
		err = stream.Purge(ctx, jetstream.WithPurgeSequence(position))
	}
	if err == nil {
		after, err = named()
	}
	return before, after, err
}

// garbage returns the names of the snapshots before the oldest to keep, and then of the parts of the
// blobs that nothing names. A blob that nothing ever named may yet be, until it is too old to be admitted.
func garbage(objects []*jetstream.ObjectInfo, oldest anchor, before, after map[string]bool, now time.Time) (names []string) {
	for _, s := range snapshotsIn(objects) {
		if s.Anchor.Origin == oldest.Origin && s.Anchor.Position < oldest.Position {
			names, before[s.Blob.name()] = append(names, s.name()), true
		} else {
			after[s.Blob.name()] = true
		}
	}
	for _, object := range objects {
		parts := strings.Split(object.Name, ".")
		if len(parts) == 3 && parts[0] == "blob" && !after[parts[1]] && (before[parts[1]] || now.Sub(object.ModTime) > 2*blobLife) {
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
