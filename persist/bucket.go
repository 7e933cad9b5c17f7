package persist

import (
	"encoding/binary"
	"hash/crc32"

	"go.etcd.io/bbolt"
)

// A bucket is one of the file's four. Large, small and often-changed values are kept apart because
// bbolt rewrites a whole leaf to change any value in it.
type bucket string

const (
	metaBucket      bucket = "shortlist.meta"
	catalogBucket   bucket = "shortlist.collections"
	snapshotsBucket bucket = "shortlist.snapshots"
	logBucket       bucket = "shortlist.log"
)

var buckets = [...]bucket{metaBucket, catalogBucket, snapshotsBucket, logBucket}

// chunkBytes is the most data in one value.
const chunkBytes = 32 << 10

func (b bucket) in(tx *bbolt.Tx) *bbolt.Bucket { return tx.Bucket([]byte(b)) }

// checksum covers where a value is as well as what it is.
func (b bucket) checksum(key, payload []byte) uint32 {
	table := crc32.MakeTable(crc32.Castagnoli) // made once, by the standard library
	return crc32.Update(crc32.Update(crc32.Checksum([]byte(b), table), table, key), table, payload)
}

// put stores a copy of the parts, joined and followed by their checksum.
func (b bucket) put(tx *bbolt.Tx, key []byte, parts ...[]byte) error {
	size := crc32.Size
	for _, part := range parts {
		size += len(part)
	}
	value := make([]byte, 0, size)
	for _, part := range parts {
		value = append(value, part...)
	}
	target := b.in(tx)
	if b == logBucket || b == snapshotsBucket {
		target.FillPercent = 1 // they are only appended to
	}
	return target.Put(key, binary.BigEndian.AppendUint32(value, b.checksum(key, value)))
}

// get returns a payload that must be there. It is valid during the transaction.
func (b bucket) get(tx *bbolt.Tx, key []byte) ([]byte, error) {
	return b.check(key, b.in(tx).Get(key))
}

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

// A run is the chunks of one snapshot or one log: those under ID, numbered from First up to Next.
type run struct {
	ID, First, Next, Bytes uint64
}

func chunkKey(id, number uint64) []byte {
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(make([]byte, 0, 16), id), number)
}

// read visits the payloads of a run in order.
func (b bucket) read(tx *bbolt.Tx, r run, visit func(payload []byte) error) error {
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
