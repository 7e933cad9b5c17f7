package replica

import (
	"errors"
	"fmt"
	"time"

	"github.com/shortlist/shortlist/engine"
)

// A round is messages that the engine is given at once.
type round struct {
	r       *Replica
	mark    bookmark // after them
	entries []engine.LogEntry
	blob    *blob // that holds the data of the last entry
	seed    bool  // that entry is a whole database
	ours    []ownMessage
	due     due
}

// An ownMessage is one of this server's. If it is not void, its entries start at first.
type ownMessage struct {
	number uint64
	first  int
	void   bool
}

func (r *Replica) newRound() *round { return &round{r: r, mark: r.mark.clone()} }

// add takes the next message. After an error the round is as it was.
func (x *round) add(d delivery) error {
	r, next := x.r, x.mark.Position+1
	m, err := decodeMessage(d.data)
	switch sequence := d.Sequence.Stream; {
	case sequence < next: // from a NATS server that was behind when the consumer began
		return nil
	case r.own && (sequence > 1 || err != nil || m.Writer != r.writer):
		return errOccupied
	case sequence > next:
		return fmt.Errorf("messages %d to %d are %w", next, sequence-1, errMissing)
	case err != nil && !errors.Is(err, errForeign):
		return halt{fmt.Errorf("message %d: %w", sequence, err)}
	}
	if x.mark.pass(d.Timestamp); err != nil {
		return nil //nolint:nilerr // a foreign message is passed over
	}
	v := x.mark.admit(&m)
	if m.Writer == r.writer && v != repeated {
		x.ours = append(x.ours, ownMessage{m.Number, len(x.entries), v == void})
	}
	if v != admitted {
		return nil
	}
	if m.Kind != batchMessage {
		m.entries, x.blob, x.seed = [][]byte{nil}, &m.blob, m.Kind == seedMessage
	}
	for _, entry := range m.entries {
		x.entries = append(x.entries, engine.LogEntry{Time: d.Timestamp, Data: entry})
	}
	// The snapshot falls to whoever wrote the last straw, so one server takes it and none need ask.
	if x.mark.Bytes += uint64(len(d.data)) + m.blob.Size; x.mark.Bytes >= uint64(r.config.SnapshotEvery) {
		x.mark.Bytes, x.due = 0, due{x.mark.Position, x.due.ours || m.Writer == r.writer}
	}
	return nil
}

// A halt is a failure that waiting for NATS does not cure.
type halt struct{ error }

func (h halt) Unwrap() error { return h.error }

func (r *Replica) apply(x *round) (err error) {
	if x.mark.Position == r.mark.Position {
		return nil
	}
	if x.blob != nil {
		if x.entries[len(x.entries)-1].Data, err = r.getBlob(*x.blob); err != nil {
			return err
		}
		defer r.beginInstalling()()
	}
	accepted := []bool{true}
	if x.seed {
		err = r.follower.Restore(x.entries[0].Data, x.mark.encode())
	} else {
		accepted, err = r.follower.Apply(x.entries, x.mark.encode())
	}
	if err != nil {
		return halt{fmt.Errorf("apply messages %d to %d: %w", r.mark.Position+1, x.mark.Position, err)}
	}

	r.update(func() {
		r.advance(x.mark)
		for _, m := range x.ours {
			if f := r.flights[m.number]; f != nil {
				for i, w := range f.writes {
					w.settle(outcome{void: m.void, accepted: !m.void && accepted[m.first+i]})
				}
				delete(r.flights, m.number)
			}
		}
		if x.due.position > 0 {
			r.due = due{x.due.position, x.due.ours || r.due.ours}
			r.snapshotDue.raise()
		}
	})
	return nil
}

// beginInstalling keeps time limits from running while the engine takes in something large.
func (r *Replica) beginInstalling() (end func()) {
	r.update(func() { r.installing = true })
	return func() { r.update(func() { r.installing, r.blobProgress, r.progress = false, time.Now(), time.Now() }) }
}
