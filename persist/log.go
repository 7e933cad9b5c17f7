package persist

import (
	"go.etcd.io/bbolt"
)

// The first byte of a log chunk says whether its record goes on in the next chunk. These values are
// stored in files, and must never change.
const (
	recordEnds      byte = 0
	recordContinues byte = 1
)

// append stores a record at the end of a log, in as many chunks as it needs, and extends r over them.
func (r *chunkRange) append(tx *bbolt.Tx, record []byte) error {
	r.Bytes += uint64(len(record))
	for len(record) > 0 {
		size := min(len(record), chunkBytes)
		flag := recordEnds
		if size < len(record) {
			flag = recordContinues
		}
		if err := logBucket.put(tx, chunkKey(r.ID, r.Next), []byte{flag}, record[:size]); err != nil {
			return err
		}
		r.Next++
		record = record[size:]
	}
	return nil
}

// extend moves the end of r as append would.
func (r *chunkRange) extend(record []byte) {
	r.Bytes += uint64(len(record))
	r.Next += uint64((len(record) + chunkBytes - 1) / chunkBytes)
}

// ReadLog visits the records written since a collection's snapshot, in order. A record is valid
// only until visit returns. visit must not use the File, which is locked.
func (f *File) ReadLog(name string, visit func(record []byte) error) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	var record []byte
	err := f.view(func(tx *bbolt.Tx) error {
		return logBucket.read(tx, f.storedLog(name), func(chunk []byte) error {
			if len(chunk) < 2 { // the flag, and at least one byte of the record
				return corrupt("a log record is empty")
			}
			record = append(record, chunk[1:]...)
			if chunk[0] == recordContinues {
				return nil
			}
			whole := record
			record = record[:0]
			return visit(whole)
		})
	})
	if err != nil {
		return err
	}
	if len(record) > 0 {
		return corrupt("the log ends inside a record")
	}
	for _, inFrame := range f.wal.records[name] {
		record = append(record[:0], inFrame...) // visit may change it
		if err := visit(record); err != nil {
			return err
		}
	}
	return nil
}
