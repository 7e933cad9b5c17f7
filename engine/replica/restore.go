package replica

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// Only the follow goroutine calls the functions in this file.

// restoreMissing restores a snapshot, to get past a message or blob that is gone. missing is the error
// that says which. If no snapshot helps, the result is ErrDiverged.
func (r *Replica) restoreMissing(missing error) error {
	if r.unshared {
		return errOccupied
	}
	stream, err := r.stream(r.lifetime)
	if err != nil {
		return err
	}
	restored, err := r.restoreNewest(stream)
	if restored || err != nil {
		return err
	}
	return fmt.Errorf("%w: %s, and no snapshot of this history covers that", ErrDiverged, missing.Error())
}

// restoreNewest restores the newest snapshot that is ahead of this server, that the stream continues
// and that can be read. If none can be read, that is no error for a new server while the stream still
// has every message.
func (r *Replica) restoreNewest(stream jetstream.Stream) (restored bool, err error) {
	r.update(func() { r.restoring = true })
	defer r.update(func() { r.restoring = false })
	objects, err := r.objectNames(r.lifetime)
	if err != nil {
		return false, err
	}
	// Refresh the stream's state after listing, so that it is no older than any of the snapshots.
	ctx, cancel := r.withTimeout(r.lifetime, r.requestTimeout())
	defer cancel()
	info, err := r.currentInfo(ctx, stream)
	if err != nil {
		return false, err
	}

	var firstFailure error
	for _, s := range snapshotsIn(objects) {
		notAhead := s.Point.Position < r.applied.Position || s.Point == r.applied.streamPoint
		otherStream := r.applied.Origin != 0 && s.Point.Origin != r.applied.Origin
		if notAhead || otherStream {
			continue
		}
		err := r.checkContinuity(r.lifetime, stream, s.Point)
		if errors.Is(err, ErrDiverged) || errors.Is(err, errMissing) {
			continue
		}
		if err != nil {
			return false, err
		}
		err = r.restore(s)
		switch {
		case err == nil:
			return true, nil
		case errors.Is(err, ErrDiverged):
			return false, err
		case !errors.Is(err, errMissing):
			firstFailure = cmp.Or(firstFailure, err)
			r.update(func() { r.followErr = firstFailure })
		}
	}
	canReplayAll := r.applied.Position == 0 && info.State.FirstSeq <= 1
	if firstFailure != nil && canReplayAll {
		r.config.Logger.Warn("starting from the stream, since no snapshot can be read", "error", firstFailure)
		r.update(func() { r.progress = time.Now() })
		return false, nil
	}
	return false, firstFailure
}

var errOtherHistory = fmt.Errorf("%w: its snapshot lacks a message that this server applied; it was rolled back", ErrDiverged)

// restore replaces the database with a snapshot, if that is of the same history. The snapshot must not
// be at the point that this server has reached, so one at the same position is of another history.
func (r *Replica) restore(s snapshot) error {
	if s == r.refused || s.Point.Position == r.applied.Position {
		return errOtherHistory
	}
	data, err := r.getBlob(s.Blob)
	if err != nil {
		return err
	}
	r.beginInstalling()
	defer r.endInstalling()

	failed := func(err error) error {
		return permanentError{fmt.Errorf("restore the snapshot at message %d: %w", s.Point.Position, err)}
	}
	databaseSize := max(0, len(data)-int(s.BookmarkSize))
	included, err := decodeBookmark(data[databaseSize:])
	if err != nil {
		return failed(err)
	}
	if !r.applied.sameHistory(&included) {
		r.refused = s
		return errOtherHistory
	}
	if err := r.follower.Restore(data[:databaseSize], data[databaseSize:]); err != nil {
		return failed(err)
	}
	r.update(func() {
		r.failInFlight(errors.New("this server fell behind, and went on from a snapshot"))
		r.noteApplied(included)
	})
	r.config.Logger.Info("restored a snapshot", "position", included.Position, "bytes", len(data))
	return nil
}
