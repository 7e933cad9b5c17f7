package store

import (
	"os"
	"time"

	"github.com/shortlist/shortlist/engine/internal/ledger"
	"github.com/shortlist/shortlist/engine/internal/state"
)

// Failures sums up the errors that no caller was waiting for.
type Failures struct {
	Count int
	Last  error
	At    time.Time
}

func (f *Failures) record(err error) { *f = Failures{Count: f.Count + 1, Last: err, At: time.Now()} }

// Report records the failure of background work.
func (db *DB) Report(err error) {
	db.mu.Lock()
	defer db.mu.Unlock()
	db.failures.record(err)
}

// A Status is one collection at one moment.
type Status struct {
	Name                      string
	Version                   *state.Version
	Usable                    bool
	SnapshotBytes, LogBytes   int64
	LastCheckpoint            time.Time
	Rebuilding, Checkpointing bool
	Compacting                bool
}

// Status returns the state of every collection, in order of name, and of background work.
func (db *DB) Status() ([]Status, Failures) {
	db.mu.Lock()
	defer db.mu.Unlock()
	var all []Status
	for _, name := range db.names() {
		c := db.collections[name]
		view := c.Current()
		s := Status{
			Name: name, Version: view.Version, Usable: view.Err == nil, LastCheckpoint: c.lastCheckpoint,
			Checkpointing: c.checkpointing, Compacting: c.compaction != nil,
		}
		s.Rebuilding = db.shared != nil && ledger.Rebuilding(db.shared.place.jobs, name)
		for r := range c.rebuilds {
			s.Rebuilding = s.Rebuilding || r != c.compaction
		}
		if !s.Usable {
			s.Version = c.published
		}
		s.SnapshotBytes, s.LogBytes = c.mark.Bytes()
		all = append(all, s)
	}
	return all, db.failures
}

// FileBytes returns the length of the file, or 0 if there is none.
func (db *DB) FileBytes() int64 {
	if info, err := os.Stat(db.path); err == nil {
		return info.Size()
	}
	return 0
}
