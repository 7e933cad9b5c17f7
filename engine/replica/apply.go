package replica

import (
	"errors"
	"fmt"

	"github.com/shortlist/shortlist/engine"
)

// An applyBatch collects consecutive messages of the stream, which the engine then applies in one call.
type applyBatch struct {
	r        *Replica
	bookmark bookmark // as it will be once the messages are applied
	entries  []engine.LogEntry
	blob     *blob // if not nil, holds the data of the last entry
	seed     bool  // whether that entry is a whole database
	ours     []ownMessage
	snapshot snapshotRequest // has a position if the messages make a snapshot due
}

// An ownMessage is a message of the batch that this server sent.
type ownMessage struct {
	number     uint64
	discarded  bool
	firstEntry int // the index in the batch of its first entry, unless it was discarded
}

func (r *Replica) newApplyBatch() *applyBatch { return &applyBatch{r: r, bookmark: r.applied.clone()} }

// add adds the next message of the stream. After an error the batch is unchanged.
func (b *applyBatch) add(d delivery) error {
	sequence := d.Sequence.Stream
	next := b.bookmark.Position + 1
	m, err := decodeMessage(d.data)
	foreign := errors.Is(err, errForeign)
	ours := err == nil && m.Writer == b.r.writer
	switch {
	case sequence < next: // from a NATS server that was behind when the consumer began
		return nil
	case b.r.unshared && (sequence > 1 || !ours):
		return errOccupied
	case sequence > next:
		return fmt.Errorf("messages %d to %d are %w", next, sequence-1, errMissing)
	case err != nil && !foreign:
		return permanentError{fmt.Errorf("message %d: %w", sequence, err)}
	}
	b.bookmark.advance(d.Timestamp)
	if foreign {
		return nil
	}

	v := b.bookmark.admit(&m)
	if ours && v != duplicate {
		b.ours = append(b.ours, ownMessage{number: m.Number, discarded: v == discarded, firstEntry: len(b.entries)})
	}
	if v != admitted {
		return nil
	}
	if m.Kind != batchMessage {
		m.entries = [][]byte{nil} // apply fills it in from the blob
		b.blob = &m.blob
		b.seed = m.Kind == seedMessage
	}
	for _, entry := range m.entries {
		b.entries = append(b.entries, engine.LogEntry{Time: d.Timestamp, Data: entry})
	}

	// The writer of the message that reaches SnapshotEvery takes the snapshot. Every server can work
	// out which that is, so they need not coordinate.
	b.bookmark.Bytes += uint64(len(d.data)) + m.blob.Size
	if b.bookmark.Bytes >= b.r.snapshotEvery() {
		b.bookmark.Bytes = 0
		b.snapshot.merge(snapshotRequest{position: b.bookmark.Position, ours: ours})
	}
	return nil
}

// A permanentError is a failure that waiting for NATS does not cure.
type permanentError struct{ error }

func (e permanentError) Unwrap() error { return e.error }

// apply gives a batch to the engine, and then gives this server's waiting writers their outcomes.
func (r *Replica) apply(b *applyBatch) (err error) {
	if b.bookmark.Position == r.applied.Position {
		return nil
	}
	if b.blob != nil {
		data, err := r.takeBlob(*b.blob)
		if err != nil {
			return err
		}
		b.entries[len(b.entries)-1].Data = data
		r.beginInstalling()
		defer r.endInstalling()
	}
	accepted := []bool{true}
	if b.seed {
		err = r.follower.Restore(b.entries[0].Data, b.bookmark.encode())
	} else {
		accepted, err = r.follower.Apply(b.entries, b.bookmark.encode())
	}
	if err != nil {
		return permanentError{fmt.Errorf("apply messages %d to %d: %w", r.applied.Position+1, b.bookmark.Position, err)}
	}

	r.update(func() {
		r.noteApplied(b.bookmark)
		for _, m := range b.ours {
			r.resolveWrites(m, accepted)
		}
		if b.snapshot.position > 0 {
			r.nextSnapshot.merge(b.snapshot)
			r.snapshotDue.raise()
		}
	})
	return nil
}

// beginInstalling suspends timeouts until endInstalling, while the engine loads a blob or a snapshot.
func (r *Replica) beginInstalling() {
	r.update(func() { r.installing = true })
}

func (r *Replica) endInstalling() {
	r.update(func() {
		r.installing = false
		r.noteBlobProgress()
	})
}
