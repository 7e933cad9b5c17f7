package replica

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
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
	// maxPreallocation bounds the memory that is allocated on the word of a blob's Size.
	maxPreallocation = 1 << 30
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

// getBlob returns the bytes of a blob, or errMissing if it is gone.
func (r *Replica) getBlob(b blob) ([]byte, error) {
	var data bytes.Buffer
	data.Grow(int(min(b.Size, maxPreallocation)))
	for n := 0; uint64(data.Len()) < b.Size; n++ {
		partStart := data.Len()
		err := r.withObjects(r.lifetime, func(ctx context.Context, objects objectStore) error {
			data.Truncate(partStart) // drops what a failed try has read
			_, err := objects.read(ctx, b.part(n), &data)
			return err
		})
		if errors.Is(err, errMissing) {
			return nil, fmt.Errorf("the object %s is %w", b.part(n), errMissing)
		}
		if err != nil {
			return nil, fmt.Errorf("read %s from the object store: %w", b.part(n), err)
		}
		r.update(r.noteBlobProgress)
	}
	return data.Bytes(), nil
}
