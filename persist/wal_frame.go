package persist

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
)

// frameHeaderBytes is the size of what precedes a frame's body: the salt, and the body's size (uint32). After
// the body comes a checksum of them all and of the frame's offset.
const frameHeaderBytes = saltBytes + 4

// frameFor returns the frame for a commit, or nil if the commit does more than append to logs that exist.
func (f *File) frameFor(edits map[string]Edit, note []byte) []byte {
	size := frameHeaderBytes + len(note) + 2*binary.MaxVarintLen32
	for name, edit := range edits {
		if edit.Clear || edit.Snapshot != nil || f.catalog[name].Log.ID == 0 {
			return nil
		}
		size += len(name) + len(edit.Record) + 2*binary.MaxVarintLen32
	}
	if size > maxFrameBytes {
		return nil
	}
	frame := make([]byte, frameHeaderBytes, size+crc32.Size)
	frame = binary.AppendUvarint(frame, uint64(len(edits)))
	for name, edit := range edits {
		frame = appendSized(frame, []byte(name))
		frame = appendSized(frame, edit.Record)
	}
	if note != nil {
		frame = appendSized(frame, note)
	}
	copy(frame, f.wal.salt)
	binary.BigEndian.PutUint32(frame[saltBytes:], uint32(len(frame)-frameHeaderBytes))
	return binary.BigEndian.AppendUint32(frame, frameChecksum(frame, f.wal.next))
}

func appendSized(dst, b []byte) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(b))), b...)
}

func frameChecksum(frame []byte, offset int64) uint32 {
	return walBucket.checksum(binary.BigEndian.AppendUint64(nil, uint64(offset)), frame)
}

// frameAt returns the frame at an offset in the log's blocks, or nil if no sound one starts there.
func (w *wal) frameAt(blocks []byte, offset int64) []byte {
	rest := blocks[offset:]
	end := frameHeaderBytes + int64(binary.BigEndian.Uint32(rest[saltBytes:]))
	if !bytes.HasPrefix(rest, w.salt) || end+crc32.Size > int64(len(rest)) {
		return nil
	}
	if binary.BigEndian.Uint32(rest[end:]) != frameChecksum(rest[:end], offset) {
		return nil
	}
	return rest[:end+crc32.Size]
}

// applyFrame takes account of the next frame, whose checksum is right. It keeps parts of it.
func (f *File) applyFrame(frame []byte) error {
	body := bytes.NewBuffer(frame[frameHeaderBytes : len(frame)-crc32.Size])
	edits, err := binary.ReadUvarint(body)
	if err != nil {
		return corrupt("a frame of its write-ahead log is empty")
	}
	for range edits {
		name, nameRead := readSized(body)
		record, recordRead := readSized(body)
		e := f.catalog[string(name)]
		if !nameRead || !recordRead || e.Log.ID == 0 {
			return corrupt("a frame of its write-ahead log is malformed")
		}
		if len(record) == 0 {
			continue
		}
		e.Log.extend(record)
		f.catalog[string(name)] = e
		f.wal.records[string(name)] = append(f.wal.records[string(name)], record)
	}
	if note, read := readSized(body); read {
		f.wal.note = note
	}
	f.wal.next += wholeBlocks(int64(len(frame)))
	return nil
}

func readSized(body *bytes.Buffer) (b []byte, ok bool) {
	size, err := binary.ReadUvarint(body)
	if err != nil || size > uint64(body.Len()) {
		return nil, false
	}
	return body.Next(int(size)), true
}
