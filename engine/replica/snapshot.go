package replica

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// A snapshot is a blob of the whole database and then its bookmark. It exists once the object store
// has an empty object whose name is its encoding, which is put last.
type snapshot struct {
	Anchor       anchor
	Blob         blob
	BookmarkSize uint32
}

const snapshotPrefix = "snapshot."

func (s snapshot) name() string {
	return snapshotPrefix + base64.RawURLEncoding.EncodeToString(appendFixed([]byte{format}, &s))
}

// snapshotsIn returns those among some objects, newest first.
func snapshotsIn(objects []*jetstream.ObjectInfo) (all []snapshot) {
	for _, object := range objects {
		var s snapshot
		encoded, named := strings.CutPrefix(object.Name, snapshotPrefix)
		data, err := base64.RawURLEncoding.DecodeString(encoded)
		if named && err == nil && len(data) == 1+binary.Size(s) && data[0] == format {
			_, _ = binary.Decode(data[1:], binary.BigEndian, &s) // it has the size
			all = append(all, s)
		}
	}
	slices.SortFunc(all, func(a, b snapshot) int {
		return cmp.Or(cmp.Compare(b.Anchor.Origin, a.Anchor.Origin), cmp.Compare(b.Anchor.Position, a.Anchor.Position))
	})
	return all
}

func (r *Replica) listObjects(ctx context.Context) (all []*jetstream.ObjectInfo, err error) {
	err = r.withObjects(ctx, func(ctx context.Context, objects jetstream.ObjectStore) (err error) {
		if all, err = objects.List(ctx); errors.Is(err, jetstream.ErrNoObjectsFound) {
			err = nil
		}
		return cmp.Or(err, ctx.Err()) // a list that is cut short has no error of its own
	})
	if err != nil {
		return nil, fmt.Errorf("list the object store: %w", err)
	}
	return all, nil
}

// putSnapshot stores the database as it is now.
func (r *Replica) putSnapshot(ctx context.Context) (s snapshot, err error) {
	var data bytes.Buffer
	encoded, err := r.follower.Snapshot(&data)
	if err != nil {
		return s, err
	}
	mark, err := decodeBookmark(encoded)
	if err != nil {
		return s, err
	}
	s = snapshot{Anchor: mark.anchor, BookmarkSize: uint32(len(encoded))}
	if s.Blob, err = r.putBlob(ctx, append(data.Bytes(), encoded...)); err != nil {
		return s, err
	}
	return s, r.withObjects(ctx, func(ctx context.Context, objects jetstream.ObjectStore) error {
		_, err := objects.PutBytes(ctx, s.name(), nil)
		return err
	})
}

// restoreBecause makes up for something missing with a snapshot, if there is one.
func (r *Replica) restoreBecause(missing error) error {
	r.update(func() { r.following = false })
	if r.own {
		return errOccupied
	}
	stream, err := r.stream(r.life)
	if err != nil {
		return err
	}
	if restored, err := r.restoreNewest(stream); restored || err != nil {
		return err
	}
	return fmt.Errorf("%w: %s, and no snapshot of this history covers that", ErrDiverged, missing.Error())
}

// restoreNewest jumps to the newest snapshot that is ahead of this server and that the stream continues.
func (r *Replica) restoreNewest(stream jetstream.Stream) (restored bool, err error) {
	objects, err := r.listObjects(r.life)
	if err != nil {
		return false, err
	}
	if _, err := stream.Info(r.life); err != nil { // so that it is no older than any snapshot
		return false, err
	}
	for _, s := range snapshotsIn(objects) {
		if s.Anchor.Position <= r.mark.Position || r.mark.Origin != 0 && s.Anchor.Origin != r.mark.Origin {
			continue
		}
		if err = r.continues(r.life, stream, s.Anchor); err == nil {
			err = r.restore(s)
		}
		if !errors.Is(err, ErrDiverged) && !errors.Is(err, errMissing) {
			return err == nil, err
		}
	}
	return false, nil
}

func (r *Replica) restore(s snapshot) error {
	data, err := r.getBlob(s.Blob)
	if err != nil {
		return err
	}
	defer r.beginInstalling()()
	size := max(0, len(data)-int(s.BookmarkSize))
	mark, err := decodeBookmark(data[size:])
	if err == nil {
		err = r.follower.Restore(data[:size], data[size:])
	}
	if err != nil {
		return halt{fmt.Errorf("restore the snapshot at message %d: %w", s.Anchor.Position, err)}
	}
	r.update(func() {
		r.giveUpFlights(errors.New("this server fell behind, and went on from a snapshot"))
		r.advance(mark)
	})
	r.config.Logger.Info("restored a snapshot", "position", mark.Position, "bytes", len(data))
	return nil
}

// takeSnapshots takes each that falls to this server.
func (r *Replica) takeSnapshots() {
	for wait := time.Duration(0); pause(r.life, wait); {
		select {
		case <-r.snapshotDue:
		case <-r.life.Done():
			return
		}
		// Keeping the messages since the one before spares a server that is a little behind a restore.
		if err := r.trim(r.life, 2); err == nil {
			wait = 0
		} else if r.life.Err() == nil {
			wait = min(max(2*wait, time.Second), 5*time.Minute)
			r.config.Logger.Error("snapshot failed", "error", err, "retry_in", wait)
			r.snapshotDue.raise()
		}
	}
}
