package replica

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// A blob refers to bytes in the object store. They are stored in parts, each an object, so that one
// timeout suits a blob of any size and no more than a part is ever waiting in a server's buffers.
//
// The fields are stored in messages and in the names of snapshots in this order, which must never change.
type blob struct {
	ID     uint64
	Size   uint64
	Stored int64 // when the first part was stored, by the clock of NATS, in nanoseconds since 1970
}

// blobPrefix starts the name of each part. It is stored in NATS, and must never change.
const blobPrefix = "blob."

const (
	partBytes = 4 << 20
	// maxChunkBytes is the most bytes in each of the messages that the object store cuts a part into.
	maxChunkBytes = 128 << 10
	// maxPreallocation bounds the memory that is allocated on the word of a blob's Size.
	maxPreallocation = 1 << 30

	// A read of an object that is not found is retried after a wait that doubles between these.
	firstNotFoundWait = 2 * time.Millisecond
	maxNotFoundWait   = 500 * time.Millisecond
)

func (b blob) name() string { return fmt.Sprintf("%016x", b.ID) }

// part returns the name of the object that holds part n.
func (b blob) part(n int) string { return fmt.Sprintf("%s%s.%d", blobPrefix, b.name(), n) }

// blobOfPart returns the name of the blob that an object is a part of, if it is one.
func blobOfPart(object string) (name string, ok bool) {
	rest, ok := strings.CutPrefix(object, blobPrefix)
	if !ok || strings.Count(rest, ".") != 1 {
		return "", false
	}
	name, _, _ = strings.Cut(rest, ".")
	return name, true
}

// putBlob stores bytes as a new blob.
func (r *Replica) putBlob(ctx context.Context, data []byte) (blob, error) {
	b := blob{ID: rand.Uint64(), Size: uint64(len(data))}
	for n := 0; len(data) > 0; n++ {
		part := data[:min(len(data), partBytes)]
		stored, err := r.putPart(ctx, b.part(n), part)
		if err != nil {
			return b, fmt.Errorf("store %d bytes in the object store: %w", b.Size, err)
		}
		if n == 0 {
			b.Stored = stored.UnixNano()
		}
		data = data[len(part):]
	}
	return b, nil
}

// putPart stores one object, and reads it back. The object store does not confirm that the chunks
// arrived whole and in order, and every server would stop at a message whose blob is bad.
func (r *Replica) putPart(ctx context.Context, name string, part []byte) (stored time.Time, err error) {
	err = r.withObjects(ctx, func(ctx context.Context, objects jetstream.ObjectStore) error {
		options := &jetstream.ObjectMetaOptions{ChunkSize: uint32(min(maxChunkBytes, r.maxEntryBytes()))}
		_, err := objects.Put(ctx, jetstream.ObjectMeta{Name: name, Opts: options}, bytes.NewReader(part))
		return err
	})
	if err != nil {
		return stored, err
	}
	// A bad read mostly comes from a NATS server that is behind, so only the read is retried. Putting
	// the object again would remove its chunks while the next reader is fetching them.
	err = r.withObjects(ctx, func(ctx context.Context, objects jetstream.ObjectStore) error {
		info, err := readObject(ctx, objects, name, new(bytes.Buffer))
		if err != nil {
			return err
		}
		stored = info.ModTime
		return nil
	})
	return stored, err
}

// getBlob returns the bytes of a blob, or errMissing if it is gone.
func (r *Replica) getBlob(b blob) ([]byte, error) {
	var data bytes.Buffer
	data.Grow(int(min(b.Size, maxPreallocation)) + bytes.MinRead)
	for n := 0; uint64(data.Len()) < b.Size; n++ {
		partStart := data.Len()
		missing := false
		err := r.withObjects(r.lifetime, func(ctx context.Context, objects jetstream.ObjectStore) error {
			data.Truncate(partStart) // drops what a failed try has read
			_, err := readObject(ctx, objects, b.part(n), &data)
			missing = errors.Is(err, jetstream.ErrObjectNotFound)
			if missing {
				return nil // readObject has retried enough
			}
			return err
		})
		if missing {
			return nil, fmt.Errorf("the object %s is %w", b.part(n), errMissing)
		}
		if err != nil {
			return nil, fmt.Errorf("read %s from the object store: %w", b.part(n), err)
		}
		r.update(r.noteBlobProgress)
	}
	return data.Bytes(), nil
}

// readObject appends an object to a buffer, and fails unless the bytes match the object's digest.
// Any NATS server may answer, even one that is a moment behind, so "not found" is retried for a while.
func readObject(ctx context.Context, objects jetstream.ObjectStore, name string, into *bytes.Buffer) (*jetstream.ObjectInfo, error) {
	object, err := objects.Get(ctx, name)
	for wait := firstNotFoundWait; wait < maxNotFoundWait && errors.Is(err, jetstream.ErrObjectNotFound); wait *= 2 {
		sleep(ctx, wait)
		if ctx.Err() != nil {
			break
		}
		object, err = objects.Get(ctx, name)
	}
	if err != nil {
		return nil, err
	}
	defer func() { _ = object.Close() }()
	if _, err := into.ReadFrom(object); err != nil {
		return nil, err
	}
	return object.Info()
}

// withObjects calls use with the object store, and retries until it succeeds or the Timeout has passed.
func (r *Replica) withObjects(ctx context.Context, use func(context.Context, jetstream.ObjectStore) error) error {
	ctx, cancel := r.withTimeout(ctx, r.config.Timeout)
	defer cancel()
	// A request that is sent during an election is never answered, so the first tries are short.
	timeout := r.requestTimeout()
	wait := retryPause / 8
	for {
		try, stop := context.WithTimeout(ctx, timeout)
		objects, err := r.objectStore(try)
		if err == nil {
			err = use(try, objects)
		}
		if try.Err() != nil {
			timeout *= 2
		}
		stop()
		if err == nil {
			return nil
		}
		sleep(ctx, wait)
		if ctx.Err() != nil {
			return err
		}
		wait = min(2*wait, retryPause)
	}
}
