package replica

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// A trim removes two sorts of garbage from the object store. What it has just made useless, it deletes by
// name. What was left by a server that stopped halfway through an upload or a trim, it finds by age.

// deleteSnapshots deletes snapshots, which come newest first, and adds the names of their blobs to a set.
//
// It stops at one that is already deleted. An earlier release leaves a marker of each, which can be too
// many to look at, and deleteBefore removes those all at once.
func (r *Replica) deleteSnapshots(ctx context.Context, snapshots []snapshot, blobs map[string]bool) error {
	for _, s := range snapshots {
		existed, err := r.deleteObject(ctx, s.name())
		if err != nil || !existed {
			return err
		}
		blobs[s.Blob.name()] = true
	}
	return nil
}

// deleteBlobs deletes those of the named objects that are parts of some blobs.
func (r *Replica) deleteBlobs(ctx context.Context, objects []string, blobs map[string]bool) error {
	for _, object := range objects {
		if name, isPart := blobOfPart(object); isPart && blobs[name] {
			if _, err := r.deleteObject(ctx, object); err != nil {
				return err
			}
		}
	}
	return nil
}

// deleteObject removes an object, and leaves no marker.
func (r *Replica) deleteObject(ctx context.Context, name string) (existed bool, err error) {
	var info *jetstream.ObjectInfo
	err = r.withObjects(ctx, func(ctx context.Context, objects objectStore) (err error) {
		if info == nil { // A retry must not look for what the try before has purged.
			if info, err = objects.metadata(ctx, name); err != nil {
				return err
			}
		}
		if err := objects.purge(ctx, r.metadataSubject(name)); err != nil || info.Chunks == 0 {
			return err
		}
		return objects.purge(ctx, r.chunkSubject(info.NUID))
	})
	if errors.Is(err, errMissing) {
		return false, nil
	}
	if err != nil {
		return false, fmt.Errorf("delete %s from the object store: %w", name, err)
	}
	return true, nil
}

// deadBefore returns a time, by the clock of NATS, before which nothing that was stored is needed once the
// stream is trimmed up to the snapshot oldest. Every snapshot that is kept was stored after that one's
// last message, and no blob is admitted more than maxBlobAge before its own.
//
// Taking the earliest of three times keeps one node with a fast clock from making everything look old.
func deadBefore(oldest, newest snapshot) time.Time {
	earliest := min(oldest.Point.Time, oldest.Blob.Stored, newest.Blob.Stored)
	return time.Unix(0, earliest).Add(-2 * maxBlobAge)
}

// deleteBefore removes the chunks that were stored before a time, and then all that precedes the first chunk
// left. Metadata comes after the chunks that it describes, so none of that describes anything.
func (r *Replica) deleteBefore(ctx context.Context, dead time.Time) error {
	var passed uint64 // no chunk is left up to this sequence number
	for finished := false; !finished; {
		err := r.withObjects(ctx, func(ctx context.Context, objects objectStore) error {
			chunk, err := objects.stream.GetMsg(ctx, passed+1, jetstream.WithGetMsgSubject(r.chunkSubject(">")))
			if err != nil {
				return err
			}
			finished = !chunk.Time.Before(dead)
			if finished {
				return purgeBefore(ctx, objects.stream, chunk.Sequence)
			}
			if err := objects.purge(ctx, chunk.Subject); err != nil {
				return err
			}
			passed = chunk.Sequence
			return nil
		})
		if err != nil {
			return fmt.Errorf("remove old objects: %w", err)
		}
	}
	return nil
}

// purgeBefore removes a stream's messages before a sequence number.
func purgeBefore(ctx context.Context, stream jetstream.Stream, sequence uint64) error {
	if sequence <= 1 {
		return nil // NATS would take 0 to mean all of them.
	}
	return stream.Purge(ctx, jetstream.WithPurgeSequence(sequence))
}
