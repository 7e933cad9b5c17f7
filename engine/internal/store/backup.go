package store

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/shortlist/shortlist/engine/internal/codec"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/persist"
)

// Backup writes a database file with every collection as readers see it at one moment.
//
// It makes that file afresh from memory. Copying the live one would hold a bbolt read transaction,
// which stalls writers for as long as w takes, and would copy free pages and any damage too.
func (db *DB) Backup(w io.Writer) (err error) {
	db.mu.Lock()
	versions := db.versions()
	db.mu.Unlock()
	if err := db.Err(); err != nil {
		return err
	}

	parent := "" // the system's temporary folder
	if db.file != nil && !db.options.ReadOnly {
		parent = filepath.Dir(db.path) // known to be writable, and on a disk
	}
	dir, err := os.MkdirTemp(parent, "shortlist-backup-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	file, err := persist.Open(filepath.Join(dir, "backup.db"), false)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()

	for name, v := range versions {
		snapshot := file.NewSnapshot()
		if err = codec.WriteSnapshot(context.Background(), snapshot, v); err == nil {
			err = file.Commit(map[string]persist.Edit{name: {Snapshot: snapshot}}, nil)
		}
		if snapshot.Close(); err != nil {
			return err
		}
	}
	_, err = file.WriteTo(w)
	return err
}

// versions returns the content of each collection that has any. The caller holds db.mu.
func (db *DB) versions() map[string]*state.Version {
	versions := map[string]*state.Version{}
	for name, c := range db.collections {
		if c.published != nil {
			versions[name] = c.published
		}
	}
	return versions
}
