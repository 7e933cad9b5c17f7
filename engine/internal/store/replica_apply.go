package store

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/shortlist/shortlist/engine/internal/codec"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/engine/internal/statemachine"
)

// An Entry is one of a Log's, with the time that the log gave it.
type Entry struct {
	Time time.Time
	Data []byte
}

// Bookmark returns the one last given to Apply or Restore, or nil.
func (r *Replica) Bookmark() []byte {
	return slices.Clone(r.currentPosition().bookmark)
}

// Apply applies the log's next entries, all or none, and reports which were accepted.
func (r *Replica) Apply(entries []Entry, bookmark []byte) (accepted []bool, err error) {
	r.applying.Lock()
	defer r.applying.Unlock()
	defer r.updatePrepared(r.position)
	if r.hasOwnContent() {
		return nil, errors.New("the database has content that is not from the log")
	}
	heads := lockedHeads{db: r.db, locked: map[string]*Collection{}}
	defer heads.unlock()

	machine := statemachine.New(r.position.jobs, heads.get)
	machine.Prepared = r.prepared
	machine.Reader = &r.reader
	accepted = make([]bool, len(entries))
	for i, entry := range entries {
		accepted[i], err = machine.Apply(r.db.life, entry.Time, entry.Data)
		if err != nil {
			return nil, r.db.closedOr(fmt.Errorf("an entry cannot be read: %w", err))
		}
	}
	machine.Commit()
	updates := make(map[string]update, len(machine.Effects))
	for name, effect := range machine.Effects {
		u := updateOf(effect)
		if c := heads.locked[name]; c != nil {
			u.prepareClocks(c.headAndClocks())
		}
		updates[name] = u
	}
	position := &logPosition{bookmark: slices.Clone(bookmark), jobs: machine.Jobs, restores: r.position.restores}
	return accepted, r.advance(updates, position)
}

// hasOwnContent reports whether the file was written by a database that was no replica.
func (r *Replica) hasOwnContent() bool {
	r.db.mu.Lock()
	defer r.db.mu.Unlock()
	return r.position.bookmark == nil && len(r.db.publishedVersions()) > 0
}

func updateOf(effect *statemachine.Effect) update {
	if effect.Version == nil {
		return update{cause: CauseDrop, save: saveWhole}
	}
	if effect.Replaced {
		return update{cause: CauseRebuild, version: effect.Version, save: saveWhole}
	}
	u := update{cause: CauseWrite, version: effect.Version, change: effect.Change, save: saveRecord, record: effect.Record}
	if effect.Redefined {
		u.cause = CauseSchemaChange
	}
	return u
}

// Snapshot writes the whole database as of one position, and returns that position's bookmark.
func (r *Replica) Snapshot(w io.Writer) (bookmark []byte, err error) {
	r.db.mu.Lock()
	versions := r.db.publishedVersions()
	position := r.position
	r.db.mu.Unlock()

	err = codec.WriteDatabase(r.db.life, w, versions, position.jobs)
	return slices.Clone(position.bookmark), r.db.closedOr(err)
}

// Restore replaces the whole database with a snapshot.
func (r *Replica) Restore(snapshot, bookmark []byte) error {
	versions, jobs, err := codec.ReadDatabase(r.db.life, snapshot)
	if err != nil {
		return r.db.closedOr(fmt.Errorf("the snapshot cannot be read: %w", err))
	}
	r.applying.Lock()
	defer r.applying.Unlock()
	defer r.updatePrepared(r.position)
	heads := lockedHeads{db: r.db, locked: map[string]*Collection{}}
	defer heads.unlock()

	// A collection that the snapshot lacks gets a nil version, which empties it.
	updates := map[string]update{}
	for _, name := range slices.AppendSeq(r.db.Names(), maps.Keys(versions)) {
		if _, err := heads.get(name); err != nil {
			return err
		}
		updates[name] = update{cause: CauseRestore, version: versions[name], save: saveWhole}
	}
	position := &logPosition{bookmark: slices.Clone(bookmark), jobs: jobs, restores: r.position.restores + 1}
	return r.advance(updates, position)
}

// advance installs updates by their collections' names, and moves to the position that they reach, as one
// step for the file and for Snapshot. The caller holds r.applying and those collections' head locks.
func (r *Replica) advance(updates map[string]update, position *logPosition) error {
	if len(position.bookmark) == 0 {
		return errors.New("the bookmark is empty")
	}
	db := r.db
	db.mu.Lock()
	backlogged := db.storage.backlogged()
	db.mu.Unlock()
	if backlogged {
		_ = db.storage.flush() // A failure comes back as the refusal below.
	}

	db.mu.Lock()
	defer db.mu.Unlock()
	if err := db.closedOr(db.storage.refusal()); err != nil {
		return err
	}
	for name, u := range updates {
		c := db.collections[name]
		if c == nil {
			c = db.register(name)
		}
		if u.version == nil && c.schema == nil {
			c.unregister(u.save) // It has neither content nor a definition here.
		} else {
			c.install(u)
		}
	}
	r.position = position
	db.storage.enqueuePosition(position)
	return nil
}

// lockedHeads takes the head lock of each collection that a run of entries touches, and keeps it until
// the results are installed, so that no compaction replaces a head meanwhile.
type lockedHeads struct {
	db     *DB
	locked map[string]*Collection
}

// get locks a collection's head and returns it. It returns nil if there is no such collection.
func (h *lockedHeads) get(name string) (*state.Version, error) {
	h.db.mu.Lock()
	c := h.db.collections[name]
	h.db.mu.Unlock()
	if c == nil {
		return nil, nil
	}
	if h.locked[name] == nil {
		if err := c.lockHead(); err != nil {
			return nil, err
		}
		h.locked[name] = c
	}
	h.db.mu.Lock()
	defer h.db.mu.Unlock()
	return c.head, nil
}

func (h *lockedHeads) unlock() {
	for _, c := range h.locked {
		c.unlockHead()
	}
}
