package mirror

import (
	"context"
	"database/sql"
	"errors"
	"strings"

	"github.com/shortlist/shortlist/engine/internal/seam"
	"github.com/shortlist/shortlist/engine/mirror/internal/capture"
	"github.com/shortlist/shortlist/engine/mirror/internal/triggers"
)

// Changes is a source of changes, which says which ids may have changed. [Triggers] returns one, and so
// does package postgres. Making one does nothing; several mirrors and servers can share it.
type Changes seam.Sealed[capture.Source]

var errNoChanges = errors.New("the Changes are not set")

// A Table is one whose rows the items are made from.
type Table struct {
	// Name is the table's name. It may have a schema and quotes, as in SQL.
	Name string
	// ID is the column that has the id of the item that a row belongs to. For a child table, that is its
	// foreign key.
	ID string
	// Items is for a table whose rows are shared by many items, such as categories. It is a query that
	// returns their ids, and its one parameter is a changed row's value in the ID column:
	//
	//	mirror.Table{Name: "categories", ID: "id", Items: "SELECT id FROM posts WHERE category_id = $1"}
	Items string
}

// A Dialect is a kind of SQL database.
type Dialect uint8

// The dialects that [Triggers] can write.
const (
	SQLite Dialect = iota + 1
	MySQL          // also MariaDB
	PostgreSQL
)

var dialects = map[Dialect]triggers.Dialect{
	SQLite:     triggers.SQLite{},
	MySQL:      triggers.MySQL{},
	PostgreSQL: triggers.PostgreSQL{},
}

// Triggers returns the changes that triggers on some tables record. It works with any driver of the dialect.
//
// name starts the names of the triggers, and of three tables of its own. It has up to 40 lower-case
// letters, digits and underscores. db must be able to write to those three. A mirror installs whatever is
// missing; to leave that to a migration tool, give it [Changes.Statements].
func Triggers(db *sql.DB, dialect Dialect, name string, tables ...Table) Changes {
	listed := make([]capture.Table, len(tables))
	for i, t := range tables {
		listed[i] = capture.Table(t)
	}
	return Changes(seam.Seal[capture.Source](triggers.New(db, dialects[dialect], name, listed)))
}

// Statements returns the SQL that sets the source up, for an administrator or a migration tool to run.
// It reads the tables' definitions, and changes nothing.
func (c Changes) Statements(ctx context.Context) ([]string, error) {
	if seam.Open(c) == nil {
		return nil, errNoChanges
	}
	return seam.Open(c).Statements(ctx)
}

// Remove takes out of the database all that mirrors have created for this source, on every server. Close
// them first, because a mirror that still runs sets it all up again. To retire one server, use [Mirror.Remove].
func (c Changes) Remove(ctx context.Context) error {
	if seam.Open(c) == nil {
		return errNoChanges
	}
	return seam.Open(c).Remove(ctx)
}

// In returns a list of placeholders, such as "(?,?,?)", and the ids as its arguments. It is for a ByID on
// SQLite or MySQL, which have no arrays. The ids may be of any type that the driver takes, such as []byte for a UUID:
//
//	list, args := mirror.In(ids)
//	return engine.SQL(ctx, db, scanPost, selectPosts+" WHERE id IN "+list, args...)
func In[K any](ids []K) (list string, args []any) {
	if len(ids) == 0 {
		return "(NULL)", nil
	}
	for _, id := range ids {
		args = append(args, id)
	}
	return "(?" + strings.Repeat(",?", len(ids)-1) + ")", args
}
