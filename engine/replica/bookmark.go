package replica

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"time"

	"github.com/shortlist/shortlist/engine"
)

// The fields of streamPoint, bookmarkTotals and writerState are stored in files and in NATS in the order
// of their declaration, which must never change.

// A streamPoint identifies a message in one history of a stream. A stream that was recreated or rolled
// back gives the same sequence numbers to other messages, but not the same times.
type streamPoint struct {
	Origin   int64  // the time of message 1, which identifies the stream; 0 before that message
	Position uint64 // the message's sequence number
	Time     int64  // the message's time, in nanoseconds since 1970
}

// A bookmark is the point of the last message applied, and the state needed to apply each later
// message exactly once.
//
// JetStream's own deduplication is not enough: it forgets after a window of time, and at a restart it
// forgets whatever has been trimmed. Instead, each writer numbers its messages and has only one in doubt
// at a time. The last number of each writer therefore finds every duplicate, and is saved with the data.
type bookmark struct {
	streamPoint
	bookmarkTotals
	writers []writerState // in order of Position
}

type bookmarkTotals struct {
	// LastEvicted is the position of the last message of any writer that was evicted from the list.
	// A duplicate of a message of such a writer has a WriterPosition below it.
	LastEvicted uint64
	// Bytes counts all that was written since a snapshot was last due.
	Bytes uint64
}

// A writerState has the number and the position of a writer's last message.
type writerState struct {
	Writer, Number, Position uint64
}

// These limits decide which stored messages are applied. Every server must agree on that, so they must
// never change.
const (
	// maxWriters is how many writers a bookmark remembers.
	maxWriters = 256
	// maxBlobAge is how soon after a blob its message must arrive. A blob that no message names is
	// kept for twice as long.
	maxBlobAge = time.Hour
)

// A verdict says whether a message is applied. Every server reaches the same one.
type verdict uint8

const (
	// An admitted message is applied.
	admitted verdict = iota
	// A duplicate is skipped. It was seen before, or its writer gave it up and has sent a later one.
	duplicate
	// A discarded message is skipped, and so will every copy of it be. Its writer may therefore send
	// the entries again in a new message.
	discarded
)

// advance moves the bookmark to the next message, which has the given time.
func (b *bookmark) advance(at time.Time) {
	b.Position++
	b.Time = at.UnixNano()
	b.Origin = cmp.Or(b.Origin, b.Time)
}

// admit returns the verdict on the message that the bookmark has just advanced to, and records its number.
func (b *bookmark) admit(m *message) verdict {
	i := b.writerIndex(m.Writer)
	if i >= 0 && m.Number <= b.writers[i].Number {
		return duplicate
	}
	mayBeEvictedDuplicate := m.WriterPosition < b.LastEvicted
	fromLongerHistory := m.WriterPosition >= b.Position
	fromOtherStream := m.Origin != 0 && m.Origin != b.Origin
	if mayBeEvictedDuplicate || fromLongerHistory || fromOtherStream {
		return discarded
	}

	// Move the writer to the end of the list. If the list is full, evict the least recent writer.
	if i >= 0 {
		b.writers = slices.Delete(b.writers, i, i+1)
	} else if len(b.writers) == maxWriters {
		b.LastEvicted = b.writers[0].Position
		b.writers = b.writers[1:]
	}
	b.writers = append(b.writers, writerState{Writer: m.Writer, Number: m.Number, Position: b.Position})

	lateSeed := m.Kind == seedMessage && b.Position > 1
	blobMayBeGone := m.Kind != batchMessage && time.Duration(b.Time-m.blob.Stored) > maxBlobAge
	if lateSeed || blobMayBeGone {
		return discarded
	}
	return admitted
}

// writerIndex returns the index of a writer in b.writers, or -1.
func (b *bookmark) writerIndex(writer uint64) int {
	return slices.IndexFunc(b.writers, func(w writerState) bool { return w.Writer == writer })
}

// sameHistory reports whether a later bookmark can be of the same history as b.
func (b *bookmark) sameHistory(later *bookmark) bool {
	return !slices.ContainsFunc(b.writers, later.lacks)
}

// lacks reports whether a message at or before the bookmark's position is known not to be of its history.
// A writer that has seen its message in one history never writes in another, so in any other its number
// stays lower for good.
func (b *bookmark) lacks(m writerState) bool {
	i := b.writerIndex(m.Writer)
	if i < 0 {
		return m.Position > b.LastEvicted // The writer is absent, but cannot have been evicted.
	}
	last := b.writers[i]
	return last != m && last.Number <= m.Number
}

func (b *bookmark) clone() bookmark {
	clone := *b
	clone.writers = slices.Clone(b.writers)
	return clone
}

func (b *bookmark) encode() []byte {
	data := []byte{format}
	data = appendFixed(data, &b.streamPoint)
	data = appendFixed(data, &b.bookmarkTotals)
	return appendFixed(data, b.writers)
}

// decodeBookmark is the inverse of encode. Empty data gives the zero bookmark, which is the start of any stream.
func decodeBookmark(data []byte) (b bookmark, err error) {
	if len(data) == 0 {
		return b, nil
	}
	if data[0] != format {
		return b, fmt.Errorf("its position has format %d, and this release reads only format %d; upgrade Shortlist", data[0], format)
	}
	var fixed struct {
		Format uint8
		Point  streamPoint
		Totals bookmarkTotals
	}
	size, err := binary.Decode(data, binary.BigEndian, &fixed)
	if err == nil {
		b.streamPoint = fixed.Point
		b.bookmarkTotals = fixed.Totals
		b.writers = make([]writerState, (len(data)-size)/binary.Size(writerState{}))
		_, err = binary.Decode(data[size:], binary.BigEndian, b.writers)
	}
	if err != nil {
		return b, fmt.Errorf("%w: its position is cut short", engine.ErrCorrupt)
	}
	return b, nil
}
