package persist

import (
	"hash/crc32"
	"slices"

	"go.etcd.io/bbolt"
)

// stepBytes is how much of a snapshot one transaction writes. Appends wait for at most one step.
const stepBytes = 512 << 10

// A Snapshot is a collection's next snapshot, while it is being written. It has no effect until
// [Snapshot.Checkpoint] or [File.Commit] switches to it in one transaction.
// It is for one goroutine, and must be closed.
type Snapshot struct {
	file    *File
	chunks  chunkRange
	pending []byte // written, but not yet stored; less than stepBytes between calls
	values  []byte // space for the chunks of one transaction
}

// NewSnapshot starts a snapshot.
func (f *File) NewSnapshot() *Snapshot {
	f.mu.Lock()
	defer f.mu.Unlock()
	s := &Snapshot{file: f, chunks: chunkRange{ID: f.newID()}}
	f.writing[s.chunks.ID] = true
	return s
}

// Write adds bytes to the snapshot.
func (s *Snapshot) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		size := min(len(rest), stepBytes-len(s.pending))
		s.pending = append(s.pending, rest[:size]...)
		rest = rest[size:]
		if len(s.pending) < stepBytes {
			break
		}
		s.file.mu.Lock()
		err := s.file.update(s.putPending)
		s.file.mu.Unlock()
		if err != nil {
			return 0, err
		}
	}
	return len(p), nil
}

func (s *Snapshot) putPending(tx *bbolt.Tx) error {
	s.values = slices.Grow(s.values, len(s.pending)+(len(s.pending)/chunkBytes+1)*crc32.Size)
	space := s.values[:cap(s.values)]
	for chunk := range slices.Chunk(s.pending, chunkBytes) {
		if err := snapshotsBucket.putIn(space, tx, chunkKey(s.chunks.ID, s.chunks.Next), chunk); err != nil {
			return err
		}
		space = space[len(chunk)+crc32.Size:]
		s.chunks.Next++
		s.chunks.Bytes += uint64(len(chunk))
	}
	s.pending = s.pending[:0]
	return nil
}

// Checkpoint switches to the snapshot, which holds the collection as it was at the mark, and keeps
// the log written since. It does nothing if the collection has been replaced, dropped or
// checkpointed further in the meantime.
func (s *Snapshot) Checkpoint(at Mark) error {
	s.file.mu.Lock()
	defer s.file.mu.Unlock()
	then := at.entry.Log
	now, exists := s.file.catalog[at.name]
	if !exists || now.Log.ID != then.ID || now.Log.First != then.First {
		return nil
	}
	return s.file.commit(func(tx *bbolt.Tx, changed map[string]entry) error {
		err := s.putPending(tx)
		now.Snapshot = s.chunks
		now.Log.First = then.Next
		now.Log.Bytes -= then.Bytes
		changed[at.name] = now
		return err
	})
}

// Close ends the writing. If nothing switched to the snapshot, [File.Sweep] will free its space.
// After any error, Close is the only method that may be called.
func (s *Snapshot) Close() {
	s.file.mu.Lock()
	defer s.file.mu.Unlock()
	delete(s.file.writing, s.chunks.ID)
}

// ReadSnapshot returns a copy of a collection's snapshot, which is empty if the collection only has a log.
func (f *File) ReadSnapshot(name string) (snapshot []byte, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	r := f.catalog[name].Snapshot
	snapshot = make([]byte, 0, min(r.Bytes, uint64(f.size)))
	err = f.view(func(tx *bbolt.Tx) error {
		return snapshotsBucket.read(tx, r, func(chunk []byte) error {
			snapshot = append(snapshot, chunk...)
			return nil
		})
	})
	if err == nil && uint64(len(snapshot)) != r.Bytes {
		return nil, corrupt("a snapshot has %d bytes and should have %d", len(snapshot), r.Bytes)
	}
	return snapshot, err
}
