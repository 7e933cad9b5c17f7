package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/shortlist/shortlist/engine"
)

// An index is the Shortlist file, which follows the store's log of changes.
//
// Invariant: petitions reflects every change up to the bookmark. The bookmark is saved in the same
// file, after the writes that it covers, so this holds after a crash and in any backup.
type index struct {
	db        *engine.DB
	petitions *engine.Collection[entry, int64]
	bookmarks *engine.Collection[change, int64] // holds one item
	store     *store
	logger    *slog.Logger

	// mu is held from reading rows to writing them, so an older row never replaces a newer one.
	mu sync.Mutex
}

func openIndex(path string, store *store, logger *slog.Logger) (*index, error) {
	// Writes need not wait for the disk: catchUp repeats whatever a crash loses.
	db, err := engine.Open(path, engine.LossWindow(time.Second))
	if errors.Is(err, engine.ErrCorrupt) {
		return nil, fmt.Errorf("%w; delete the file, and it is rebuilt from SQLite", err)
	} else if err != nil {
		return nil, err
	}
	x := &index{db: db, store: store, logger: logger}
	if err := x.define(); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return x, nil
}

func (x *index) define() (err error) {
	x.petitions, err = engine.Define(x.db, "petitions", func(e entry) int64 { return e.ID },
		engine.Text("title", func(e entry) string { return e.Title }),
		engine.Tag("topic", func(e entry) string { return e.Topic }),
		engine.Tag("country", func(e entry) string { return e.Country }),
		engine.Tag("locale", func(e entry) string { return e.Locale }),
		engine.Tag("status", func(e entry) string { return e.Status }),
		engine.Number("slot", func(e entry) int { return e.Slot }).If(func(e entry) bool { return e.Slot > 0 }),
		engine.Time("created", func(e entry) time.Time { return e.Created }),
		engine.Number("signatures", func(e entry) int { return e.Signatures }),
		engine.Number("day", func(e entry) int { return e.Day }),
		engine.Number("week", func(e entry) int { return e.Week }),
		engine.Number("month", func(e entry) int { return e.Month }),
	)
	if err != nil {
		return err
	}
	x.bookmarks, err = engine.Define(x.db, "bookmark", func(change) int64 { return 1 },
		engine.Number("revision", func(c change) int64 { return c.revision }),
		engine.Tag("token", func(c change) int64 { return c.token }),
	)
	return err
}

// catchUp brings the index up to date with all that SQLite has committed. It runs at boot and after
// each write. Of many calls at once, one does the work of those that waited.
func (x *index) catchUp(ctx context.Context) error {
	x.mu.Lock()
	defer x.mu.Unlock()

	bookmark, err := x.bookmarks.Summarize(ctx, engine.And(), "revision")
	if err != nil {
		return err
	}
	changes, err := x.store.changesFrom(ctx, int64(bookmark.Max))
	if err != nil {
		return err
	} else if len(changes) == 0 {
		return errors.New("the table of changes is empty, but must keep its newest row")
	}
	// The log lacks the bookmark if the index is new, another database's, ahead, or too far behind.
	found, err := x.bookmarks.Count(ctx, engine.Is("token", changes[0].token))
	switch {
	case err != nil:
		return err
	case found == 0 || x.petitions.Built().IsZero():
		err = x.startOver(ctx)
	case len(changes) == 1:
		return nil
	default:
		err = x.apply(ctx, changes[1:])
	}
	if err != nil {
		return err
	}
	return x.bookmarks.Put(changes[len(changes)-1])
}

// apply puts whole rows, freshly counted. Adding 1 to each score would be cheaper, but could not be
// repeated after a crash, and during a rebuild it would keep the signatures that have expired.
func (x *index) apply(ctx context.Context, changes []change) error {
	unseen := map[int64]bool{}
	for _, c := range changes {
		unseen[c.petition] = true
	}
	entries, err := x.store.entries(ctx, slices.Collect(maps.Keys(unseen)))
	if err != nil {
		return err
	}
	for _, e := range entries {
		delete(unseen, e.ID)
	}
	return x.petitions.Update(func(tx *engine.Tx[entry, int64]) error {
		return errors.Join(tx.Put(entries...), tx.Delete(slices.Collect(maps.Keys(unseen))...))
	})
}

func (x *index) startOver(ctx context.Context) error {
	x.logger.InfoContext(ctx, "building the index from SQLite")
	// The old bookmark must not outlive the petitions that it vouches for.
	if err := errors.Join(x.bookmarks.Delete(1), x.db.Sync()); err != nil {
		return err
	}
	return x.petitions.Rebuild(ctx, x.store.allEntries(ctx))
}

// rebuildEvery recounts every petition until ctx ends, which is how signatures leave the windows.
func (x *index) rebuildEvery(ctx context.Context, every time.Duration) error {
	return x.petitions.RebuildEvery(ctx, engine.Schedule{Every: every, Logger: x.logger}, x.store.allEntries(ctx))
}
