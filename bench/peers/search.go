package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/shortlist/shortlist/bench/internal/workload"
	"github.com/shortlist/shortlist/engine"
)

// search measures a substring search combined with two tag conditions, with a sorted page and a total.
// It also reports the memory that the text field takes.
func search(ctx context.Context, r run) (err error) {
	petitions := workload.Petitions(r.items)
	titles := workload.Titles(r.items)
	ours, db, err := r.restoreWithText(ctx, petitions, titles, workload.DefineTitled)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()

	// For LIKE, SQLite gets an index that holds the filter's matches in order, with their titles.
	sqlite, err := openSQLite(ctx, "CREATE TABLE titled (id INTEGER PRIMARY KEY, active INT, locale INT, weekly INT, title TEXT)")
	if err != nil {
		return err
	}
	defer func() { _ = sqlite.Close() }()
	err = insertAll(ctx, sqlite, "titled", petitions, func(p workload.Petition) []any { return []any{p.ID, p.Active, p.Locale, p.Weekly, titles[p.ID-1]} })
	if err != nil {
		return err
	}
	_, err = sqlite.ExecContext(ctx, `CREATE INDEX covering ON titled (active, locale, weekly, id, title);
		CREATE VIRTUAL TABLE trigrams USING fts5 (title, content = titled, content_rowid = id, tokenize = trigram);
		INSERT INTO trigrams (trigrams) VALUES ('rebuild'), ('optimize'); ANALYZE`)
	if err != nil {
		return fmt.Errorf("%w (build with -tags sqlite_fts5)", err)
	}

	r.header("Needle", "Matches", "Shortlist", "p99", "SQLite LIKE", "SQLite FTS5 trigram")
	for _, s := range workload.Searches() {
		const broad = " active = 1 AND locale = 0"
		type variant struct{ from, argument string }
		variants := []variant{{"titled WHERE title LIKE ? AND" + broad, "%" + s.Needle + "%"}}
		if len(s.Needle) >= 3 { // A trigram index cannot look up a shorter needle.
			variants = append(variants, variant{"trigrams CROSS JOIN titled ON id = trigrams.rowid WHERE trigrams MATCH ? AND" + broad, strconv.Quote(s.Needle)})
		}
		ourQuery := indexQuery(ctx, ours, s.Query())
		calls := []func() error{ourQuery.call}
		var a answer
		for _, v := range variants {
			theirs, err := sqlQuery(ctx, sqlite, v.from, fmt.Sprint("weekly DESC, id DESC LIMIT ", workload.PageSize), v.argument)
			if err != nil {
				return fmt.Errorf("%s: %w", s.Name, err)
			}
			a, err = checkAgreement(ourQuery, theirs, sameID)
			if err != nil {
				return fmt.Errorf("%s: %w", s.Name, err)
			}
			calls = append(calls, theirs.call)
		}
		times, err := r.compare(calls...)
		if err != nil {
			return err
		}
		r.row(append([]string{s.Name, thousands(a.total)}, timeCells(times)...)...)
	}
	return nil
}

// A textDefinition defines the petitions with a field for their texts.
type textDefinition func(*engine.DB, []string) (*petitionIndex, error)

// restoreWithText builds, saves and restores the petitions, and reports what their texts cost.
func (r run) restoreWithText(ctx context.Context, petitions []workload.Petition, titles []string, define textDefinition) (c *petitionIndex, db *engine.DB, err error) {
	open := func() (err error) {
		db, err = engine.Open(filepath.Join(r.dir, "titled.db"))
		if err != nil {
			return err
		}
		c, err = define(db, titles)
		return err
	}
	if err := open(); err != nil {
		return nil, nil, err
	}
	rebuild, err := timed(func() error { return c.Rebuild(ctx, engine.Slice(petitions)) })
	if err := errors.Join(err, db.Close()); err != nil {
		return nil, nil, err
	}
	// Drop the references to the closed index, so that it is collected before the restore is measured.
	c = nil
	db = nil
	var restore time.Duration
	heap, err := heapGrowth(func() (err error) {
		restore, err = timed(open)
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	var untitled *petitionIndex
	untitledHeap, err := heapGrowth(func() (err error) {
		untitled, err = buildPetitions(ctx, engine.OpenMemory(), petitions)
		return err
	})
	runtime.KeepAlive(untitled)
	textHeap := heap - untitledHeap
	text := int64(len(strings.Join(titles, "")))
	r.printf("%d petitions with %s of text, which take %s of heap (%s×). Rebuild %s, restore %s.\n\n",
		len(petitions), megabytes(text), megabytes(textHeap), formatNumber(float64(textHeap)/float64(text)), formatDuration(rebuild), formatDuration(restore))
	return c, db, err
}
