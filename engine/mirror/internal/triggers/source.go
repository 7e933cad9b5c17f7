// Package triggers captures changes with triggers and three tables, through database/sql alone.
//
// Triggers add each changed row's id to the table NAME_changes, in the writer's own transaction. A bookmark
// in that table would be wrong, because a transaction that numbers its row first may commit last. So a
// reader moves the rows that it can see to NAME_log, as one entry, and deletes exactly those. Moves take
// turns under a lock, so the log is in the order in which its entries commit, and a bookmark in it is safe.
//
// NAME_readers has each reader's bookmark, which tells how much of the log can be deleted. Triggers never
// read it, so a reader that joins misses nothing from a transaction that is still open.
package triggers

import (
	"context"
	"database/sql"
	"fmt"
	"strings"

	"github.com/shortlist/shortlist/engine/mirror/internal/capture"
)

// A Source implements [capture.Source].
type Source struct {
	db      *sql.DB
	dialect Dialect
	name    string
	tables  []capture.Table
}

// New returns a source. Its arguments are checked when it is used.
func New(db *sql.DB, dialect Dialect, name string, tables []capture.Table) *Source {
	return &Source{db: db, dialect: dialect, name: name, tables: tables}
}

func (s *Source) check() error {
	if s.db == nil || s.dialect == nil {
		return capture.Setup("Triggers needs a database, and one of the dialects SQLite, MySQL and PostgreSQL")
	}
	return capture.Check(s.name, s.tables)
}

// sql completes a statement in which {name} stands for the source's name, and ? for a parameter.
func (s *Source) sql(statement string) string {
	return s.dialect.bind(strings.ReplaceAll(statement, "{name}", s.name))
}

// Open implements [capture.Source].
func (s *Source) Open(ctx context.Context, r capture.Reader) (capture.Stream, error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	if err := s.dialect.checkConnection(ctx, s.db); err != nil {
		return nil, err
	}
	if err := s.tryItemsQueries(ctx); err != nil {
		return nil, err
	}
	plan, err := s.install(ctx, r)
	if err != nil {
		return nil, err
	}
	return s.openStream(ctx, r, plan)
}

// tryItemsQueries finds a mistake at the start, and not when a shared row first changes.
func (s *Source) tryItemsQueries(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, capture.QueryTimeout)
	defer cancel()
	if err := s.db.PingContext(ctx); err != nil {
		return err
	}
	for _, t := range s.tables {
		if t.Items == "" {
			continue
		}
		if _, err := queryAll(ctx, s.db, t.Items, nil); err != nil {
			return capture.BadItemsQuery(t, err)
		}
	}
	return nil
}

// Release implements [capture.Source].
func (s *Source) Release(ctx context.Context, readerID string) error {
	if err := s.check(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, capture.QueryTimeout)
	defer cancel()
	found, err := s.dialect.installed(ctx, s.db, s.name)
	if err != nil || !found.tables[s.name+"_readers"] {
		return err
	}
	_, err = s.db.ExecContext(ctx, s.sql(`DELETE FROM {name}_readers WHERE reader = ?`), readerID)
	return err
}

// Statements implements [capture.Source].
func (s *Source) Statements(ctx context.Context) ([]string, error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	plan, err := s.plan(ctx)
	if err != nil {
		return nil, err
	}
	return s.missing(plan, installation{}), nil
}

// Remove implements [capture.Source]. The triggers go first, because they would fail without the tables.
func (s *Source) Remove(ctx context.Context) error {
	if err := s.check(); err != nil {
		return err
	}
	found, err := s.dialect.installed(ctx, s.db, s.name)
	if err != nil {
		return err
	}
	var statements []string
	for _, t := range found.triggers {
		statements = append(statements, t.drop...)
	}
	for _, suffix := range tableSuffixes {
		statements = append(statements, "DROP TABLE IF EXISTS "+s.name+suffix)
	}
	for _, statement := range statements {
		if _, err := s.db.ExecContext(ctx, statement); err != nil {
			return fmt.Errorf("%s: %w", statement, err)
		}
	}
	return nil
}
