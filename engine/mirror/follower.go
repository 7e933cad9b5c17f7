package mirror

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/internal/store"
	"github.com/shortlist/shortlist/engine/mirror/internal/capture"
)

const (
	// checkEvery is how often the stream is marked, which measures the lag, and its position is confirmed.
	checkEvery = time.Second

	// Reading an item by id and replacing it costs a few times what a rebuild spends on it. So a change to
	// more than one item in rebuildFromOneIn becomes a rebuild, unless it names no more than leastMaxIDs.
	rebuildFromOneIn = 4
	leastMaxIDs      = 1000
)

// A follower applies one stream to the index. It lasts as long as that stream's connection.
//
// It is right because of three rules:
//
//   - A stream gives an id only once the change is visible, and the row is read after that. So the index
//     gets that state of the row or a later one, and any later one is on its way in the stream too.
//   - One goroutine reads rows and writes them, so an older row never replaces a newer one.
//   - A position is never saved before its data, and is confirmed only once it is on the disk.
type follower struct {
	*Mirror
	stream  capture.Stream
	reader  string
	leftOut leftOut

	// These are positions in the source.
	applied string // the index is up to date with it
	written string // the last that was committed to the index
	synced  string // the last that is known to be on the disk
}

// A mark is a call of Stream.Mark that the index has yet to reach.
type mark struct {
	request uint64 // the latest by then
	at      time.Time
}

// followFrom opens a stream and applies it until it fails.
func (m *Mirror) followFrom(ctx context.Context, from position) error {
	stream, err := m.source.Open(ctx, capture.Reader{
		ID:        from.Reader,
		Position:  string(from.Source),
		Temporary: !m.collection.DB().Durable(),
		MaxIDs:    func() int { return min(max(m.target.size()/rebuildFromOneIn, leastMaxIDs), capture.MostIDs) },
		Waiting:   m.waiting,
	})
	if err != nil {
		return err
	}
	defer stream.Close()
	m.progress.update(func(s *report) { s.Following = true })
	defer m.progress.update(func(s *report) { s.Following = false })

	f := &follower{Mirror: m, stream: stream, reader: from.Reader, leftOut: m.saved.leftOut()}
	f.applied = string(from.Source)
	f.written = f.applied
	f.publishLeftOut()
	err = f.run(ctx)

	if ctx.Err() != nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), capture.CloseTimeout)
		defer cancel()
		_ = f.confirm(ctx) // If this fails, the next start repeats a few changes.
	}
	return err
}

func (f *follower) run(ctx context.Context) error {
	ticks := time.NewTicker(checkEvery)
	defer ticks.Stop()
	var pending *mark
	markDue := true
	// The items that were left out are read again, since the program may have been mended.
	retry := f.leftOut.ids()
	for {
		if now := f.progress.now(); pending == nil && (markDue || now.request > now.answered) {
			pending = &mark{request: now.request, at: time.Now()}
			markDue = false
			retry = append(retry, f.leftOut.someUnreadable()...)
			if err := f.stream.Mark(ctx); err != nil {
				return err
			}
			if err := f.applyRepairs(ctx); err != nil {
				return err
			}
		}

		batch, err := f.stream.Read(ctx)
		if err != nil {
			return err
		}
		if err := f.applyUntilDone(ctx, batch, retry); err != nil {
			return err
		}
		retry = nil
		if pending != nil && batch.Marked {
			f.progress.answer(pending.request, pending.at)
			if f.progress.now().request > pending.request {
				signal(f.progress.requested)
			}
			pending = nil
		}

		select {
		case <-f.stream.Ready():
		case <-f.progress.requested:
		case <-ticks.C:
			markDue = true
			if err := f.confirm(ctx); err != nil {
				return err
			}
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// applyUntilDone tries a batch again and again. The fault is not the stream's, so that stays open.
func (f *follower) applyUntilDone(ctx context.Context, batch capture.Batch, retry []string) error {
	var pause backOff
	for {
		var err error
		if batch.All || f.applied == "" || !f.target.built() {
			err = f.load(ctx, batch.Position)
		} else {
			err = f.apply(ctx, batch, retry)
		}
		if err == nil || ctx.Err() != nil || errors.Is(err, errDeposed) || f.collection.Writable() != nil {
			return err
		}
		f.fail(ctx, err)
		if err := pause.wait(ctx); err != nil {
			return err
		}
	}
}

// load replaces the content with All. The position follows in a commit of its own. A crash between the two
// leaves the new content with the old position or with none, and either is only a reason to read again.
func (f *follower) load(ctx context.Context, source string) error {
	f.progress.update(func(s *report) { s.Loading = true })
	defer f.progress.update(func(s *report) { s.Loading = false })
	start := time.Now()
	left := leftOut{}
	if err := f.target.load(ctx, func(bad *engine.ItemError) { left.add(bad) }); err != nil {
		return err
	}
	if err := f.commit(ctx, edit{}, left, source); err != nil {
		return err
	}
	f.logger.InfoContext(ctx, "loaded", "took", time.Since(start))
	return nil
}

// apply reads the ids of a batch and some more, and writes them as one transaction.
func (f *follower) apply(ctx context.Context, batch capture.Batch, retry []string) error {
	if len(batch.IDs)+len(retry) == 0 {
		f.applied = batch.Position // It is saved at the next check, which spares the disk.
		return nil
	}
	r := newReading(f.target, f.leftOut)
	if err := r.readAll(ctx, slices.Concat(retry, batch.IDs)); err != nil {
		return err
	}
	if len(r.edit.ops)+len(r.edit.follows) == 0 && r.leftOut.equal(f.leftOut) {
		f.applied = batch.Position
		return nil
	}
	return f.commit(ctx, r.edit, r.leftOut, batch.Position)
}

// commit writes an edit, what is left out after it, and the position that it reaches, as one transaction.
func (f *follower) commit(ctx context.Context, e edit, left leftOut, source string) error {
	leftOutChanged := !left.equal(f.leftOut)
	err := f.saved.updateAs(f.claim.ID, func(tx *store.Tx) error {
		save(f.saved, tx, positionRecord, f.position(source))
		if leftOutChanged {
			save(f.saved, tx, leftOutRecord, left.records())
		}
		return e.apply(tx)
	})
	if err != nil {
		return fmt.Errorf("write to the index: %w", err)
	}
	f.applied = source
	f.written = source
	if leftOutChanged {
		for _, bad := range left.newSince(f.leftOut) {
			f.logger.WarnContext(ctx, "an item is left out", "error", bad)
		}
		f.leftOut = left
		f.publishLeftOut()
	}
	return nil
}

func (f *follower) position(source string) position {
	return position{Reader: f.reader, Source: []byte(source), AsOf: f.progress.now().asOf}
}

func (f *follower) publishLeftOut() {
	errs := f.leftOut.errors()
	f.progress.update(func(s *report) { s.LeftOut = errs })
}

// confirm puts the applied position on the disk, and then lets the source forget what came before it.
func (f *follower) confirm(ctx context.Context) error {
	if err := f.collection.Writable(); err != nil || f.applied == "" {
		return err
	}
	if f.written != f.applied {
		if err := f.saved.savePosition(f.claim.ID, f.position(f.applied)); err != nil {
			return err
		}
		f.written = f.applied
	}
	if f.synced != f.written {
		if err := f.collection.DB().Sync(); err != nil {
			return err
		}
		f.synced = f.written
	}
	return f.stream.Confirm(ctx, f.synced)
}
