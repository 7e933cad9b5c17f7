package replica

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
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

// restoreNewest jumps to the newest snapshot that is ahead of this server, that the stream continues
// and that can be read. A new server does without if the stream is whole.
func (r *Replica) restoreNewest(stream jetstream.Stream) (restored bool, failure error) {
	r.update(func() { r.restoring = true })
	defer r.update(func() { r.restoring = false })
	objects, err := r.listObjects(r.life)
	if err != nil {
		return false, err
	}
	ctx, cancel := r.bind(r.life, r.requestLimit())
	defer cancel()
	info, err := stream.Info(ctx) // so that it is no older than any snapshot
	if err != nil {
		return false, err
	}
	for _, s := range snapshotsIn(objects) {
		if s.Anchor.Position < r.mark.Position || s.Anchor == r.mark.anchor || r.mark.Origin != 0 && s.Anchor.Origin != r.mark.Origin {
			continue
		}
		if err = r.continues(r.life, stream, s.Anchor); errors.Is(err, ErrDiverged) || errors.Is(err, errMissing) {
			continue
		} else if err != nil {
			return false, err
		}
		if err = r.restore(s); err == nil || errors.Is(err, ErrDiverged) {
			return err == nil, err
		} else if !errors.Is(err, errMissing) {
			failure = cmp.Or(failure, err)
			r.update(func() { r.followErr = failure })
		}
	}
	if failure != nil && r.mark.Position == 0 && info.State.FirstSeq <= 1 {
		r.config.Logger.Warn("starting from the stream, since no snapshot can be read", "error", failure)
		r.update(func() { r.progress = time.Now() })
		return false, nil
	}
	return false, failure
}

var errOtherHistory = fmt.Errorf("%w: its snapshot lacks a message that this server applied; it was rolled back", ErrDiverged)

func (r *Replica) restore(s snapshot) error {
	if s == r.refused || s.Anchor.Position == r.mark.Position {
		return errOtherHistory
	}
	data, err := r.getBlob(s.Blob)
	if err != nil {
		return err
	}
	defer r.beginInstalling()()
	size := max(0, len(data)-int(s.BookmarkSize))
	mark, err := decodeBookmark(data[size:])
	if err == nil && !r.mark.leadsTo(&mark) {
		r.refused = s
		return errOtherHistory
	} else if err == nil {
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

// A due is a snapshot that is to be taken, at a position or later.
type due struct {
	position uint64
	ours     bool // it falls to this server
}

// takeSnapshots takes each that falls to this server, and any that another has failed to.
func (r *Replica) takeSnapshots() {
	var backOff time.Duration
	var overdue <-chan time.Time
	for {
		late := false
		select {
		case <-r.snapshotDue:
		case <-overdue:
			overdue, late = nil, true
		case <-r.life.Done():
			return
		}
		r.mu.Lock()
		d := r.due
		r.due.ours = false
		r.mu.Unlock()
		if !d.ours && !late {
			if overdue == nil {
				overdue = time.After(3*r.config.Timeout + rand.N(3*r.config.Timeout))
			}
			continue
		}
		if err := r.takeSnapshot(d); err == nil {
			backOff = 0
		} else if r.life.Err() == nil {
			backOff = min(max(2*backOff, time.Second), 5*time.Minute)
			r.config.Logger.Error("snapshot failed", "error", err, "retry_in", backOff)
			overdue = time.After(backOff)
		}
	}
}

func (r *Replica) takeSnapshot(d due) error {
	if !d.ours {
		objects, err := r.listObjects(r.life)
		origin := r.anchor().Origin
		if err != nil || slices.ContainsFunc(snapshotsIn(objects), func(s snapshot) bool { return s.Anchor.Origin == origin && s.Anchor.Position >= d.position }) {
			return err
		}
	}
	// Keeping the messages since the one before spares a server that is a little behind a restore.
	return r.trim(r.life, 2)
}
