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

// An index is the Shortlist database. It stays up to date by applying the store's change log, and
// its bookmark records the last change that it has applied.
//
// Invariant: petitions reflects every change up to the bookmark. The bookmark is saved in the same
// file, after the writes that it covers, so this holds after a crash and in any backup.
type index struct {
	db        *engine.DB
	petitions *engine.Collection[indexItem, int64]
	bookmarks *engine.Collection[change, int64] // holds only the item with bookmarkID
	store     *store
	logger    *slog.Logger

	// mu is held from reading rows in SQLite until they are written to the index, so that an older
	// copy of a row never replaces a newer one.
	mu sync.Mutex
}

const bookmarkID = 1

func openIndex(path string, store *store, logger *slog.Logger) (*index, error) {
	// Writes need not wait for the disk: catchUp repeats whatever a crash loses.
	db, err := engine.Open(path, engine.LossWindow(time.Second))
	if errors.Is(err, engine.ErrCorrupt) {
		return nil, fmt.Errorf("%w; delete the file, and it is rebuilt from SQLite", err)
	}
	if err != nil {
		return nil, err
	}
	x := &index{db: db, store: store, logger: logger}
	if err := x.define(); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return x, nil
}

// define declares the two collections and their indexed fields.
func (x *index) define() (err error) {
	x.petitions, err = engine.Define(x.db, "petitions", func(p indexItem) int64 { return p.ID },
		engine.Text("title", func(p indexItem) string { return p.Title }),
		engine.Tag("topic", func(p indexItem) string { return p.Topic }),
		engine.Tag("country", func(p indexItem) string { return p.Country }),
		engine.Tag("locale", func(p indexItem) string { return p.Locale }),
		engine.Tag("status", func(p indexItem) string { return p.Status }),
		engine.Number("slot", func(p indexItem) int { return p.Slot }).If(func(p indexItem) bool { return p.Slot > 0 }),
		engine.Time("created", func(p indexItem) time.Time { return p.Created }),
		engine.Number("signatures", func(p indexItem) int { return p.Signatures }),
		engine.Number("day", func(p indexItem) int { return p.Day }),
		engine.Number("week", func(p indexItem) int { return p.Week }),
		engine.Number("month", func(p indexItem) int { return p.Month }),
	)
	if err != nil {
		return err
	}
	x.bookmarks, err = engine.Define(x.db, "bookmark", func(change) int64 { return bookmarkID },
		engine.Number("revision", func(c change) int64 { return c.revision }),
		engine.Tag("token", func(c change) int64 { return c.token }),
	)
	return err
}

// catchUp brings the index up to date with all that SQLite has committed. It runs at startup and
// after each write. When several calls are waiting for the lock, the first to get it applies the
// changes of all of them, and the rest find nothing to do.
func (x *index) catchUp(ctx context.Context) error {
	x.mu.Lock()
	defer x.mu.Unlock()

	// There is at most one bookmark, so the highest revision is its revision.
	revisions, err := x.bookmarks.Summarize(ctx, engine.And(), "revision")
	if err != nil {
		return err
	}
	changes, err := x.store.changesFrom(ctx, int64(revisions.Max))
	if err != nil {
		return err
	}
	if len(changes) == 0 {
		return errors.New("the table of changes is empty, but must keep its newest row")
	}

	// The first change should be the bookmarked one. It is not if the index is new, belongs to
	// another database, is ahead of this database, or is so far behind that the log was trimmed.
	matches, err := x.bookmarks.Count(ctx, engine.Is("token", changes[0].token))
	if err != nil {
		return err
	}
	bookmarkInLog := matches > 0
	built := !x.petitions.Built().IsZero()
	pending := changes[1:]
	switch {
	case !bookmarkInLog || !built:
		err = x.rebuildFromScratch(ctx)
	case len(pending) == 0:
		return nil
	default:
		err = x.apply(ctx, pending)
	}
	if err != nil {
		return err
	}
	newest := changes[len(changes)-1]
	return x.bookmarks.Put(newest)
}

// apply reads the changed petitions from SQLite, with their signatures counted afresh, and replaces
// them in the index. It deletes from the index those that SQLite no longer has.
//
// Adding 1 to each score would be cheaper, but has two faults. An Add that is repeated after a
// crash counts twice. And an Add during a rebuild overrides the rebuild's count with the old total,
// which includes signatures that have expired.
func (x *index) apply(ctx context.Context, changes []change) error {
	changed := map[int64]bool{}
	for _, c := range changes {
		changed[c.petition] = true
	}
	items, err := x.store.indexItems(ctx, slices.Collect(maps.Keys(changed)))
	if err != nil {
		return err
	}
	deleted := maps.Clone(changed)
	for _, item := range items {
		delete(deleted, item.ID)
	}
	return x.petitions.Update(func(tx *engine.Tx[indexItem, int64]) error {
		if err := tx.Put(items...); err != nil {
			return err
		}
		return tx.Delete(slices.Collect(maps.Keys(deleted))...)
	})
}

// rebuildFromScratch discards the bookmark and indexes every petition in SQLite.
func (x *index) rebuildFromScratch(ctx context.Context) error {
	x.logger.InfoContext(ctx, "building the index from SQLite")
	// The old bookmark describes the old petitions. Its deletion must reach the disk before they are
	// replaced, or a crash could leave it beside the new ones.
	if err := x.bookmarks.Delete(bookmarkID); err != nil {
		return err
	}
	if err := x.db.Sync(); err != nil {
		return err
	}
	return x.petitions.Rebuild(ctx, x.store.allIndexItems(ctx))
}

// rebuildEvery recounts every petition's signatures at an interval, until ctx ends. Nothing is
// written when a signature grows old, so this is what takes it out of the day, week and month counts.
func (x *index) rebuildEvery(ctx context.Context, interval time.Duration) error {
	schedule := engine.Schedule{Every: interval, Logger: x.logger}
	return x.petitions.RebuildEvery(ctx, schedule, x.store.allIndexItems(ctx))
}
