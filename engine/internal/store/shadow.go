package store

import (
	"context"

	"github.com/shortlist/shortlist/engine/internal/codec"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/engine/internal/state"
)

const (
	// fewWrites is how many operations a shadow may expect to replay while writers are held up. They take
	// about as long as one small transaction.
	fewWrites = 100
	// maxCatchUps bounds the rounds before a swap. Replaying writes is faster than making them was, so the
	// rounds shrink, but writers that never pause could keep each above fewWrites.
	maxCatchUps = 8
)

// A shadow is a version that is built in the background, by a rebuild or a compaction, to replace a
// collection's head. It journals the writes that are published meanwhile and replays them on its own
// version, so that writers are held up only for the last few.
//
// It must observe the collection from before its content is read. Its methods, except Committed, are for
// one goroutine.
type shadow struct {
	c       *Collection
	journal state.Journal // the writes not yet replayed; guarded by db.mu

	version *state.Version
	tail    logTail // the writes replayed on version
}

// A logTail is the changes that follow a snapshot, as the file's log holds them.
type logTail struct {
	record []byte
	weight int
}

// Committed adds a commit's writes to the journal.
func (s *shadow) Committed(commit Commit) {
	if !commit.Change.Empty() || commit.Change.Now != field.NoTime {
		s.journal.Record(commit.Stored.Replayable(commit.Change, commit.Stored.Schema))
	}
}

// start takes the new items. It gives them the collection's links and metadata as they stand, which
// leaves no earlier write to links to be replayed.
// It returns the version that it took them from, which may be nil.
func (s *shadow) start(items *state.Version) *state.Version {
	s.c.db.mu.Lock()
	published := s.c.published
	s.journal.Links = nil
	s.c.db.mu.Unlock()

	s.version = items
	if published != nil {
		s.version.AdoptLinks(published.Links)
		s.version.Metadata = published.Metadata
	}
	return published
}

// catchUp replays the writes journaled since the last call, and returns how many there were.
func (s *shadow) catchUp() (int, error) {
	s.c.db.mu.Lock()
	journal := s.journal
	s.journal = state.Journal{}
	s.c.db.mu.Unlock()

	change := journal.Change()
	if change.Empty() && change.Now == field.NoTime {
		return 0, nil
	}
	// Deletions go first, so that the other items can take rows near their neighbours'.
	next, err := s.version.Apply(deletionsOf(change))
	if err != nil {
		return 0, err
	}
	next, err = next.Apply(change)
	if err != nil {
		return 0, err
	}
	s.version = next
	s.tail.record = codec.AppendChange(s.tail.record, change)
	s.tail.weight += change.Weight()
	return len(change.Ops) + len(change.Links), nil
}

func deletionsOf(change state.Change) state.Change {
	var deletions state.Change
	for _, op := range change.Ops {
		if op.Kind == mutation.Delete {
			deletions.Ops = append(deletions.Ops, op)
		}
	}
	return deletions
}

// swap catches up until few writes are left, and then calls install with the writers held up.
// install must catch up once more before it uses the version.
func (s *shadow) swap(ctx context.Context, install func() error) error {
	for range maxCatchUps {
		replayed, err := s.catchUp()
		if err != nil {
			return err
		}
		if replayed <= fewWrites {
			break
		}
	}
	return s.c.exclusively(func() error {
		if err := ctx.Err(); err != nil {
			return s.c.db.closedOr(err)
		}
		return install()
	})
}
