package persist

import (
	"encoding/binary"
	"math"
	"slices"

	"go.etcd.io/bbolt"
)

// sweepKeys is how many chunks one transaction deletes. Appends wait for at most one such step.
const sweepKeys = 1000

// Sweep frees, for later writes, the chunks that no collection uses: old snapshots, checkpointed
// logs, and whatever a crash or a failed snapshot left.
func (f *File) Sweep() error {
	for _, b := range [...]bucket{snapshotsBucket, logBucket} {
		for {
			more, err := f.sweepStep(b)
			if err != nil {
				return err
			}
			if !more {
				break
			}
		}
	}
	return nil
}

// sweepStep deletes up to sweepKeys unused chunks from a bucket, and reports whether there may be more.
func (f *File) sweepStep(b bucket) (more bool, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	// Collect first: a bbolt cursor skips keys when they are deleted under it.
	var garbage [][]byte
	err = f.view(func(tx *bbolt.Tx) error {
		garbage = findGarbage(b.in(tx).Cursor(), f.used(b))
		return nil
	})
	if err != nil || len(garbage) == 0 {
		return false, err
	}
	err = f.update(func(tx *bbolt.Tx) error {
		for _, key := range garbage {
			if err := b.in(tx).Delete(key); err != nil {
				return err
			}
		}
		return nil
	})
	return len(garbage) == sweepKeys, err
}

// used returns the ranges in a bucket that must stay, by id.
func (f *File) used(b bucket) map[uint64]chunkRange {
	ranges := map[uint64]chunkRange{}
	for _, e := range f.catalog {
		if b == logBucket {
			ranges[e.Log.ID] = e.Log
		} else {
			ranges[e.Snapshot.ID] = e.Snapshot
		}
	}
	if b == snapshotsBucket {
		for id := range f.writing {
			ranges[id] = chunkRange{Next: math.MaxUint64}
		}
	}
	return ranges
}

// findGarbage returns copies of up to sweepKeys keys that lie in none of the used ranges.
func findGarbage(cursor *bbolt.Cursor, used map[uint64]chunkRange) (garbage [][]byte) {
	key, _ := cursor.First()
	for key != nil && len(garbage) < sweepKeys {
		if len(key) == chunkKeyBytes {
			id := binary.BigEndian.Uint64(key)
			number := binary.BigEndian.Uint64(key[8:])
			if r := used[id]; number >= r.First && number < r.Next {
				key, _ = cursor.Seek(chunkKey(id, r.Next))
				continue
			}
		}
		garbage = append(garbage, slices.Clone(key))
		key, _ = cursor.Next()
	}
	return garbage
}
