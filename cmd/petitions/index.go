package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/mirror"
)

const (
	day = 24 * time.Hour
	// step is the shortest of the windows' steps. SQLite sums the signatures by it.
	step = 10 * time.Minute
)

// An index is the Shortlist database, and the mirror that keeps it in step with SQLite.
type index struct {
	db        *engine.DB
	petitions *engine.Collection[indexItem, int64]
	mirror    *mirror.Mirror // nil until follow has returned
	store     *store
	logger    *slog.Logger
}

func openIndex(path string, store *store, logger *slog.Logger) (*index, error) {
	// Writes need not wait for the disk: the mirror repeats whatever a crash loses.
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

// define declares the collection and its indexed fields.
func (x *index) define() (err error) {
	x.petitions, err = engine.Define(x.db, "petitions", func(p indexItem) int64 { return p.ID },
		engine.Words("title", func(p indexItem) string { return p.Title }),
		engine.Tag("topic", func(p indexItem) string { return p.Topic }),
		engine.Tag("country", func(p indexItem) string { return p.Country }),
		engine.Tag("locale", func(p indexItem) string { return p.Locale }),
		engine.Tag("status", func(p indexItem) string { return p.Status }),
		engine.Number("slot", func(p indexItem) int { return p.Slot }).If(func(p indexItem) bool { return p.Slot > 0 }),
		engine.Time("created", func(p indexItem) time.Time { return p.Created }),
		engine.Number("signatures", func(p indexItem) int { return p.Signatures }),
		engine.Counter("recent", indexItem.recentSignatures,
			engine.Window("day", day, step),
			engine.Window("week", 7*day, time.Hour),
			engine.Window("month", 30*day, time.Hour),
			engine.Decay("trending", 6*time.Hour),
		),
	)
	return err
}

// follow starts the mirror, and returns when the index can serve. From then on, whatever any program
// writes to either table reaches the index.
func (x *index) follow(ctx context.Context) (err error) {
	x.mirror, err = mirror.Start(ctx, x.petitions, mirror.Config[indexItem, int64]{
		Changes: mirror.Triggers(x.store.writer, mirror.SQLite, "shortlist",
			mirror.Table{Name: "petitions", ID: "id"},
			mirror.Table{Name: "signatures", ID: "petition"},
		),
		All:    x.store.allIndexItems,
		ByID:   x.store.indexItems,
		Logger: x.logger,
	})
	return err
}

func (x *index) close() error {
	if x.mirror == nil {
		return x.db.Close()
	}
	return errors.Join(x.mirror.Close(), x.db.Close())
}

// rebuildEvery is for the flag -rebuild. The mirror and the counter keep every list right without it.
func (x *index) rebuildEvery(ctx context.Context, interval time.Duration) error {
	schedule := engine.Schedule{Every: interval, Logger: x.logger}
	return x.petitions.RebuildEvery(ctx, schedule, x.store.allIndexItems(ctx), engine.SkipBadItems(nil)) // The mirror reports those.
}
