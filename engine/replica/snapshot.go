package replica

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

// A snapshot refers to a blob that holds the whole database and then its bookmark. The snapshot exists
// once the object store has an empty object whose name encodes it. That object is put last, so a
// snapshot that can be listed is complete.
//
// The fields are stored in that name in this order, which must never change.
type snapshot struct {
	Point        streamPoint // of the last message that it includes
	Blob         blob
	BookmarkSize uint32
}

// snapshotPrefix starts the name of a snapshot. It is stored in NATS, and must never change.
const snapshotPrefix = "snapshot."

const (
	// keptSnapshots is how many snapshots automatic trimming keeps. With the messages since the previous
	// one still in the stream, a server that is a little behind need not restore.
	keptSnapshots = 2

	// A snapshot that fails is retried after a wait that doubles between these.
	minSnapshotBackOff = time.Second
	maxSnapshotBackOff = 5 * time.Minute
)

func (s snapshot) name() string {
	return snapshotPrefix + base64.RawURLEncoding.EncodeToString(appendFixed([]byte{format}, &s))
}

// parseSnapshotName is the inverse of snapshot.name.
func parseSnapshotName(name string) (s snapshot, ok bool) {
	encoded, ok := strings.CutPrefix(name, snapshotPrefix)
	if !ok {
		return s, false
	}
	data, err := base64.RawURLEncoding.DecodeString(encoded)
	if err != nil || len(data) != 1+binary.Size(s) || data[0] != format {
		return s, false
	}
	_, _ = binary.Decode(data[1:], binary.BigEndian, &s) // the size was checked above
	return s, true
}

// snapshotsIn returns the snapshots among the names of some objects, newest first. Every server puts them
// in the same order, so servers that trim at once agree on which to keep.
func snapshotsIn(objects []string) (all []snapshot) {
	for _, name := range objects {
		if s, ok := parseSnapshotName(name); ok {
			all = append(all, s)
		}
	}
	slices.SortFunc(all, func(a, b snapshot) int {
		return cmp.Or(
			cmp.Compare(b.Point.Origin, a.Point.Origin),
			cmp.Compare(b.Point.Position, a.Point.Position),
			cmp.Compare(b.Blob.Stored, a.Blob.Stored),
			cmp.Compare(b.Blob.ID, a.Blob.ID),
		)
	})
	return all
}

// putSnapshot stores the database as it is now.
func (r *Replica) putSnapshot(ctx context.Context) (s snapshot, err error) {
	var data bytes.Buffer
	encoded, err := r.follower.Snapshot(&data)
	if err != nil {
		return s, err
	}
	included, err := decodeBookmark(encoded)
	if err != nil {
		return s, err
	}
	uploaded, err := r.putBlob(ctx, append(data.Bytes(), encoded...))
	if err != nil {
		return s, err
	}
	// If this fails, the blob is not abandoned. The name may have arrived, and another server may rely on it.
	s = snapshot{Point: included.streamPoint, Blob: uploaded.blob, BookmarkSize: uint32(len(encoded))}
	return s, r.putMetadata(ctx, newObject(s.name(), nil))
}

// snapshotEvery returns how many bytes of writes pass between snapshots. The stream holds up to twice that
// and more while a snapshot is taken, so a limit on its size shortens the interval.
func (r *Replica) snapshotEvery() uint64 {
	every := r.config.SnapshotEvery
	if limit := r.limits.Load().streamBytes; limit > 0 {
		every = min(every, limit/4)
	}
	return uint64(every)
}

// A snapshotRequest says that a snapshot is due, at a position or later.
type snapshotRequest struct {
	position uint64
	ours     bool // whether this server is the one to take it
}

// merge replaces the request with a later one. A snapshot that this server still owes stays its own.
func (q *snapshotRequest) merge(later snapshotRequest) {
	q.position = later.position
	q.ours = q.ours || later.ours
}

// takeSnapshots runs until the replica is closed. It takes each snapshot that is this server's to take,
// and any that another server has failed to take in time.
func (r *Replica) takeSnapshots() {
	var backOff time.Duration
	var overdue <-chan time.Time
	for {
		late := false
		select {
		case <-r.snapshotDue:
		case <-overdue:
			overdue = nil
			late = true
		case <-r.lifetime.Done():
			return
		}
		r.mu.Lock()
		request := r.nextSnapshot
		r.nextSnapshot.ours = false
		r.mu.Unlock()
		if !request.ours && !late {
			if overdue == nil {
				// The random part keeps the other servers from all stepping in at once.
				grace := 3 * r.config.Timeout
				overdue = time.After(grace + rand.N(grace))
			}
			continue
		}
		err := r.takeSnapshot(request)
		if err == nil {
			backOff = 0
		} else if r.lifetime.Err() == nil {
			backOff = min(max(2*backOff, minSnapshotBackOff), maxSnapshotBackOff)
			r.config.Logger.Error("snapshot failed", "error", err, "retry_in", backOff)
			overdue = time.After(backOff)
		}
	}
}

// takeSnapshot stores a snapshot and trims the stream, unless the request was another server's and
// has been met.
func (r *Replica) takeSnapshot(request snapshotRequest) error {
	if !request.ours {
		objects, err := r.objectNames(r.lifetime)
		if err != nil {
			return err
		}
		origin := r.appliedPoint().Origin
		for _, s := range snapshotsIn(objects) {
			if s.Point.Origin == origin && s.Point.Position >= request.position {
				return nil
			}
		}
	}
	return r.trim(r.lifetime, keptSnapshots)
}
