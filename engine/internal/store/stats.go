package store

import (
	"time"

	"github.com/shortlist/shortlist/engine/internal/state"
)

// Failures sums up the errors that no caller was waiting for.
type Failures struct {
	Count int
	Last  error
	At    time.Time
}

func (f *Failures) record(err error) {
	f.Count++
	f.Last = err
	f.At = time.Now()
}

// Report records the failure of background work.
func (db *DB) Report(err error) {
	db.mu.Lock()
	defer db.mu.Unlock()
	db.failures.record(err)
}

// A Status is one collection at one moment.
type Status struct {
	Name string
	// Version is what readers see if Usable is set, and otherwise what is stored.
	Version *state.Version
	Usable  bool

	SnapshotBytes, LogBytes int64
	LastCheckpoint          time.Time

	Rebuilding, Checkpointing, Compacting bool

	Mirrors []Mirror
}

// Status returns the state of every collection, in order of name, and of background work.
func (db *DB) Status() ([]Status, Failures) {
	db.mu.Lock()
	defer db.mu.Unlock()
	var all []Status
	for _, name := range db.names() {
		all = append(all, db.collections[name].status())
	}
	return all, db.failures
}

// status describes the collection. The caller holds db.mu.
func (c *Collection) status() Status {
	view := c.Current()
	s := Status{
		Name:           c.name,
		Version:        view.Version,
		Usable:         view.Err == nil,
		LastCheckpoint: c.checkpointer.last,
		Rebuilding:     c.db.backend.rebuilding(c),
		Checkpointing:  c.checkpointer.running,
		Compacting:     c.compactor.running != nil,
		Mirrors:        c.sortedMirrors(),
	}
	if !s.Usable {
		s.Version = c.published
	}
	s.SnapshotBytes, s.LogBytes = c.checkpointer.mark.Bytes()
	return s
}

// FileBytes returns the length of the file, or 0 if there is none.
func (db *DB) FileBytes() int64 { return db.storage.size() }
