package replica

import (
	"encoding/binary"
	"errors"
	"fmt"
)

// format is the number of the layout of messages, bookmarks and snapshots; docs/format.md has it.
const format = 1

var magic = [2]byte{'S', 'L'}

// A messageKind says what follows a header.
type messageKind uint8

const (
	batchMessage messageKind = iota + 1 // entries, each after its length
	largeMessage                        // a blob that holds one entry
	seedMessage                         // a blob that holds the database to start from; only as message 1
)

// A header says whose message it is, which is what lets every server know a second copy.
type header struct {
	Magic  [2]byte
	Format uint8
	Kind   messageKind
	Origin int64  // of the writer's bookmark
	Basis  uint64 // the writer's position when it sent the first copy
	Writer uint64
	Number uint64 // rises with each of the writer's messages
}

type message struct {
	header
	entries [][]byte
	blob    blob
}

func (m *message) encode() []byte {
	m.Magic, m.Format = magic, format
	data := appendFixed(nil, &m.header)
	if m.Kind != batchMessage {
		return appendFixed(data, &m.blob)
	}
	for _, entry := range m.entries {
		data = append(binary.BigEndian.AppendUint32(data, uint32(len(entry))), entry...)
	}
	return data
}

// appendFixed appends a value made of numbers of fixed size, which cannot fail.
func appendFixed[T any](data []byte, value T) []byte {
	data, _ = binary.Append(data, binary.BigEndian, value)
	return data
}

// errForeign is a message that no replica wrote. Every server passes over it.
var errForeign = errors.New("the message is not a replica's")

// decodeMessage returns one whose entries are part of data.
func decodeMessage(data []byte) (m message, err error) {
	size, err := binary.Decode(data, binary.BigEndian, &m.header)
	switch {
	case len(data) > 2 && [2]byte(data) == magic && data[2] > format:
		return m, fmt.Errorf("it has format %d, and this release reads only format %d; upgrade Shortlist", data[2], format)
	case err != nil || m.Magic != magic || m.Format != format || m.Kind < batchMessage || m.Kind > seedMessage:
		return m, errForeign
	case m.Kind != batchMessage:
		if _, err := binary.Decode(data[size:], binary.BigEndian, &m.blob); err != nil {
			return m, errForeign
		}
		return m, nil
	}
	for data = data[size:]; len(data) > 0; {
		if len(data) < 4 || uint64(binary.BigEndian.Uint32(data)) > uint64(len(data)-4) {
			return m, errForeign
		}
		end := 4 + int(binary.BigEndian.Uint32(data))
		m.entries, data = append(m.entries, data[4:end]), data[end:]
	}
	return m, nil
}
