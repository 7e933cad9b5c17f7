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
	"strings"
	"sync"
	"syscall"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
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
	os       *os.File // the descriptor that bolt uses
	size     int64    // the file's length when last seen; it must never shrink
	broken   error    // why no more transactions are allowed, or nil
	panicked bool     // whether bbolt panicked, and so may still hold its locks
	catalog  map[string]entry
	lastID   uint64          // the highest id given to a snapshot or a log
	writing  map[uint64]bool // the ids of the snapshots being written
}

// Close releases the file. Later calls return [fs.ErrClosed].
func (f *File) Close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if errors.Is(f.broken, fs.ErrClosed) {
		return nil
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

// update runs a write transaction. The caller holds f.mu.
//
// A commit that failed in a sync may or may not be on the disk, and the system may have dropped the
// pages that it could not write. Only reopening the file can tell, so such a failure makes every later
// transaction fail.
func (f *File) update(write func(*bbolt.Tx) error) error {
	return f.guard(func() error {
		err := f.bolt.Update(write)
		if err != nil && !failedCleanly(err) {
			f.broken = fmt.Errorf("writes are refused until the database is reopened, because one failed: %w", err)
		}
		return err
	})
}

// failedCleanly reports whether a commit is known to have failed before anything could point to its pages.
func failedCleanly(err error) bool {
	if write, ok := errors.AsType[*fs.PathError](err); ok && write.Op == "write" {
		return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) || errors.Is(err, syscall.EFBIG)
	}
	// bbolt flattens a failure to lengthen the file into text.
	return strings.HasPrefix(err.Error(), "file resize error") || errors.Is(err, bolterrors.ErrDatabaseReadOnly)
}

// guard calls use, unless the file is broken. It turns a fault in the memory map, which comes from a
// failing disk or a truncated file, into an error.
func (f *File) guard(use func() error) (err error) {
	if f.broken != nil {
		return f.broken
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
