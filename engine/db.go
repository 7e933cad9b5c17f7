package engine

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/shortlist/shortlist/engine/internal/store"
)

// A DB is a set of independent, named collections, held in memory and saved in one file.
type DB struct {
	store *store.DB
}

// An Option changes how [Open] treats the file.
type Option struct {
	readOnly   bool
	lossWindow time.Duration
}

// ReadOnly opens an existing file without the right to change it. Several processes may do so at
// once, but none beside one that writes.
func ReadOnly() Option { return Option{readOnly: true} }

// LossWindow lets writes return before they are on the disk, which makes single ones many times
// faster. A crash loses those of the last window, plus the time of one commit: whole transactions,
// and only the newest. [DB.Sync] and [DB.Close] lose nothing.
func LossWindow(window time.Duration) Option { return Option{lossWindow: window} }

// Open restores what a file holds, or creates the file. The source of the items is not needed.
//
// It fails at once with [ErrLocked] if the file is in use, and with [ErrCorrupt] if it is damaged.
// A file that cannot be opened is left as it was.
func Open(path string, options ...Option) (*DB, error) {
	var chosen store.Options
	for _, option := range options {
		if option.lossWindow < 0 {
			return nil, fmt.Errorf("open %s: the loss window %s is negative", path, option.lossWindow)
		}
		chosen.ReadOnly = chosen.ReadOnly || option.readOnly
		chosen.LossWindow = max(chosen.LossWindow, option.lossWindow)
	}
	if path == "" {
		return nil, errors.New("open: the path is empty; OpenMemory keeps no file")
	}
	s, err := store.Open(path, chosen)
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", path, err)
	}
	return &DB{store: s}, nil
}

// OpenMemory returns a database that keeps no file.
func OpenMemory() *DB { return &DB{store: store.Memory()} }

// Close saves any writes still waiting, stops all background work and releases the file. Rebuilds
// under way end with [ErrClosed]. Closing again does nothing.
func (db *DB) Close() error { return db.store.Close() }

// Sync returns once every write that has returned is on the disk. It is only needed with [LossWindow].
func (db *DB) Sync() error { return db.store.Sync() }

// Collections returns the names of the collections, stored or defined, in order.
func (db *DB) Collections() []string { return db.store.Names() }

// View returns a collection by name, for tools that do not have its Go type. Ids are given as text.
func (db *DB) View(name string) (View[string], error) {
	c, err := db.store.Collection(name)
	if err != nil {
		return View[string]{}, err
	}
	return viewOf[string](c), nil
}

// Drop deletes a collection for good. From then on its [Collection] fails with [ErrNotFound], and
// the name can be defined again. Other replicas that have defined it find it empty.
func (db *DB) Drop(name string) error {
	c, err := db.store.Collection(name)
	if err != nil {
		return err
	}
	return c.Drop()
}

// Backup writes a compact database file, which [Open] can use as it is, holding every collection
// as of one moment. Reads and writes go on meanwhile, however slow w is.
//
// It needs room for a temporary copy: beside the database, or in the system's temporary folder if
// that is read-only or in memory.
func (db *DB) Backup(w io.Writer) error {
	if w == nil {
		return errors.New("backup: the writer is nil")
	}
	if err := db.store.Backup(w); err != nil {
		return fmt.Errorf("backup: %w", err)
	}
	return nil
}
