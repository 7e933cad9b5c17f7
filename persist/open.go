package persist

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// Open opens a file, and changes nothing in one that exists. Unless readOnly is set, it creates the file
// if there is none. A file may be open for any number of readers, or for one writer alone.
func Open(path string, readOnly bool) (*File, error) {
	if readOnly {
		return open(path, true)
	}
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		if err := create(path); err != nil {
			return nil, fmt.Errorf("create the file: %w", err)
		}
	}
	// Opening for writing makes bbolt read its free list unchecked, so check under a shared lock first.
	checked, err := open(path, true)
	if err != nil {
		return nil, err
	}
	if err := checked.Close(); err != nil {
		return nil, err
	}
	return open(path, false)
}

func open(path string, readOnly bool) (*File, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case info.Size() == 0:
		// bbolt would start afresh, and hide that the content is gone.
		return nil, corrupt("it is empty; remove it to start a new database")
	}

	f := &File{writing: map[uint64]bool{}}
	f.path, err = filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if err := f.openBolt(readOnly); err != nil {
		return nil, explainOpen(path, err)
	}
	if readOnly {
		err = verifyPages(f.os)
	}
	if err == nil {
		err = f.view(f.readCatalog)
	}
	if err == nil {
		err = f.view(f.readFrames)
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// openBolt opens the file with bbolt, which may not create it. After an error f.bolt is as it was.
func (f *File) openBolt(readOnly bool) error {
	bolt, err := bbolt.Open(f.path, 0, &bbolt.Options{
		ReadOnly:     readOnly,
		Timeout:      time.Nanosecond, // one try
		FreelistType: bbolt.FreelistMapType,
		OpenFile: func(name string, flag int, mode os.FileMode) (_ *os.File, err error) {
			f.os, err = os.OpenFile(name, flag&^os.O_CREATE, mode)
			return f.os, err
		},
	})
	if err != nil {
		return err
	}
	f.identity, err = f.os.Stat()
	if err != nil {
		return errors.Join(err, bolt.Close())
	}
	f.bolt = bolt
	return nil
}

func explainOpen(path string, err error) error {
	if errors.Is(err, bolterrors.ErrTimeout) {
		return fmt.Errorf("%w: only one process at a time may write to it, and none may read beside that one", ErrLocked)
	}
	// Some of bbolt's errors about the header are only text. readHeader's say more, and are ErrCorrupt.
	if file, openErr := os.Open(path); openErr == nil {
		defer func() { _ = file.Close() }()
		if _, damage := readHeader(file); errors.Is(damage, ErrCorrupt) {
			return damage
		}
	}
	return err
}

// create makes a new database file atomically, because a half-written one would crash the next open.
func create(path string) error {
	dir := filepath.Dir(path)
	temporary, err := os.CreateTemp(dir, filepath.Base(path)+".new-*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(temporary.Name()) }()
	if err := temporary.Close(); err != nil {
		return err
	}
	bolt, err := bbolt.Open(temporary.Name(), 0, nil)
	if err != nil {
		return err
	}
	if err := errors.Join(bolt.Update(initialize), bolt.Close()); err != nil {
		return err
	}

	// A link, unlike a rename, cannot replace a file that another process has just made. The rename
	// is for file systems that have no links.
	if err := os.Link(temporary.Name(), path); err != nil && !errors.Is(err, fs.ErrExist) {
		if err := os.Rename(temporary.Name(), path); err != nil {
			return err
		}
	}
	if runtime.GOOS == "windows" {
		return nil // folders cannot be synced there
	}
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}
