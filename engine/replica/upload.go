package replica

import (
	"bytes"
	"context"
	cryptorand "crypto/rand"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// An upload is a blob that this server has stored, and that nothing refers to yet.
type upload struct {
	blob
	subjects []string // of everything in it, for abandon
}

// putBlob stores bytes as a new blob. If that fails, what it has stored is removed in the background.
func (r *Replica) putBlob(ctx context.Context, data []byte) (upload, error) {
	u := upload{blob: blob{ID: rand.Uint64(), Size: uint64(len(data))}}
	for n, part := range slices.Collect(slices.Chunk(data, partBytes)) {
		stored, err := r.putPart(ctx, &u, u.part(n), part)
		if err != nil {
			r.abandon(u.subjects...)
			return upload{}, fmt.Errorf("store %d bytes in the object store: %w", u.Size, err)
		}
		if n == 0 {
			u.Stored = stored.UnixNano()
		}
	}
	return u, nil
}

// putPart stores one object, and reads it back, since every server would stop at a message whose blob is bad.
func (r *Replica) putPart(ctx context.Context, u *upload, name string, part []byte) (stored time.Time, err error) {
	info := newObject(name, part)
	err = r.withObjects(ctx, func(ctx context.Context, objects objectStore) (err error) {
		// A chunk that was not acknowledged may have arrived, so each try starts over under a new id.
		info.NUID = cryptorand.Text()
		info.Chunks, err = objects.putChunks(ctx, info.NUID, part)
		if err != nil {
			r.abandon(r.chunkSubject(info.NUID))
		}
		return err
	})
	if err != nil {
		return stored, err
	}
	u.subjects = append(u.subjects, r.metadataSubject(name), r.chunkSubject(info.NUID))
	if err := r.putMetadata(ctx, info); err != nil {
		return stored, err
	}
	err = r.withObjects(ctx, func(ctx context.Context, objects objectStore) (err error) {
		stored, err = objects.read(ctx, name, bytes.NewBuffer(make([]byte, 0, len(part))))
		return err
	})
	return stored, err
}

// newObject returns the metadata of an object that has no chunks yet.
func newObject(name string, data []byte) *jetstream.ObjectInfo {
	return &jetstream.ObjectInfo{
		ObjectMeta: jetstream.ObjectMeta{Name: name},
		NUID:       cryptorand.Text(),
		Size:       uint64(len(data)),
		Digest:     digest(data),
	}
}

func (r *Replica) putMetadata(ctx context.Context, info *jetstream.ObjectInfo) error {
	return r.withObjects(ctx, func(ctx context.Context, objects objectStore) error {
		return objects.putMetadata(ctx, info)
	})
}

// abandon has some subjects of the object store purged in the background. Nothing may ever refer to them.
// If this server stops first, a later trim removes them by their age.
func (r *Replica) abandon(subjects ...string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.abandoned = append(r.abandoned, subjects...)
	r.purgeDue.raise()
}

// cleanUpUploads purges what is abandoned, until the replica is closed.
func (r *Replica) cleanUpUploads() {
	for {
		select {
		case <-r.purgeDue:
		case <-r.lifetime.Done():
			return
		}
		if r.purgeAbandoned(r.lifetime) != nil {
			sleep(r.lifetime, maxFollowWait)
			r.purgeDue.raise()
		}
	}
}

func (r *Replica) purgeAbandoned(ctx context.Context) error {
	r.mu.Lock()
	subjects := slices.Clone(r.abandoned)
	r.mu.Unlock()
	for _, subject := range subjects {
		err := r.withObjects(ctx, func(ctx context.Context, objects objectStore) error { return objects.purge(ctx, subject) })
		if err != nil {
			return fmt.Errorf("remove a failed upload: %w", err)
		}
		r.mu.Lock()
		r.abandoned = slices.DeleteFunc(r.abandoned, func(other string) bool { return other == subject })
		r.mu.Unlock()
	}
	return nil
}
