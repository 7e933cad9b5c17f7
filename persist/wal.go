package persist

import (
	"crypto/rand"
	"slices"

	"go.etcd.io/bbolt"
)

// A bbolt commit takes two syncs: one for its pages, and one for the header that points to them. So a commit
// that only appends to logs goes to a write-ahead log instead, which takes one write and one sync.
//
// That log lies inside the bbolt file, so a database stays one file. It is the only value in a bucket that is
// never changed once made. bbolt therefore never moves its pages, and it does not look into a value, so the
// bytes can be overwritten in place. They are allocated already, so a sync need not write the file's metadata.
// A copy-on-write file system allocates anyway: there a frame is as safe, but slower, and can meet a full disk.
//
// Invariants:
//   - The file's content is what bbolt holds, followed by the frames that carry the salt which bbolt holds.
//   - Every bbolt transaction that changes the catalog first takes in the frames, and draws a new salt.
//   - A frame starts on a block of its own, so a torn write cannot harm an earlier frame.
//   - A frame is written only once all before it are synced, so only the last can be torn. The frames that a
//     process finds at Open may not be synced yet, so its first commit goes through bbolt.
//
// Like bbolt, this assumes that a torn write harms nothing outside the 4 KiB blocks that it touches.

// These are part of the format, and must never change.
const (
	walKey     = "frames" // in walBucket
	saltKey    = "salt"   // in metaBucket
	blockBytes = 4096
	saltBytes  = 8
)

const (
	// walBytes makes one small commit in 256 a bbolt commit.
	walBytes = 1 << 20
	// maxFrameBytes is the size from which a second sync matters less than writing the bytes twice.
	maxFrameBytes = walBytes / 8
	// createEvery is how many small commits pass between tries to make the log on a disk that is too full.
	createEvery = 256
)

// A wal is the state of a file's write-ahead log.
type wal struct {
	start, size int64 // of its whole blocks in the file; 0 if the file has none
	salt        []byte
	next        int64 // where the next frame goes, from start
	// appendable is set once this process has drawn the salt.
	appendable bool
	// missed counts the commits that could have used the log, while the file had none.
	missed int

	// These are in the frames, and not yet in bbolt. f.catalog includes them.
	records map[string][][]byte // by collection
	note    []byte              // nil if there is none
}

func (w *wal) isEmpty() bool { return w.next == 0 }

// hasRoomFor reports whether a frame can be appended now.
func (w *wal) hasRoomFor(frame []byte) bool {
	return w.appendable && w.next+int64(len(frame)) <= w.size
}

// appendFrame commits a frame. The caller holds f.mu.
func (f *File) appendFrame(frame []byte) error {
	return f.guard(func() error {
		if _, err := f.os.WriteAt(frame, f.wal.start+f.wal.next); err != nil {
			if !failedCleanly(err) {
				f.refuseWrites(err)
			}
			return err
		}
		if err := f.bolt.Sync(); err != nil {
			f.refuseWrites(err)
			return err
		}
		return f.applyFrame(frame)
	})
}

// wholeBlocks rounds a size or an offset up to a whole number of blocks.
func wholeBlocks(n int64) int64 { return (n + blockBytes - 1) / blockBytes * blockBytes }

// storedLog returns the part of a collection's log that bbolt holds.
func (f *File) storedLog(name string) chunkRange {
	r := f.catalog[name].Log
	var inFrames chunkRange
	for _, record := range f.wal.records[name] {
		inFrames.extend(record)
	}
	r.Next -= inFrames.Next
	r.Bytes -= inFrames.Bytes
	return r
}

// createIfWanted precedes a commit that could have been a frame. It makes the log at a process's second such
// commit, since a file that gets one commit at a time needs none. The log only saves time, so a disk that
// has no room for it is no error.
func (f *File) createIfWanted() error {
	if f.wal.size > 0 {
		return nil
	}
	f.wal.missed++
	if f.wal.missed%createEvery != 2 {
		return nil
	}
	err := f.commit(func(tx *bbolt.Tx, _ map[string]entry) error {
		created, err := tx.CreateBucketIfNotExists([]byte(walBucket))
		if err != nil {
			return err
		}
		// One more block makes up for the parts of blocks at the value's ends.
		return created.Put([]byte(walKey), make([]byte, walBytes+blockBytes))
	})
	if err != nil && (failedCleanly(err) || lostMapping(err)) {
		return nil
	}
	return err
}

// takeInFrames moves what the frames hold into a transaction.
func (f *File) takeInFrames(tx *bbolt.Tx) error {
	for name, records := range f.wal.records {
		r := f.storedLog(name)
		for _, record := range records {
			if err := r.append(tx, record); err != nil {
				return err
			}
		}
		if err := putEntry(tx, name, f.catalog[name]); err != nil {
			return err
		}
	}
	if f.wal.note == nil {
		return nil
	}
	return metaBucket.put(tx, []byte(noteKey), f.wal.note)
}

// voidFrames stores a new salt, and returns it. It returns nil if the file has no log.
func voidFrames(tx *bbolt.Tx) (salt []byte, err error) {
	if walBucket.in(tx) == nil {
		return nil, nil
	}
	// A random salt also keeps the bytes of a record from ever passing for a frame.
	salt = make([]byte, saltBytes)
	_, _ = rand.Read(salt) // It never fails.
	return salt, metaBucket.put(tx, []byte(saltKey), salt)
}

// restartFrames follows the commit of a transaction in which voidFrames returned a salt.
func (f *File) restartFrames(salt []byte) {
	f.wal.salt = salt
	f.wal.next = 0
	f.wal.note = nil
	clear(f.wal.records)
	if f.wal.size == 0 {
		_ = f.view(f.locateFrames) // If it fails, commits go on through bbolt.
	}
	f.wal.appendable = true
}

// locateFrames finds the blocks of the log, which must exist, from the page that holds its bucket.
func (f *File) locateFrames(tx *bbolt.Tx) error {
	root := int64(walBucket.in(tx).Root()) * int64(f.bolt.Info().PageSize)
	start, size, err := firstValueAt(f.os, root)
	if err != nil {
		return err
	}
	if root == 0 || size < 2*blockBytes || size != int64(len(walBucket.in(tx).Get([]byte(walKey)))) {
		return corrupt("its write-ahead log is malformed")
	}
	f.wal.start = wholeBlocks(start)
	f.wal.size = (start + size - f.wal.start) / blockBytes * blockBytes
	return nil
}

// readFrames takes account of the frames that a file has when it is opened, after readCatalog.
func (f *File) readFrames(tx *bbolt.Tx) error {
	f.wal.records = map[string][][]byte{}
	if walBucket.in(tx) == nil && metaBucket.in(tx).Get([]byte(saltKey)) == nil {
		return nil
	}
	salt, err := metaBucket.get(tx, []byte(saltKey))
	if err != nil {
		return err
	}
	if walBucket.in(tx) == nil || len(salt) != saltBytes {
		return corrupt("its write-ahead log is missing")
	}
	f.wal.salt = slices.Clone(salt)
	if err := f.locateFrames(tx); err != nil {
		return err
	}
	blocks := make([]byte, f.wal.size)
	if _, err := f.os.ReadAt(blocks, f.wal.start); err != nil {
		return err
	}

	for offset := int64(0); offset < f.wal.size; offset += blockBytes {
		frame := f.wal.frameAt(blocks, offset)
		if frame == nil {
			continue
		}
		if offset != f.wal.next {
			return corrupt("a commit in its write-ahead log fails its checksum")
		}
		if err := f.applyFrame(frame); err != nil {
			return err
		}
	}
	return nil
}
