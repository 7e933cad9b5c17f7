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

// A petition is a row of the table.
type petition struct {
	ID                             int64
	Title, Summary                 string
	Topic, Country, Locale, Status string
	Slot                           int
	Created                        time.Time
	Signatures                     int
}

func petitionID(p petition) int64 { return p.ID }

// An entry is what the index is told: a petition, and its signatures in the past 1, 7 and 30 days.
type entry struct {
	petition
	Day, Week, Month int
}

// A change is a line of the log that triggers.sql keeps.
type change struct{ revision, token, petition int64 }

// A store is the SQLite database, the source of truth.
type store struct {
	// SQLite takes one writer at a time. With one connection they queue here, and do not poll its lock.
	writer, readers *sql.DB
	now             func() time.Time
}

func openStore(path string, now func() time.Time) (*store, error) {
	source := "file:" + url.PathEscape(path) + "?_pragma=busy_timeout(10000)"
	writer, err := sql.Open("sqlite", source+"&_pragma=journal_mode(WAL)&_pragma=foreign_keys(ON)")
	if err != nil {
		return nil, err
	}
	readers, err := sql.Open("sqlite", source+"&_pragma=query_only(ON)")
	if err != nil {
		return nil, errors.Join(err, writer.Close())
	}
	connections := 2 + runtime.GOMAXPROCS(0) // a rebuild holds one throughout
	writer.SetMaxOpenConns(1)
	readers.SetMaxOpenConns(connections)
	readers.SetMaxIdleConns(connections)
	return &store{writer: writer, readers: readers, now: now}, nil
}

func (s *store) close() error { return errors.Join(s.readers.Close(), s.writer.Close()) }

const (
	columns       = `id, title, summary, topic, country, locale, status, slot, created, signatures`
	selectEntries = `SELECT ` + columns + `,
		(SELECT count(*) FROM signatures WHERE petition = id AND signed > :now - 86400),
		(SELECT count(*) FROM signatures WHERE petition = id AND signed > :now - 86400 * 7),
		(SELECT count(*) FROM signatures WHERE petition = id AND signed > :now - 86400 * 30)
		FROM petitions`
	whereIDs = ` WHERE id IN (SELECT value FROM json_each(:ids))`
)

// petitions fetches rows by primary key, in the order of the ids.
func (s *store) petitions(ctx context.Context, ids []int64) ([]petition, error) {
	rows, err := collect(engine.SQL(ctx, s.readers, scanPetition, `SELECT `+columns+` FROM petitions`+whereIDs, idList(ids)))
	return engine.Arrange(ids, rows, petitionID), err
}

// entries counts the recent signatures of some petitions.
func (s *store) entries(ctx context.Context, ids []int64) ([]entry, error) {
	return collect(engine.SQL(ctx, s.readers, scanEntry, selectEntries+whereIDs, sql.Named("now", s.now().Unix()), idList(ids)))
}

// allEntries is the source of a rebuild. It reads the clock whenever it is iterated, so that the
// windows move on from one rebuild to the next.
func (s *store) allEntries(ctx context.Context) iter.Seq2[entry, error] {
	return func(yield func(entry, error) bool) {
		engine.SQL(ctx, s.readers, scanEntry, selectEntries, sql.Named("now", s.now().Unix()))(yield)
	}
}

// addSignature does nothing if the petition is not open, or the signer has signed it.
func (s *store) addSignature(ctx context.Context, id int64, signer string) error {
	_, err := s.writer.ExecContext(ctx, `
		INSERT INTO signatures (petition, signer, signed)
		SELECT id, ?, ? FROM petitions WHERE id = ? AND status = 'open'
		ON CONFLICT DO NOTHING`, signer, s.now().Unix(), id)
	return err
}

func (s *store) hasSigned(ctx context.Context, id int64, signer string) (signed bool, err error) {
	err = s.readers.QueryRowContext(ctx, `SELECT count(*) FROM signatures WHERE petition = ? AND signer = ?`, id, signer).Scan(&signed)
	return signed, err
}

// changesFrom returns the log from a revision on, and always its newest line.
func (s *store) changesFrom(ctx context.Context, revision int64) ([]change, error) {
	scan := func(rows *sql.Rows) (c change, err error) {
		err = rows.Scan(&c.revision, &c.token, &c.petition)
		return c, err
	}
	return collect(engine.SQL(ctx, s.readers, scan, `
		SELECT revision, token, petition FROM changes
		WHERE revision >= min(?, (SELECT max(revision) FROM changes)) ORDER BY revision`, revision))
}

func scanPetition(rows *sql.Rows) (p petition, err error) {
	err = rows.Scan(p.destinations()...)
	return p, err
}

func scanEntry(rows *sql.Rows) (e entry, err error) {
	err = rows.Scan(append(e.destinations(), &e.Day, &e.Week, &e.Month)...)
	return e, err
}

func (p *petition) destinations() []any {
	return []any{&p.ID, &p.Title, &p.Summary, &p.Topic, &p.Country, &p.Locale, &p.Status, &p.Slot, (*unixTime)(&p.Created), &p.Signatures}
}

// A unixTime scans seconds since 1970.
type unixTime time.Time

func (t *unixTime) Scan(value any) error {
	var seconds sql.NullInt64
	err := seconds.Scan(value)
	*t = unixTime(time.Unix(seconds.Int64, 0).UTC())
	return err
}

// idList passes any number of ids as the one parameter of whereIDs.
func idList(ids []int64) sql.NamedArg {
	list, _ := json.Marshal(ids) // integers cannot fail
	return sql.Named("ids", string(list))
}

func collect[T any](source iter.Seq2[T, error]) (items []T, _ error) {
	for item, err := range source {
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, nil
}
