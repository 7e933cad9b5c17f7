package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/shortlist/shortlist/bench/internal/workload"
)

// loadFTS5 keeps the tags in a narrow table beside the index, and the texts nowhere.
func loadFTS5(ctx context.Context, _ string, petitions []workload.Petition, texts []string) (searchPeer, error) {
	db, err := openSQLite(ctx, `CREATE TABLE tags (petition INTEGER PRIMARY KEY, active INT, locale INT);
		CREATE VIRTUAL TABLE words USING fts5 (text, content = '', prefix = 3)`)
	if err != nil {
		return searchPeer{}, fmt.Errorf("%w (build with -tags sqlite_fts5)", err)
	}
	err = errors.Join(
		insertAll(ctx, db, "tags", petitions, func(p workload.Petition) []any { return []any{p.ID, p.Active, p.Locale} }),
		insertAll(ctx, db, "words (rowid, text)", petitions, func(p workload.Petition) []any { return []any{p.ID, texts[p.ID-1]} }),
	)
	if err == nil {
		_, err = db.ExecContext(ctx, "INSERT INTO words (words) VALUES ('optimize'); ANALYZE")
	}
	if err != nil {
		return searchPeer{}, errors.Join(err, db.Close())
	}

	prepare := func(s workload.RankedSearch) (pageQuery, error) {
		text := cmp.Or(s.Corrected, s.Text) // FTS5 allows no typos, so it is given the right word.
		if s.Prefix {
			text += "*"
		}
		from := "words WHERE words MATCH ?"
		if s.Tagged {
			from = "words CROSS JOIN tags ON petition = words.rowid WHERE words MATCH ? AND active = 1 AND locale = 0"
		}
		return sqlQueryOf(ctx, db, "words.rowid", from, fmt.Sprint("bm25(words) LIMIT ", workload.PageSize), text)
	}
	return searchPeer{name: "SQLite FTS5", prepare: prepare, close: func() { _ = db.Close() }}, nil
}
