package persist

import (
	"go.etcd.io/bbolt"
)

// The first byte of a log chunk says whether its record goes on in the next.
const (
	recordEnds byte = iota
	recordContinues
)

func (r *run) append(tx *bbolt.Tx, record []byte) error {
	r.Bytes += uint64(len(record))
	for len(record) > 0 {
		size, mark := len(record), recordEnds
		if size > chunkBytes {
			size, mark = chunkBytes, recordContinues
		}
		if err := logBucket.put(tx, chunkKey(r.ID, r.Next), []byte{mark}, record[:size]); err != nil {
			return err
		}
		r.Next, record = r.Next+1, record[size:]
	}
	return nil
}

// ReadLog visits the records written since a collection's snapshot, in order. A record is valid
// during its visit, which must not use the File.
func (f *File) ReadLog(name string, visit func(record []byte) error) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	var record []byte
	err := f.view(func(tx *bbolt.Tx) error {
		return logBucket.read(tx, f.catalog[name].Log, func(chunk []byte) error {
			if len(chunk) < 2 {
				return corrupt("a log record is empty")
			}
			if record = append(record, chunk[1:]...); chunk[0] == recordContinues {
				return nil
			}
			whole := record
			record = record[:0]
			return visit(whole)
		})
	})
	if err == nil && len(record) > 0 {
		return corrupt("the log ends inside a record")
	}
	return err
}
