// Package persist keeps, for each named collection, a snapshot and a log of the records written
// since, in one bbolt file. It knows bytes, not queries. docs/format.md describes the file.
//
// Every value is checksummed and counted, and the file's page structure is checked before bbolt
// may follow it, so damage is an error and never a crash or a wrong answer.
//
// Applications use package engine. This package is one of its building blocks.
package persist

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"runtime/debug"
	"sync"

	"go.etcd.io/bbolt"
)

var (
	// ErrCorrupt means that the file is damaged.
	ErrCorrupt = errors.New("the file is damaged")
	// ErrLocked means that the file is open elsewhere, in this process or another.
	ErrLocked = errors.New("the file is in use")
)

func corrupt(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrCorrupt, fmt.Sprintf(format, args...))
}

// A File is an open database file. It is safe for concurrent use.
type File struct {
	mu       sync.Mutex // held for every transaction; guards all the fields below
	bolt     *bbolt.DB
	os       *os.File    // the descriptor that bolt uses
	identity fs.FileInfo // of that descriptor
	size     int64       // the file's length when last seen; it must never shrink
	broken   error       // why no more transactions are allowed, or nil
	panicked bool        // whether bbolt panicked, and so may still hold its locks
	// unmappedAt is the id of the commit that cost bbolt its memory map, or 0 if it has one.
	unmappedAt int

	path    string // absolute, because the working folder may change
	format  int    // the number that the file has
	catalog map[string]entry
	wal     wal
	lastID  uint64          // the highest id given to a snapshot or a log
	writing map[uint64]bool // the ids of the snapshots being written
}

// Close releases the file. Later calls return [fs.ErrClosed].
func (f *File) Close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if errors.Is(f.broken, fs.ErrClosed) {
		return nil
	}
	if f.wal.appendable && !f.wal.isEmpty() {
		// Damage to the last frames cannot be told from a crash, so a closed file is left with none.
		// If this fails, the frames still hold the commits.
		_ = f.commit(func(*bbolt.Tx, map[string]entry) error { return nil })
	}
	f.broken = fs.ErrClosed
	if f.panicked {
		return errors.Join(unlock(f.os), f.os.Close())
	}
	if f.bolt.IsReadOnly() {
		// bbolt relies on closing the descriptor to release a shared lock. A child process that is
		// starting has a copy of the descriptor, which would keep the lock held.
		return errors.Join(unlock(f.os), f.bolt.Close())
	}
	return f.bolt.Close()
}

// WriteTo writes a copy of the file, without its unused end. Writes wait until it is done.
func (f *File) WriteTo(w io.Writer) (int64, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	var size int64
	err := f.view(func(tx *bbolt.Tx) error {
		size = tx.Size()
		return nil
	})
	if err != nil {
		return 0, err
	}
	return io.Copy(w, io.NewSectionReader(f.os, 0, size))
}

// view runs a read transaction. The caller holds f.mu.
func (f *File) view(read func(*bbolt.Tx) error) error {
	return f.guard(func() error { return f.bolt.View(read) })
}

// guard calls use, unless the file is broken. It turns a fault in the memory map, which comes from a
// failing disk or a truncated file, into an error.
func (f *File) guard(use func() error) (err error) {
	if f.broken != nil {
		return f.broken
	}
	if err := f.remap(); err != nil {
		return err
	}
	info, err := f.os.Stat()
	if err != nil {
		return err
	}
	if info.Size() < f.size {
		f.broken = corrupt("it was cut short while open")
		return f.broken
	}
	f.size = info.Size()

	previous := debug.SetPanicOnFault(true)
	defer debug.SetPanicOnFault(previous)
	defer func() {
		if cause := recover(); cause != nil {
			f.broken = corrupt("%v", cause)
			f.panicked = true
			err = f.broken
		}
	}()
	return use()
}
