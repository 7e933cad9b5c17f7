package persist

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// update runs a write transaction. The caller holds f.mu.
//
// A commit that failed in a sync may or may not be on the disk, and the system may have dropped the
// pages that it could not write. Only reopening the file can tell, so such a failure makes every later
// transaction fail.
func (f *File) update(write func(*bbolt.Tx) error) error {
	return f.guard(func() error {
		var id int
		err := f.bolt.Update(func(tx *bbolt.Tx) error {
			id = tx.ID()
			return write(tx)
		})
		switch {
		case err == nil || failedCleanly(err):
		case lostMapping(err):
			f.unmappedAt = id
		default:
			f.refuseWrites(err)
		}
		return err
	})
}

func (f *File) refuseWrites(cause error) {
	f.broken = fmt.Errorf("writes are refused until the database is reopened, because one failed: %w", cause)
}

// failedCleanly reports whether a commit is known to have failed before anything could point to its pages.
func failedCleanly(err error) bool {
	if write, ok := errors.AsType[*fs.PathError](err); ok && write.Op == "write" {
		return slices.ContainsFunc(diskFull[:], func(full error) bool { return errors.Is(err, full) })
	}
	// bbolt flattens a failure to lengthen the file into text.
	return strings.HasPrefix(err.Error(), "file resize error") || errors.Is(err, bolterrors.ErrDatabaseReadOnly)
}

// lostMapping reports whether a commit failed to enlarge bbolt's memory map. Nothing has been written by
// then, but bbolt has given up its old map, and refuses every later transaction. On Windows the file grows
// with the map, so this is how a full disk usually shows there.
func lostMapping(err error) bool { return strings.HasPrefix(err.Error(), "mmap allocate error") }

// remap gives bbolt a new memory map if it has lost its own, which only opening can do. That releases the
// file's lock for a moment, so it checks that nobody else has written meanwhile. If opening fails, the next
// transaction tries again.
func (f *File) remap() error {
	if f.unmappedAt == 0 {
		return nil
	}
	if err := f.bolt.Close(); err != nil {
		return err
	}
	before := f.identity
	if err := f.openBolt(false); err != nil {
		return err
	}
	lastCommit := f.unmappedAt - 1
	f.unmappedAt = 0
	return f.bolt.View(func(tx *bbolt.Tx) error {
		if tx.ID() != lastCommit || !os.SameFile(before, f.identity) {
			f.refuseWrites(errors.New("another process has changed the file"))
		}
		return f.broken
	})
}
