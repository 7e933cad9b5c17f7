package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/cache"
)

// A site is the database, the index of it, and the cache of rows.
type site struct {
	store  *store
	index  *index
	pages  *cache.Cache[petition, int64]
	logger *slog.Logger
}

// openSite restores the site in a folder, or generates one with that many petitions.
func openSite(ctx context.Context, folder string, petitions int, now func() time.Time, logger *slog.Logger) (*site, error) {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	store, err := openStore(filepath.Join(folder, "petitions.db"), now)
	if err != nil {
		return nil, err
	}
	// The index's lock keeps a second server out of the folder, so it is taken before any write.
	index, err := openIndex(filepath.Join(folder, "index.db"), store, logger)
	if err != nil {
		return nil, errors.Join(err, store.close())
	}
	s := &site{store: store, index: index, logger: logger}
	if err := s.prepare(ctx, petitions); err != nil {
		return nil, errors.Join(fmt.Errorf("open the site in %s: %w", folder, err), s.close())
	}
	return s, nil
}

func (s *site) prepare(ctx context.Context, petitions int) (err error) {
	if err := seedIfNew(ctx, s.store, petitions, s.logger); err != nil {
		return fmt.Errorf("petitions.db: %w", err)
	}
	if s.pages, err = cache.New[petition](s.index.petitions, cache.Options{}); err != nil {
		return err
	}
	return s.index.catchUp(ctx)
}

func (s *site) close() error { return errors.Join(s.index.db.Close(), s.store.close()) }

// sign commits to SQLite first and writes to the index second. That write drops the cached pages
// which it spoils, and those who load them again find the new row.
func (s *site) sign(ctx context.Context, id int64, signer string) error {
	ctx = context.WithoutCancel(ctx) // a visitor who hangs up must not come between the two steps
	if err := s.store.addSignature(ctx, id, signer); err != nil {
		return err
	}
	if err := s.index.catchUp(ctx); err != nil {
		// The signature is safe, and the next call takes it from the log.
		s.logger.ErrorContext(ctx, "the index is behind", "error", err)
	}
	return nil
}

// A list is a page of petitions, ready to show.
type list struct {
	engine.Page[int64]
	Cards []card
}

// A card is a petition in a list. Recent is its signatures in a Period such as "week", if it has one.
type card struct {
	Petition petition // named, since templates are slow to find the fields of an embedded struct
	Recent   int
	Period   string
}

// list takes ids from a view and their rows from SQLite, or both from the cache.
func (s *site) list(ctx context.Context, view engine.View[int64], q engine.Query, period string) (list, error) {
	page, err := s.pages.GetAt(ctx, view, q, s.store.petitions)
	if err != nil {
		return list{}, err
	}
	cards := make([]card, len(page.Rows))
	for i, p := range page.Rows {
		cards[i] = card{Petition: p, Period: period}
		if period != "" {
			if cards[i].Recent, err = score(ctx, view, p.ID, period); err != nil {
				return list{}, err
			}
		}
	}
	return list{page.Page, cards}, nil
}

// score reads a number from the view, so that the figures beside a list are those that ordered it.
func score(ctx context.Context, view engine.View[int64], id int64, field string) (int, error) {
	summary, err := view.Summarize(ctx, engine.IDs(id), field)
	return int(summary.Sum), err
}
