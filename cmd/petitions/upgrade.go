package main

import (
	"context"
	_ "embed"
	"errors"

	"github.com/shortlist/shortlist/engine"
)

//go:embed upgrade.sql
var upgradeSQL string

// upgrade converts a data folder that the first release made. A new site that copies this one needs none of it.
func upgrade(ctx context.Context, s *store, db *engine.DB) error {
	if err := db.Drop("bookmark"); err != nil && !errors.Is(err, engine.ErrNotFound) {
		return err
	}
	var outdated bool
	const query = `SELECT count(*) FROM pragma_table_info('petitions') WHERE name = 'signatures'`
	if err := s.writer.QueryRowContext(ctx, query).Scan(&outdated); err != nil || !outdated {
		return err
	}
	tx, err := s.writer.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // This does nothing after Commit.
	if _, err := tx.ExecContext(ctx, upgradeSQL+triggers); err != nil {
		return err
	}
	return tx.Commit()
}
