package replica

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// A blob is bytes in the object store. It is cut into parts, so that one time limit suits any size and
// no more than a part is ever waiting in a server's buffers.
type blob struct {
	ID     uint64
	Size   uint64
	Stored int64 // by the clock of NATS, in nanoseconds since 1970
}

const partBytes = 4 << 20

func (b blob) name() string { return fmt.Sprintf("%016x", b.ID) }

func (b blob) part(n int) string { return fmt.Sprintf("blob.%s.%d", b.name(), n) }

// putBlob stores bytes, and reads each part back: the object store does not confirm that the chunks
// arrived whole and in order, and every server would stop at a message whose blob is bad.
func (r *Replica) putBlob(ctx context.Context, data []byte) (blob, error) {
	b := blob{ID: rand.Uint64(), Size: uint64(len(data))}
	for n := 0; len(data) > 0; n++ {
		part := data[:min(len(data), partBytes)]
		err := r.withObjects(ctx, func(ctx context.Context, objects jetstream.ObjectStore) error {
			meta := jetstream.ObjectMeta{Name: b.part(n), Opts: &jetstream.ObjectMetaOptions{ChunkSize: uint32(min(128<<10, r.messageRoom()))}}
			_, err := objects.Put(ctx, meta, bytes.NewReader(part))
			return err
		})
		// A bad read is mostly from a copy that is behind. Putting again would remove the chunks under its next reader.
		if err == nil {
			err = r.withObjects(ctx, func(ctx context.Context, objects jetstream.ObjectStore) error {
				info, err := readObject(ctx, objects, b.part(n), new(bytes.Buffer))
				if err == nil && n == 0 {
					b.Stored = info.ModTime.UnixNano()
				}
				return err
			})
		}
		if err != nil {
			return b, fmt.Errorf("store %d bytes in the object store: %w", b.Size, err)
		}
		data = data[len(part):]
	}
	return b, nil
}

// getBlob returns errMissing if the blob is gone.
func (r *Replica) getBlob(b blob) ([]byte, error) {
	var data bytes.Buffer
	data.Grow(int(min(b.Size, 1<<30)) + bytes.MinRead)
	for n := 0; uint64(data.Len()) < b.Size; n++ {
		before, missing := data.Len(), false
		err := r.withObjects(r.life, func(ctx context.Context, objects jetstream.ObjectStore) error {
			data.Truncate(before)
			_, err := readObject(ctx, objects, b.part(n), &data)
			if missing = errors.Is(err, jetstream.ErrObjectNotFound); missing {
				return nil
			}
			return err
		})
		if missing {
			return nil, fmt.Errorf("the object %s is %w", b.part(n), errMissing)
		} else if err != nil {
			return nil, fmt.Errorf("read %s from the object store: %w", b.part(n), err)
		}
		r.update(func() { r.progress, r.blobProgress = time.Now(), time.Now() })
	}
	return data.Bytes(), nil
}

// readObject fails unless the bytes have the digest that they were put with. Any copy of the store may
// answer, even one that is a moment behind, so an object is not found only if it stays so.
func readObject(ctx context.Context, objects jetstream.ObjectStore, name string, into *bytes.Buffer) (*jetstream.ObjectInfo, error) {
	object, err := objects.Get(ctx, name)
	for wait := 2 * time.Millisecond; errors.Is(err, jetstream.ErrObjectNotFound) && wait < time.Second/2 && pause(ctx, wait); wait *= 2 {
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

// withObjects runs use on the object store until it succeeds or the Timeout has passed.
func (r *Replica) withObjects(ctx context.Context, use func(context.Context, jetstream.ObjectStore) error) error {
	ctx, cancel := r.bind(ctx, r.config.Timeout)
	defer cancel()
	// A request that meets an election is never answered, so the first tries are short.
	for wait, limit := retryPause/8, r.requestLimit(); ; wait = min(2*wait, retryPause) {
		try, stop := context.WithTimeout(ctx, limit)
		objects, err := r.objectStore(try)
		if err == nil {
			err = use(try, objects)
		}
		if try.Err() != nil {
			limit *= 2
		}
		if stop(); err == nil || !pause(ctx, wait) {
			return err
		}
	}
}
