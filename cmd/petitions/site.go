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

// A site holds the SQLite database, the Shortlist index of it, and a cache of pages of rows.
type site struct {
	store  *store
	index  *index
	pages  *cache.Cache[petition, int64]
	logger *slog.Logger
}

// openSite opens the site that is stored in folder. If there is none, it creates one with the given
// number of generated petitions.
func openSite(ctx context.Context, folder string, petitions int, logger *slog.Logger) (*site, error) {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	store, err := openStore(filepath.Join(folder, "petitions.db"))
	if err != nil {
		return nil, err
	}
	// Opening the index locks its file, which keeps a second server out of the folder. It must
	// therefore come before any write to SQLite.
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

// prepare fills a new database, creates the cache and brings the index up to date.
func (s *site) prepare(ctx context.Context, petitions int) error {
	if err := seedIfNew(ctx, s.store, petitions, s.logger); err != nil {
		return fmt.Errorf("petitions.db: %w", err)
	}
	if err := upgrade(ctx, s.store, s.index.db); err != nil {
		return fmt.Errorf("upgrade petitions.db: %w", err)
	}
	pages, err := cache.New[petition](s.index.petitions, cache.Options{})
	if err != nil {
		return err
	}
	s.pages = pages
	return s.index.follow(ctx)
}

func (s *site) close() error { return errors.Join(s.index.close(), s.store.close()) }

// sign records a signature. The mirror would bring it to the index in a moment anyway. Waiting for that
// lets the signer see it on the very next page.
func (s *site) sign(ctx context.Context, id int64, signer string) error {
	if err := s.store.addSignature(ctx, id, signer); err != nil {
		return err
	}
	const patience = 5 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if err := s.index.mirror.CatchUp(ctx); err != nil {
		s.logger.WarnContext(ctx, "the index is behind", "error", err) // The signature is safe in SQLite.
	}
	return nil
}

// A list is a page of petitions, ready to show.
type list struct {
	engine.Page[int64]
	Cards []card
}

// A card is one petition in a list.
type card struct {
	// Petition is not embedded, because templates are slow to find the fields of an embedded struct.
	Petition   petition
	Title      []piece // only in the results of a search
	Signatures int
	// Recent is the number of signatures in Period, which is "day", "week" or "month". Period is
	// empty in a list that shows no such number.
	Recent int
	Period string
}

// list runs a query on a view and loads the matching rows from SQLite, unless the page is cached.
// If period is not empty, each card also gets its petition's number of signatures in that period.
func (s *site) list(ctx context.Context, view engine.View[int64], q engine.Query, period string) (list, error) {
	page, err := s.pages.GetAt(ctx, view, q, s.store.petitions)
	if err != nil {
		return list{}, err
	}
	cards := make([]card, len(page.Rows))
	for i, p := range page.Rows {
		cards[i] = card{Petition: p, Period: period}
		cards[i].Signatures, err = score(ctx, view, p.ID, "signatures")
		if err != nil {
			return list{}, err
		}
		if period == "" {
			continue
		}
		cards[i].Recent, err = score(ctx, view, p.ID, period)
		if err != nil {
			return list{}, err
		}
	}
	return list{Page: page.Page, Cards: cards}, nil
}

// score returns one petition's value of a number or a window. It reads the view and not SQLite, so that
// the numbers shown in a list are the ones that the list was sorted by.
func score(ctx context.Context, view engine.View[int64], id int64, field string) (int, error) {
	summary, err := view.Summarize(ctx, engine.IDs(id), field)
	return int(summary.Sum), err
}
