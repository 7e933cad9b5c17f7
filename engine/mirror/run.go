package mirror

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"time"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/mirror/internal/capture"
)

// run is the mirror's goroutine. It follows the source, and starts again after any failure.
func (m *Mirror) run() {
	defer close(m.stopped)
	var pause backOff
	for {
		before := m.progress.now().asOf
		err := m.attempt(m.life)
		if m.life.Err() != nil {
			return
		}
		if err := m.collection.Writable(); err != nil {
			m.fail(m.life, err)
			m.releaseReader(m.life) // The collection has been dropped, and its position with it.
			m.stop()
			return
		}
		if caughtUp := !m.progress.now().asOf.Equal(before); caughtUp {
			pause = backOff{}
		}
		if !errors.Is(err, errDeposed) {
			m.fail(m.life, err)
		}
		if pause.wait(m.life) != nil {
			return
		}
	}
}

// attempt follows the source until that fails.
func (m *Mirror) attempt(ctx context.Context) error {
	// If the type of the ids has changed, nothing can be written before a rebuild, not even a position.
	if errors.Is(m.collection.Current().Err, engine.ErrNotBuilt) {
		if err := m.target.load(ctx, func(*engine.ItemError) {}); err != nil {
			return err
		}
	}
	if m.collection.DB().Shared() {
		return m.followInTurn(ctx)
	}
	return m.follow(ctx)
}

// follow resumes from the saved position, and starts afresh whenever the source cannot go on from that.
func (m *Mirror) follow(ctx context.Context) error {
	from := m.saved.position()
	var pause backOff
	for {
		if !from.Usable() {
			fresh, err := m.newReader(ctx)
			if err != nil {
				return err
			}
			from = fresh
		}
		m.progress.update(func(s *report) { s.reader = from.Reader })
		err := m.followFrom(ctx, from)
		if !errors.Is(err, capture.ErrLost) {
			return err
		}
		m.progress.note(err)
		m.logger.WarnContext(ctx, "the position is lost", "error", err)
		from.Source = nil
		if err := pause.wait(ctx); err != nil {
			return err
		}
	}
}

// reader returns the id by which the source knows this index, or "". It outlasts a drop of the collection.
func (m *Mirror) reader() string { return cmp.Or(m.saved.position().Reader, m.progress.now().reader) }

// releaseReader frees the reader of a mirror that has failed. The failure may fail this too, and is the
// error that matters.
func (m *Mirror) releaseReader(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), capture.CloseTimeout)
	defer cancel()
	if reader := m.reader(); reader != "" {
		_ = m.source.Release(ctx, reader)
	}
}

// waiting implements [capture.Reader.Waiting]. A wait that lasts is reported like a failure.
func (m *Mirror) waiting(what string) (done func()) {
	const long = 5 * time.Second
	m.progress.update(func(s *report) { s.waitingFor = what })
	warning := time.AfterFunc(long, func() {
		m.progress.note(errors.New("waiting for " + what))
		m.logger.Warn("following the database is held up", "waiting_for", what)
	})
	return func() {
		warning.Stop()
		m.progress.update(func(s *report) { s.waitingFor = "" })
	}
}

// newReader releases the index's reader, and saves a new one with no position.
//
// Keeping the old id would go wrong in two ways. Two servers that started from copies of one file would
// fight over it for ever. And after a crash in the middle of the load, the old position could seem to fit
// the new slot.
func (m *Mirror) newReader(ctx context.Context) (position, error) {
	if old := m.reader(); old != "" {
		if err := m.source.Release(ctx, old); err != nil {
			return position{}, err
		}
	}
	fresh := position{Reader: newID()}
	if err := m.saved.savePosition(m.claim.ID, fresh); err != nil {
		return position{}, err
	}
	return fresh, m.collection.DB().Sync()
}

// newID returns 80 random bits, as lower-case letters and digits.
func newID() string { return strings.ToLower(rand.Text()[:16]) }

func (m *Mirror) fail(ctx context.Context, err error) {
	m.progress.fail(err)
	m.logger.ErrorContext(ctx, "following the database failed", "error", err)
}

// A backOff is a pause that doubles each time. The zero backOff starts with the shortest.
type backOff struct {
	last time.Duration
}

func (b *backOff) wait(ctx context.Context) error {
	const shortest, longest = 20 * time.Millisecond, 5 * time.Second
	b.last = min(max(2*b.last, shortest), longest)
	select {
	case <-time.After(b.last):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
