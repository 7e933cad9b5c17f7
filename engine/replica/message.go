package replica

import (
	"encoding/binary"
	"errors"
	"fmt"
)

// format is the number of the layout of messages, bookmarks and snapshots, which docs/format.md describes.
// It is stored in streams and files, and the layout that a number stands for must never change.
const format = 1

// magic starts every message. It is stored in streams, and must never change.
var magic = [2]byte{'S', 'L'}

// A messageKind says what follows a header.
type messageKind uint8

// These numbers are stored in streams, and must never change.
const (
	batchMessage messageKind = 1 // entries, each after its length
	blobMessage  messageKind = 2 // a blob that holds one entry
	seedMessage  messageKind = 3 // a blob that holds the database to start from; valid only as message 1
)

// lengthBytes is the size of the length before each entry of a batchMessage.
const lengthBytes = 4

// A header identifies a message by its writer and number, so that every server can recognize a duplicate.
// Its fields are stored in streams in this order, which must never change.
type header struct {
	Magic          [2]byte
	Format         uint8
	Kind           messageKind
	Origin         int64  // the Origin of the writer's bookmark
	WriterPosition uint64 // how far the writer had applied the stream when it first sent the message
	Writer         uint64
	Number         uint64 // rises with each of the writer's messages
}

type message struct {
	header
	entries [][]byte // in a batchMessage
	blob    blob     // in any other kind
}

func (m *message) encode() []byte {
	m.Magic = magic
	m.Format = format
	data := appendFixed(nil, &m.header)
	if m.Kind != batchMessage {
		return appendFixed(data, &m.blob)
	}
	for _, entry := range m.entries {
		data = binary.BigEndian.AppendUint32(data, uint32(len(entry)))
		data = append(data, entry...)
	}
	return data
}

// appendFixed appends a value made of numbers of fixed size, which cannot fail.
func appendFixed[T any](data []byte, value T) []byte {
	data, _ = binary.Append(data, binary.BigEndian, value)
	return data
}

// errForeign is a message that no replica wrote. Every server skips it.
var errForeign = errors.New("the message is not a replica's")

// decodeMessage decodes a message, whose entries then point into data. The error is errForeign unless
// the message is a replica's in a later format.
func decodeMessage(data []byte) (m message, err error) {
	if len(data) <= len(magic) || [2]byte(data) != magic {
		return m, errForeign
	}
	if found := data[len(magic)]; found > format {
		return m, fmt.Errorf("it has format %d, and this release reads only format %d; upgrade Shortlist", found, format)
	}
	size, err := binary.Decode(data, binary.BigEndian, &m.header)
	if err != nil || m.Format != format {
		return m, errForeign
	}
	switch m.Kind {
	case batchMessage:
		m.entries, err = decodeEntries(data[size:])
		return m, err
	case blobMessage, seedMessage:
		if _, err := binary.Decode(data[size:], binary.BigEndian, &m.blob); err != nil {
			return m, errForeign
		}
		return m, nil
	}
	return m, errForeign
}

func decodeEntries(data []byte) (entries [][]byte, err error) {
	for len(data) > 0 {
		if len(data) < lengthBytes {
			return nil, errForeign
		}
		length := binary.BigEndian.Uint32(data)
		data = data[lengthBytes:]
		if uint64(length) > uint64(len(data)) {
			return nil, errForeign
		}
		entries = append(entries, data[:length])
		data = data[length:]
	}
	return entries, nil
}
