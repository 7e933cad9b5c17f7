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
	versions := db.publishedVersions()
	db.mu.Unlock()
	if err := db.Err(); err != nil {
		return err
	}

	dir, err := os.MkdirTemp(db.storage.tempDir(), "shortlist-backup-")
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
		if err := copyCollection(file, name, v); err != nil {
			return err
		}
	}
	_, err = file.WriteTo(w)
	return err
}

// copyCollection writes a version to a backup's file as a snapshot with no log.
func copyCollection(file *persist.File, name string, v *state.Version) error {
	snapshot := file.NewSnapshot()
	defer snapshot.Close()
	if err := codec.WriteSnapshot(context.Background(), snapshot, v); err != nil {
		return err
	}
	return file.Commit(map[string]persist.Edit{name: {Snapshot: snapshot}}, nil)
}
