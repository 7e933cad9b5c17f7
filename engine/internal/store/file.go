package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/shortlist/shortlist/engine/internal/codec"
	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/persist"
)

// A fileStorage saves each collection in a file, as a snapshot and a log of the changes since.
//
// Updates are queued in the open batch, and a flush commits a whole batch with one sync. While one batch
// is being committed the next one fills, so concurrent writers share syncs. There are two modes:
//
//   - With no loss window, an update is published after its batch is committed. If that fails, the batch
//     is rolled back, and so is the open one, which was built on it.
//   - With a loss window, an update is published at once, so it cannot be rolled back. A batch that fails
//     is queued again, and new updates are refused until it is saved.
type fileStorage struct {
	db   *DB
	path string // absolute, because the working folder may change
	file dataFile
	wake chan struct{} // tells flushLoop that a batch is open

	// flushing is held from taking a batch until its outcome is recorded, and while a collection's
	// persist.Mark is read and stored, so that an older mark never replaces a newer.
	flushing sync.Mutex

	// Guarded by flushing.
	savedPosition *logPosition            // the replica's position that the file has
	edits         map[string]persist.Edit // empty between commits; kept so that a commit need not allocate it

	// Guarded by db.mu.
	open    *batch // nil if nothing is queued
	unsaved error  // why updates that were already published could not be saved
}

// dataFile is the part of *persist.File in use here. Tests put one in its place that stalls or fails.
type dataFile interface {
	Collections() []string
	Note() ([]byte, error)
	ReadSnapshot(name string) ([]byte, error)
	ReadLog(name string, visit func(record []byte) error) error
	Mark(name string) persist.Mark
	NewSnapshot() *persist.Snapshot
	Commit(edits map[string]persist.Edit, note []byte) error
	Sweep() error
	Close() error
}

// openFile makes a file the storage of a new database, and restores what it holds.
func (db *DB) openFile(path string) error {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	file, err := persist.Open(path, db.options.ReadOnly)
	if err != nil {
		return err
	}
	s := &fileStorage{db: db, path: absolute, file: file, savedPosition: new(logPosition), edits: map[string]persist.Edit{}}
	db.storage = s
	if err := s.restore(); err != nil {
		return errors.Join(err, file.Close())
	}
	if !db.options.ReadOnly {
		s.wake = make(chan struct{}, 1)
		db.tasks.Go(s.flushLoop)
	}
	return nil
}

func (s *fileStorage) remove(c *Collection) error {
	err := s.file.Commit(map[string]persist.Edit{c.name: {Clear: true}}, nil)
	return s.explain(err)
}

// sweep only reports a failure, which loses nothing. The next sweep makes up for it.
func (s *fileStorage) sweep() {
	err := s.explain(s.file.Sweep())
	if err != nil && !errors.Is(err, fault.ErrClosed) {
		s.db.Report(fmt.Errorf("free unused space: %w", err))
	}
}

func (s *fileStorage) size() int64 {
	info, err := os.Stat(s.path)
	if err != nil {
		return 0
	}
	return info.Size()
}

func (s *fileStorage) tempDir() string {
	if s.db.options.ReadOnly {
		return ""
	}
	return filepath.Dir(s.path) // It is known to be writable, and on a disk.
}

func (s *fileStorage) close() error { return s.file.Close() }

// explain names the file in an error from it. It returns nil for nil.
func (s *fileStorage) explain(err error) error {
	switch {
	case err == nil, errors.Is(err, fault.ErrClosed):
		return err
	case errors.Is(err, fs.ErrClosed):
		return fault.ErrClosed
	}
	return fmt.Errorf("save to %s: %w", s.path, err)
}

// A fileSnapshot is a stagedSnapshot in a file.
type fileSnapshot struct {
	storage *fileStorage
	data    *persist.Snapshot
}

func (s *fileStorage) stage(ctx context.Context, v *state.Version) (stagedSnapshot, error) {
	snapshot, err := s.writeSnapshot(ctx, v)
	if err != nil {
		return nil, err
	}
	return snapshot, nil
}

func (s *fileStorage) writeSnapshot(ctx context.Context, v *state.Version) (*fileSnapshot, error) {
	snapshot := &fileSnapshot{storage: s, data: s.file.NewSnapshot()}
	err := codec.WriteSnapshot(ctx, snapshot.data, v)
	if err == nil {
		return snapshot, nil
	}
	defer snapshot.close()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return nil, s.explain(err)
}

func (f *fileSnapshot) commit(c *Collection, tail logTail) error {
	s := f.storage
	s.flushing.Lock()
	defer s.flushing.Unlock()
	defer clear(s.edits)
	s.edits[c.name] = persist.Edit{Snapshot: f.data, Record: tail.record}
	if err := s.file.Commit(s.edits, nil); err != nil {
		return s.explain(err)
	}
	mark := s.file.Mark(c.name)

	s.db.mu.Lock()
	defer s.db.mu.Unlock()
	c.checkpointer.replaced(mark, tail.weight)
	return nil
}

// close frees the snapshot's space if it was not used, and otherwise the space of what it replaced.
func (f *fileSnapshot) close() {
	f.data.Close()
	f.storage.sweep()
}
