package persist

import (
	"slices"

	"go.etcd.io/bbolt"
)

// An Edit changes one collection, which it creates if need be.
type Edit struct {
	// Clear discards the collection's snapshot and log. With nothing else set it removes the collection.
	Clear bool
	// Snapshot, if not nil, replaces the collection's snapshot and empties its log.
	Snapshot *Snapshot
	// Record, if not empty, is then added to the log.
	Record []byte
}

// Commit applies edits to the collections that they name and, unless note is nil, replaces the file's
// note. It is atomic, and durable once it returns nil. [File.Sweep] frees the space of what it replaces.
func (f *File) Commit(edits map[string]Edit, note []byte) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	frame := f.frameFor(edits, note)
	if frame != nil && f.wal.hasRoomFor(frame) {
		return f.appendFrame(frame)
	}
	if frame != nil {
		if err := f.createIfWanted(); err != nil {
			return err
		}
	}
	return f.commitEdits(edits, note)
}

// commitEdits commits through bbolt.
func (f *File) commitEdits(edits map[string]Edit, note []byte) error {
	return f.commit(func(tx *bbolt.Tx, changed map[string]entry) error {
		for name, edit := range edits {
			e := f.catalog[name]
			if edit.Clear || edit.Snapshot != nil {
				e = entry{}
			}
			if edit.Snapshot != nil {
				if err := edit.Snapshot.putPending(tx); err != nil {
					return err
				}
				e.Snapshot = edit.Snapshot.chunks
			}
			hasContent := edit.Snapshot != nil || len(edit.Record) > 0
			if e.Log.ID == 0 && hasContent {
				e.Log.ID = f.newID()
			}
			if err := e.Log.append(tx, edit.Record); err != nil {
				return err
			}
			changed[name] = e
		}
		if note == nil {
			return nil
		}
		return metaBucket.put(tx, []byte(noteKey), note)
	})
}

// Note returns a copy of the note, which is a small value that belongs to the file as a whole. It
// returns nil if no note was ever committed.
func (f *File) Note() (note []byte, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	err = f.view(func(tx *bbolt.Tx) error {
		// A look-up would take a note whose key is damaged for no note, so every record is checked.
		return metaBucket.in(tx).ForEach(func(key, value []byte) error {
			payload, err := metaBucket.check(key, value)
			if string(key) == noteKey {
				note = slices.Clone(payload)
			}
			return err
		})
	})
	if err == nil && f.wal.note != nil {
		return slices.Clone(f.wal.note), nil
	}
	return note, err
}
