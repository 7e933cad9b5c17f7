package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/shortlist/shortlist/engine/internal/store"
)

// A Log puts the writes of several databases in one order. Package replica has one on NATS
// JetStream; applications use that, and need nothing in this file.
type Log interface {
	// Commit adds an entry to the log at most once, and waits until this database's [Follower] has
	// applied it. It returns what [Follower.Apply] said of it. Calls may overlap.
	Commit(ctx context.Context, entry []byte) (accepted bool, err error)
	// Close is called by [DB.Close]. It stops feeding the Follower.
	Close() error
}

// A LogEntry is what some database gave to [Log.Commit], and when the log took it. Every follower must
// be given the same time.
type LogEntry struct {
	Time time.Time
	Data []byte
}

// A Follower is the side of a database that its [Log] feeds. It keeps the log's bookmark, a few bytes
// that say how far it has come, and saves it in one commit with the content that it stands for.
type Follower struct {
	replica *store.Replica
}

// OpenFollower is [Open] for a database whose writes go through a log. With an empty path it keeps no file.
func OpenFollower(path string, log Log) (*DB, *Follower, error) {
	if log == nil {
		return nil, nil, errors.New("open: the log is nil")
	}
	s, replica, err := store.OpenReplica(path, log)
	if err != nil {
		return nil, nil, fmt.Errorf("open %s: %w", path, err)
	}
	return &DB{store: s}, &Follower{replica: replica}, nil
}

// Bookmark returns the last one given to Apply or Restore, or nil. After a crash it may be an earlier
// one, and the content is then that of the earlier one too.
func (f *Follower) Bookmark() []byte { return f.replica.Bookmark() }

// Apply applies the log's next entries, all or none, and reports which were accepted. Every follower
// accepts the same ones. It refuses a database that has content and no bookmark: share that by Snapshot.
func (f *Follower) Apply(entries []LogEntry, bookmark []byte) (accepted []bool, err error) {
	inner := make([]store.Entry, len(entries))
	for i, entry := range entries {
		inner[i] = store.Entry(entry)
	}
	return f.replica.Apply(inner, bookmark)
}

// Prepare may be given an entry before Apply is, from another goroutine. It changes nothing that can be
// seen, but does the slow part of a rebuild's work, so that Apply holds up other entries only briefly.
// It reports whether the entry had any such work.
func (f *Follower) Prepare(entry []byte) bool { return f.replica.Prepare(entry) }

// Snapshot writes all that another follower needs to go on from the bookmark that it returns.
func (f *Follower) Snapshot(w io.Writer) (bookmark []byte, err error) { return f.replica.Snapshot(w) }

// Restore replaces the whole database with a snapshot.
func (f *Follower) Restore(snapshot, bookmark []byte) error {
	return f.replica.Restore(snapshot, bookmark)
}
