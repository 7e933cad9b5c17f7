package main

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"iter"
	"net/url"
	"runtime"
	"time"

	_ "modernc.org/sqlite" // the driver, in pure Go

	"github.com/shortlist/shortlist/engine"
)

// A petition is a row of the petitions table. schema.sql describes its columns.
type petition struct {
	ID                             int64
	Title, Summary                 string
	Topic, Country, Locale, Status string
	Slot                           int
	Created                        time.Time
}

func petitionID(p petition) int64 { return p.ID }

// An indexItem is a petition as it is given to the index: its row, and its signatures.
type indexItem struct {
	petition
	Signatures int
	// ByStep counts the signatures of about the past month, by the second at which their step starts.
	ByStep map[int64]int
}

func (item indexItem) recentSignatures() iter.Seq2[time.Time, int] {
	return func(yield func(time.Time, int) bool) {
		for start, count := range item.ByStep {
			if !yield(time.Unix(start, 0), count) {
				return
			}
		}
	}
}

// A store is the SQLite database, the source of truth.
type store struct {
	// SQLite allows one writer at a time. The writer pool has a single connection, so that concurrent
	// writes queue for it instead of polling SQLite's lock.
	writer, readers *sql.DB
}

func openStore(path string) (*store, error) {
	source := "file:" + url.PathEscape(path) + "?_pragma=busy_timeout(10000)"
	writer, err := sql.Open("sqlite", source+"&_pragma=journal_mode(WAL)&_pragma=foreign_keys(ON)")
	if err != nil {
		return nil, err
	}
	readers, err := sql.Open("sqlite", source+"&_pragma=query_only(ON)")
	if err != nil {
		return nil, errors.Join(err, writer.Close())
	}
	connections := 2 + runtime.GOMAXPROCS(0) // A rebuild holds one for as long as it runs.
	writer.SetMaxOpenConns(1)
	readers.SetMaxOpenConns(connections)
	readers.SetMaxIdleConns(connections)
	return &store{writer: writer, readers: readers}, nil
}

func (s *store) close() error { return errors.Join(s.readers.Close(), s.writer.Close()) }

const (
	countSignatures  = `(SELECT count(*) FROM signatures WHERE petition = id)`
	columns          = `id, title, summary, topic, country, locale, status, slot, created`
	selectIndexItems = `SELECT ` + columns + `, ` + countSignatures + `,
		(SELECT json_group_object(start, n) FROM (
			SELECT signed / :step * :step AS start, count(*) AS n FROM signatures
			WHERE petition = id AND signed > unixepoch() - 31 * 86400 GROUP BY start))
		FROM petitions`
	whereIDs = ` WHERE id IN (SELECT value FROM json_each(:ids))`
)

// petitions fetches rows by primary key, in the order of the ids.
func (s *store) petitions(ctx context.Context, ids []int64) ([]petition, error) {
	const query = `SELECT ` + columns + ` FROM petitions` + whereIDs
	rows, err := collect(engine.SQL(ctx, s.readers, scanPetition, query, idList(ids)))
	return engine.Arrange(ids, rows, petitionID), err
}

var stepSeconds = sql.Named("step", int(step.Seconds()))

// indexItems returns a source of the petitions with the given ids.
func (s *store) indexItems(ctx context.Context, ids []int64) iter.Seq2[indexItem, error] {
	return engine.SQL(ctx, s.readers, scanIndexItem, selectIndexItems+whereIDs, stepSeconds, idList(ids))
}

// allIndexItems returns a source of every petition.
func (s *store) allIndexItems(ctx context.Context) iter.Seq2[indexItem, error] {
	return engine.SQL(ctx, s.readers, scanIndexItem, selectIndexItems, stepSeconds)
}

// addSignature inserts a signature, unless the petition is not open or the signer has already signed it.
func (s *store) addSignature(ctx context.Context, id int64, signer string) error {
	_, err := s.writer.ExecContext(ctx, `
		INSERT INTO signatures (petition, signer, signed)
		SELECT id, ?, ? FROM petitions WHERE id = ? AND status = 'open'
		ON CONFLICT DO NOTHING`, signer, time.Now().Unix(), id)
	return err
}

// signatures returns how many a petition has, and whether one of them is the signer's.
func (s *store) signatures(ctx context.Context, id int64, signer string) (total int, signed bool, err error) {
	const query = `SELECT count(*), count(*) FILTER (WHERE signer = ?) FROM signatures WHERE petition = ?`
	err = s.readers.QueryRowContext(ctx, query, signer, id).Scan(&total, &signed)
	return total, signed, err
}

func scanPetition(rows *sql.Rows) (p petition, err error) {
	err = rows.Scan(p.destinations()...)
	return p, err
}

func scanIndexItem(rows *sql.Rows) (item indexItem, err error) {
	var byStep []byte
	if err := rows.Scan(append(item.destinations(), &item.Signatures, &byStep)...); err != nil {
		return item, err
	}
	err = json.Unmarshal(byStep, &item.ByStep)
	return item, err
}

// destinations returns the pointers that Scan needs, in the order of the constant columns.
func (p *petition) destinations() []any {
	return []any{&p.ID, &p.Title, &p.Summary, &p.Topic, &p.Country, &p.Locale, &p.Status, &p.Slot, (*unixTime)(&p.Created)}
}

// A unixTime is a time that is scanned from a column of seconds since 1970.
type unixTime time.Time

func (t *unixTime) Scan(value any) error {
	var seconds sql.NullInt64
	err := seconds.Scan(value)
	*t = unixTime(time.Unix(seconds.Int64, 0).UTC())
	return err
}

// idList encodes ids as a JSON array, so that whereIDs takes any number of them in one parameter.
func idList(ids []int64) sql.NamedArg {
	list, _ := json.Marshal(ids) // Encoding integers cannot fail.
	return sql.Named("ids", string(list))
}

// collect reads a source into a slice, and stops at the first error.
func collect[T any](source iter.Seq2[T, error]) (items []T, _ error) {
	for item, err := range source {
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, nil
}
