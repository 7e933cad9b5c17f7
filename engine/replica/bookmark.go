package replica

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"time"

	"github.com/shortlist/shortlist/engine"
)

// An anchor is a point in one history of a stream. A stream that was recreated or rolled back gives
// the same sequence numbers to other messages, but not the same times.
type anchor struct {
	Origin   int64  // the time of message 1, or 0 before it
	Position uint64 // the sequence number of the last message applied
	Time     int64  // of that message, in nanoseconds since 1970
}

// A bookmark is an anchor, and what it takes to apply each message exactly once from there on.
//
// JetStream's own test for duplicates would not do: it forgets after a window of time, and at a
// restart it forgets whatever has been trimmed. A writer instead has one message in doubt at a time, so
// one number for each writer is enough, and that is saved with the data.
type bookmark struct {
	anchor
	tally
	writers []writerMark
}

type tally struct {
	// Floor is the last position of any writer that has been forgotten. A copy of one of its messages
	// has a Basis below that.
	Floor uint64
	// Bytes counts all that was written since a snapshot was last due.
	Bytes uint64
}

type writerMark struct {
	Writer, Number, Position uint64 // of its last message
}

const (
	mostWriters = 256
	// blobLife is how soon after a blob its message must arrive. One that no message names is kept twice as long.
	blobLife = time.Hour
)

// A verdict is what becomes of a message. It is the same on every server.
type verdict uint8

const (
	admitted verdict = iota
	repeated         // a copy, or one that its writer had given up and gone past
	void             // no copy of it can ever be admitted, so its writer may send the entries anew
)

// pass moves the bookmark over the next message.
func (b *bookmark) pass(at time.Time) {
	b.Position, b.Time = b.Position+1, at.UnixNano()
	b.Origin = cmp.Or(b.Origin, b.Time)
}

// admit judges the message that the bookmark has just passed.
func (b *bookmark) admit(m *message) verdict {
	place := slices.IndexFunc(b.writers, func(w writerMark) bool { return w.Writer == m.Writer })
	switch {
	case place >= 0 && m.Number <= b.writers[place].Number:
		return repeated
	case m.Basis < b.Floor, m.Basis >= b.Position, m.Origin != 0 && m.Origin != b.Origin:
		return void
	}
	// The list is in order of position, so the first is the one to forget.
	if place >= 0 {
		b.writers = slices.Delete(b.writers, place, place+1)
	} else if len(b.writers) == mostWriters {
		b.Floor, b.writers = b.writers[0].Position, b.writers[1:]
	}
	b.writers = append(b.writers, writerMark{m.Writer, m.Number, b.Position})
	if m.Kind == seedMessage && b.Position > 1 || m.Kind != batchMessage && time.Duration(b.Time-m.blob.Stored) > blobLife {
		return void
	}
	return admitted
}

// leadsTo reports whether a later bookmark can be of the same history. A writer that has seen its
// message in one history never writes in another, so there its number stays lower for good.
func (b *bookmark) leadsTo(later *bookmark) bool {
	return !slices.ContainsFunc(b.writers, func(own writerMark) bool {
		place := slices.IndexFunc(later.writers, func(w writerMark) bool { return w.Writer == own.Writer })
		if place < 0 {
			return own.Position > later.Floor
		}
		return later.writers[place] != own && later.writers[place].Number <= own.Number
	})
}

func (b *bookmark) clone() bookmark { return bookmark{b.anchor, b.tally, slices.Clone(b.writers)} }

func (b *bookmark) encode() []byte {
	return appendFixed(appendFixed(appendFixed([]byte{format}, &b.anchor), &b.tally), b.writers)
}

// decodeBookmark reads no bytes as the start of any stream.
func decodeBookmark(data []byte) (b bookmark, err error) {
	var fixed struct {
		Format uint8
		Anchor anchor
		Tally  tally
	}
	if len(data) == 0 {
		return b, nil
	} else if data[0] != format {
		return b, fmt.Errorf("its position has format %d, and this release reads only format %d; upgrade Shortlist", data[0], format)
	}
	size, err := binary.Decode(data, binary.BigEndian, &fixed)
	if err == nil {
		b = bookmark{fixed.Anchor, fixed.Tally, make([]writerMark, (len(data)-size)/binary.Size(writerMark{}))}
		_, err = binary.Decode(data[size:], binary.BigEndian, b.writers)
	}
	if err != nil {
		return b, fmt.Errorf("%w: its position is cut short", engine.ErrCorrupt)
	}
	return b, nil
}
