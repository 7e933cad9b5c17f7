package persist

import (
	"slices"

	"go.etcd.io/bbolt"
)

// An Edit changes one collection, which it creates if need be.
type Edit struct {
	// Clear forgets what the collection has. With nothing else set it removes the collection.
	Clear bool
	// Snapshot, if not nil, takes the place of what the collection has.
	Snapshot *Snapshot
	// Record, if not empty, is then added to the log.
	Record []byte
}

const noteKey = "note"

// Commit edits collections by name and, unless note is nil, replaces the file's note: all or nothing,
// and on the disk when it returns nil. [File.Sweep] frees the space of what it replaces.
func (f *File) Commit(edits map[string]Edit, note []byte) error {
	f.mu.Lock()
	defer f.mu.Unlock()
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
				e.Snapshot = edit.Snapshot.run
			}
			if e.Log.ID == 0 && (edit.Snapshot != nil || len(edit.Record) > 0) {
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

// Note returns the small value that belongs to the file as a whole, or nil if there has been none.
func (f *File) Note() (note []byte, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	err = f.view(func(tx *bbolt.Tx) error {
		// Going through every record finds a note whose key is damaged, which would read as none.
		return metaBucket.in(tx).ForEach(func(key, value []byte) error {
			payload, err := metaBucket.check(key, value)
			if string(key) == noteKey {
				note = slices.Clone(payload)
			}
			return err
		})
	})
	return note, err
}
