package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/shortlist/shortlist/engine/internal/codec"
	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/ledger"
	"github.com/shortlist/shortlist/engine/internal/state"
)

// A Log puts entries in one order for several databases. Package engine documents it.
type Log interface {
	Commit(ctx context.Context, entry []byte) (accepted bool, err error)
	Close() error
}

// An Entry is one of a Log, with the time that the log gave it.
type Entry struct {
	Time time.Time
	Data []byte
}

// shared is what makes a DB a replica. Its collections change only in Apply and Restore; writers
// (shared_write.go, shared_job.go) only propose. The log makes writes durable, so the file may
// trail memory, and is always some earlier place with the content of that place.
type shared struct {
	log      Log
	applying sync.Mutex
	place    *place // replaced under applying and db.mu
	saved    *place // what the file has; guarded by db.flushing
}

// savePause is how far a replica's file may trail.
const savePause = 200 * time.Millisecond

// OpenShared restores a replica from its file, or keeps none if path is empty.
func OpenShared(path string, log Log) (*DB, error) {
	db := Memory()
	db.shared, db.options.LossWindow = &shared{log: log, place: new(place), saved: new(place)}, savePause
	if path == "" {
		return db, nil
	}
	return db, db.attach(path)
}

// Shared reports whether the database is a replica.
func (db *DB) Shared() bool { return db.shared != nil }

// Bookmark returns the one last given to Apply or Restore, or nil.
func (db *DB) Bookmark() []byte {
	db.mu.Lock()
	defer db.mu.Unlock()
	return slices.Clone(db.shared.place.bookmark)
}

// Apply applies the log's next entries, all or none, and reports which were accepted.
func (db *DB) Apply(entries []Entry, bookmark []byte) (accepted []bool, err error) {
	s := db.shared
	s.applying.Lock()
	defer s.applying.Unlock()
	db.mu.Lock()
	foreign := s.place.bookmark == nil && len(db.versions()) > 0
	db.mu.Unlock()
	if foreign {
		return nil, errors.New("the database has content that is not from the log")
	}
	hold := holder{db, map[string]*Collection{}}
	defer hold.release()
	round, accepted := ledger.NewRound(s.place.jobs, hold.head), make([]bool, len(entries))
	for i, entry := range entries {
		if accepted[i], err = round.Apply(db.life, entry.Time, entry.Data); err != nil {
			return nil, cmp.Or(db.Err(), fmt.Errorf("an entry cannot be read: %w", err))
		}
	}
	return accepted, db.install(round.Effects, &place{slices.Clone(bookmark), round.Jobs, s.place.restores})
}

// Snapshot writes the whole database as of one place, and returns that place's bookmark.
func (db *DB) Snapshot(w io.Writer) (bookmark []byte, err error) {
	db.mu.Lock()
	versions, at := db.versions(), db.shared.place
	db.mu.Unlock()
	err = codec.WriteDatabase(db.life, w, versions, at.jobs)
	return slices.Clone(at.bookmark), cmp.Or(db.Err(), err)
}

// Restore replaces the whole database with a snapshot.
func (db *DB) Restore(snapshot, bookmark []byte) error {
	versions, jobs, err := codec.ReadDatabase(db.life, snapshot)
	if err != nil {
		return cmp.Or(db.Err(), fmt.Errorf("the snapshot cannot be read: %w", err))
	}
	s := db.shared
	s.applying.Lock()
	defer s.applying.Unlock()
	hold, effects := holder{db, map[string]*Collection{}}, map[string]*ledger.Effect{}
	defer hold.release()
	for _, name := range slices.AppendSeq(db.Names(), maps.Keys(versions)) {
		if _, err := hold.head(name); err != nil {
			return err
		}
		effects[name] = &ledger.Effect{Version: versions[name], Whole: true}
	}
	return db.install(effects, &place{slices.Clone(bookmark), jobs, s.place.restores + 1})
}

// A holder takes the writing lock of each collection that a round touches. Two drafts cannot be made
// from one version at once, and a compaction must not replace the version meanwhile.
type holder struct {
	db   *DB
	held map[string]*Collection
}

func (h holder) head(name string) (*state.Version, error) {
	h.db.mu.Lock()
	c := h.db.collections[name]
	h.db.mu.Unlock()
	if c == nil {
		return nil, nil
	}
	if h.held[name] == nil {
		if c.writing.Acquire(h.db.life, 1) != nil {
			return nil, fault.ErrClosed
		}
		h.held[name] = c
	}
	h.db.mu.Lock()
	defer h.db.mu.Unlock()
	return c.head, nil
}

func (h holder) release() {
	for _, c := range h.held {
		c.writing.Release(1)
	}
}

// install makes effects visible, and queues them for the file together with the place that they reach.
func (db *DB) install(effects map[string]*ledger.Effect, at *place) error {
	if len(at.bookmark) == 0 {
		return errors.New("the bookmark is empty")
	}
	db.mu.Lock()
	full := db.open != nil && db.open.bytes > maxWaitingBytes
	db.mu.Unlock()
	if full {
		_ = db.flush() // a failure is the refusal below
	}

	db.mu.Lock()
	defer db.mu.Unlock()
	if err := cmp.Or(db.Err(), db.refusal); err != nil {
		return err
	}
	for name, effect := range effects {
		c := db.collections[name]
		if c == nil {
			c = db.add(name)
		}
		if effect.Whole || effect.Redefined { // a compaction under way could not follow
			c.newestRebuild++
			delete(c.rebuilds, c.compaction)
		}
		if c.head = effect.Version; c.head == nil && c.schema == nil {
			c.retire()
		} else {
			if effect.Whole {
				c.publish(effect.Version)
			} else {
				c.reveal(effect.Version, effect.Change)
			}
		}
		if db.file != nil {
			db.enqueue(part{c: c, whole: effect.Whole, record: effect.Record, version: effect.Version, weight: effect.Change.Weight()})
		}
	}
	if db.shared.place = at; db.file != nil {
		db.openBatch().place = at
	}
	return nil
}
