package persist

import (
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"slices"

	"go.etcd.io/bbolt"
)

// format is the number of the layout that this package writes. It is stored in files, and the layout that
// a number stands for must never change. Format 1 differs only in what snapshots and records may hold, and
// in never having a write-ahead log. So a file of that format is read as it is, and takes this number with its first commit.
const format = 2

// These are the keys of metaBucket. They are stored in files, and must never change.
const (
	formatKey = "format"
	countKey  = "collections"
	noteKey   = "note"
)

// numberBytes is the size of the values under formatKey and countKey.
const numberBytes = 4

// An entry says which chunks make up a collection. Any other chunk in the file is garbage.
// Its fields are stored in files in this order, which must never change.
type entry struct {
	Snapshot, Log chunkRange
}

func initialize(tx *bbolt.Tx) error {
	for _, b := range buckets {
		if _, err := tx.CreateBucket([]byte(b)); err != nil {
			return err
		}
	}
	return errors.Join(putNumber(tx, formatKey, format), putNumber(tx, countKey, 0))
}

func putNumber(tx *bbolt.Tx, key string, n int) error {
	return metaBucket.put(tx, []byte(key), binary.BigEndian.AppendUint32(nil, uint32(n)))
}

func getNumber(tx *bbolt.Tx, key string) (int, error) {
	payload, err := metaBucket.get(tx, []byte(key))
	if err != nil {
		return 0, err
	}
	if len(payload) != numberBytes {
		return 0, corrupt("its %s record has the wrong length", key)
	}
	return int(binary.BigEndian.Uint32(payload)), nil
}

// checkFormat returns the format number. It checks that before the buckets, because a later format may
// have other buckets.
func checkFormat(tx *bbolt.Tx) (found int, err error) {
	if metaBucket.in(tx) != nil {
		found, err = getNumber(tx, formatKey)
		if err != nil {
			return 0, err
		}
		if found < 1 || found > format {
			return 0, fmt.Errorf("it has format %d, and this release reads only up to format %d; upgrade Shortlist to open it", found, format)
		}
	}
	return found, checkBuckets(tx)
}

func checkBuckets(tx *bbolt.Tx) error {
	var missing []bucket
	for _, b := range buckets {
		if b.in(tx) == nil {
			missing = append(missing, b)
		}
	}
	switch len(missing) {
	case 0:
		return nil
	case len(buckets):
		return errors.New("it is another program's bbolt file, not a Shortlist database")
	default:
		return corrupt("its bucket %s is missing", missing[0])
	}
}

func (f *File) readCatalog(tx *bbolt.Tx) (err error) {
	f.format, err = checkFormat(tx)
	if err != nil {
		return err
	}
	count, err := getNumber(tx, countKey)
	if err != nil {
		return err
	}
	f.catalog = map[string]entry{}
	err = catalogBucket.in(tx).ForEach(func(name, value []byte) error {
		payload, err := catalogBucket.check(name, value)
		if err != nil {
			return err
		}
		var e entry
		if _, err := binary.Decode(payload, binary.BigEndian, &e); err != nil {
			return corrupt("the entry of collection %q is too short", name)
		}
		f.catalog[string(name)] = e
		f.lastID = max(f.lastID, e.Snapshot.ID, e.Log.ID)
		return nil
	})
	if err == nil && len(f.catalog) != count {
		return corrupt("it lists %d collections and should have %d", len(f.catalog), count)
	}
	return err
}

// commit runs write in a transaction, and in the same transaction stores the entries that write put
// in changed. The zero entry removes a collection. f.catalog changes only if the transaction commits.
// The caller holds f.mu.
func (f *File) commit(write func(tx *bbolt.Tx, changed map[string]entry) error) error {
	changed := map[string]entry{}
	var salt []byte
	err := f.update(func(tx *bbolt.Tx) (err error) {
		if err := f.takeInFrames(tx); err != nil {
			return err
		}
		if err := write(tx, changed); err != nil {
			return err
		}
		salt, err = voidFrames(tx)
		if err != nil {
			return err
		}
		if f.format < format {
			if err := putNumber(tx, formatKey, format); err != nil {
				return err
			}
		}
		count := len(f.catalog)
		for name, e := range changed {
			if _, had := f.catalog[name]; had {
				count--
			}
			if e != (entry{}) {
				count++
			}
			if err := putEntry(tx, name, e); err != nil {
				return err
			}
		}
		if count == len(f.catalog) {
			return nil
		}
		return putNumber(tx, countKey, count)
	})
	if err != nil {
		return err
	}
	f.format = format
	if salt != nil {
		f.restartFrames(salt)
	}
	for name, e := range changed {
		if e == (entry{}) {
			delete(f.catalog, name)
		} else {
			f.catalog[name] = e
		}
	}
	return nil
}

func putEntry(tx *bbolt.Tx, name string, e entry) error {
	if e == (entry{}) {
		return catalogBucket.in(tx).Delete([]byte(name))
	}
	payload, err := binary.Append(nil, binary.BigEndian, e)
	if err != nil {
		return err
	}
	return catalogBucket.put(tx, []byte(name), payload)
}

func (f *File) newID() uint64 {
	f.lastID++
	return f.lastID
}

// Collections returns the names of the collections in order.
func (f *File) Collections() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Sorted(maps.Keys(f.catalog))
}

// A Mark is a collection's stored state at one moment.
type Mark struct {
	name  string
	entry entry
}

// Mark returns the present state of a collection.
func (f *File) Mark(name string) Mark {
	f.mu.Lock()
	defer f.mu.Unlock()
	return Mark{name: name, entry: f.catalog[name]}
}

// Bytes returns the sizes of the collection's snapshot and log.
func (m Mark) Bytes() (snapshot, log int64) {
	return int64(m.entry.Snapshot.Bytes), int64(m.entry.Log.Bytes)
}
