package persist

import (
	"encoding/binary"
	"hash/crc32"

	"go.etcd.io/bbolt"
)

// A bucket names one of the file's bbolt buckets. Large, small and often-changed values are kept
// apart because bbolt rewrites a whole leaf to change any value in it.
type bucket string

// These names are stored in files, and must never change.
const (
	metaBucket      bucket = "shortlist.meta"
	catalogBucket   bucket = "shortlist.collections"
	snapshotsBucket bucket = "shortlist.snapshots"
	logBucket       bucket = "shortlist.log"
	walBucket       bucket = "shortlist.wal"
)

// buckets are those that every file has.
var buckets = [...]bucket{metaBucket, catalogBucket, snapshotsBucket, logBucket}

// chunkBytes is the most data in one value.
const chunkBytes = 32 << 10

func (b bucket) in(tx *bbolt.Tx) *bbolt.Bucket { return tx.Bucket([]byte(b)) }

// checksum covers the bucket and the key as well as the payload, so a misplaced value fails it too.
func (b bucket) checksum(key, payload []byte) uint32 {
	table := crc32.MakeTable(crc32.Castagnoli) // made once, by the standard library
	sum := crc32.Checksum([]byte(b), table)
	sum = crc32.Update(sum, table, key)
	return crc32.Update(sum, table, payload)
}

// put stores a copy of the parts, joined and followed by their checksum.
func (b bucket) put(tx *bbolt.Tx, key []byte, parts ...[]byte) error {
	size := crc32.Size
	for _, part := range parts {
		size += len(part)
	}
	return b.putIn(make([]byte, 0, size), tx, key, parts...)
}

// putIn is put with the space for the copy, which must be left alone until the transaction ends.
func (b bucket) putIn(space []byte, tx *bbolt.Tx, key []byte, parts ...[]byte) error {
	value := space[:0]
	for _, part := range parts {
		value = append(value, part...)
	}
	value = binary.BigEndian.AppendUint32(value, b.checksum(key, value))
	target := b.in(tx)
	if b == logBucket || b == snapshotsBucket {
		target.FillPercent = 1 // these buckets are only appended to, so their pages need no spare room
	}
	return target.Put(key, value)
}

// get returns the payload under a key. A missing key is ErrCorrupt. The payload belongs to bbolt,
// and is valid until the transaction ends.
func (b bucket) get(tx *bbolt.Tx, key []byte) ([]byte, error) {
	return b.check(key, b.in(tx).Get(key))
}

// check verifies a stored value, and returns the part of it before the checksum.
func (b bucket) check(key, value []byte) ([]byte, error) {
	if len(value) < crc32.Size {
		return nil, corrupt("record %q of %s is missing", key, b)
	}
	payload := value[:len(value)-crc32.Size]
	if b.checksum(key, payload) != binary.BigEndian.Uint32(value[len(payload):]) {
		return nil, corrupt("record %q of %s fails its checksum", key, b)
	}
	return payload, nil
}

// A chunkRange locates the chunks of one snapshot or one log. Its fields are stored in files in this
// order, which must never change.
type chunkRange struct {
	ID    uint64 // the first half of each chunk's key
	First uint64 // the number of the first chunk
	Next  uint64 // the number after that of the last chunk
	Bytes uint64 // the size of the data in all the chunks
}

// chunkKeyBytes is the length of a chunk's key: the id of its range, and then its number.
const chunkKeyBytes = 16

func chunkKey(id, number uint64) []byte {
	key := make([]byte, 0, chunkKeyBytes)
	key = binary.BigEndian.AppendUint64(key, id)
	return binary.BigEndian.AppendUint64(key, number)
}

// read visits the payloads of a range of chunks in order. They are valid until the transaction ends.
func (b bucket) read(tx *bbolt.Tx, r chunkRange, visit func(payload []byte) error) error {
	cursor := b.in(tx).Cursor()
	_, value := cursor.Seek(chunkKey(r.ID, r.First))
	for number := r.First; number < r.Next; number++ {
		// Checking against the key that should be here also finds a chunk that is missing.
		payload, err := b.check(chunkKey(r.ID, number), value)
		if err != nil {
			return err
		}
		if err := visit(payload); err != nil {
			return err
		}
		_, value = cursor.Next()
	}
	return nil
}
