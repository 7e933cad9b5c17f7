package triggers

import (
	"context"
	"database/sql"
	"regexp"
	"strings"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/mirror/internal/capture"
)

// A Dialect has all that differs between kinds of database.
type Dialect interface {
	// checkConnection refuses a connection on which the mirror's writes would disturb the application's.
	checkConnection(ctx context.Context, db *sql.DB) error
	// createTables returns the statement that creates each of the source's tables, in the order of
	// tableSuffixes. In each, {name} stands for the source's name.
	createTables() [3]string
	// describe looks a table up, and returns the triggers that it needs.
	describe(ctx context.Context, db *sql.DB, name string, t capture.Table) (tablePlan, error)
	// installed returns what exists of a source.
	installed(ctx context.Context, db *sql.DB, name string) (installation, error)

	// bind rewrites the ? placeholders of a statement for the dialect.
	bind(statement string) string
	// isolation is a level at which each statement sees all that has been committed before it.
	isolation() sql.IsolationLevel
	// deleteChanges returns the statement that deletes the changes whose seqs are in a list with commas. It must
	// not wait for any other row.
	deleteChanges(seqs string) string
	// limitLockWaits returns the statement, if any, that makes a transaction give up on a table's lock after a
	// second, and the one, if any, that undoes it.
	limitLockWaits() (set, reset string)
}

var tableSuffixes = [...]string{"_changes", "_log", "_readers"}

// anything is the label of a change which says that any row may have changed. Its id is the label of the
// table in question, or NULL for every table.
const anything = "*"

// anythingIn returns the label and the id of such a change for one table.
func anythingIn(label string) string { return "'" + anything + "', '" + label + "'" }

// A tablePlan is what one listed table needs.
type tablePlan struct {
	// label marks the table's rows among the changes. It depends only on the table and its ID column, so
	// servers that list different tables can share a source.
	label string
	// binary is set if the ID column holds bytes and not text.
	binary bool
	// integer is set if a parameter must be an integer to equal the ID column's value.
	integer bool
	// shape changes when the table is altered, which may change its rows without firing any trigger.
	shape    string
	triggers []trigger
}

// A trigger is one that is wanted.
type trigger struct {
	name   string
	table  string // as installedTrigger has it
	body   string
	create []string
}

// An installation is what a database has of a source.
type installation struct {
	tables   map[string]bool
	triggers []installedTrigger
	// sentinel is set if the table of changes has its one permanent row, whose seq is -1. If that is gone,
	// someone has emptied the table, and changes may have gone with it.
	sentinel bool
}

type installedTrigger struct {
	name, table string
	// definition contains the body. It is empty if the trigger is disabled.
	definition string
	drop       []string
}

// unsafeInName matches what would need quotes in a trigger's name, or escapes in a label.
var unsafeInName = regexp.MustCompile(`[^a-z0-9]+`)

// labelOf returns the label of a table's ID column. Its digest keeps apart names that read alike.
func labelOf(table, column string) string {
	return readable(table+"_"+column, 40) + "_" + capture.Digest(table, column)[:8]
}

// triggerName returns a name of at most 63 bytes, which PostgreSQL and MySQL both allow. parts say what
// the trigger is for.
func triggerName(source string, parts ...string) string {
	const room = 63 - len("_") - 8
	return readable(source+"_"+strings.Join(parts, "_"), room) + "_" + capture.Digest(append(parts, source)...)[:8]
}

func readable(name string, length int) string {
	name = unsafeInName.ReplaceAllString(strings.ToLower(name), "_")
	return name[:min(len(name), length)]
}

// insertInto starts the statement by which a source's triggers record a change. It also tells them from
// all other triggers.
func insertInto(changesTable string) string { return "INSERT INTO " + changesTable + " (label, id) " }

// queryAll returns the rows of a query whose columns are all texts. NULL reads as "".
func queryAll(ctx context.Context, db engine.Querier, query string, args ...any) ([][]string, error) {
	var all [][]string
	for row, err := range engine.SQL(ctx, db, scanTexts, query, args...) {
		if err != nil {
			return nil, err
		}
		all = append(all, row)
	}
	return all, nil
}

func scanTexts(rows *sql.Rows) ([]string, error) {
	columns, err := rows.Columns()
	if err != nil {
		return nil, err
	}
	cells := make([]sql.NullString, len(columns))
	destinations := make([]any, len(cells))
	for i := range cells {
		destinations[i] = &cells[i]
	}
	if err := rows.Scan(destinations...); err != nil {
		return nil, err
	}
	texts := make([]string, len(cells))
	for i, cell := range cells {
		texts[i] = cell.String
	}
	return texts, nil
}

// tableSet returns the first column of some rows as a set.
func tableSet(rows [][]string) map[string]bool {
	tables := map[string]bool{}
	for _, row := range rows {
		tables[row[0]] = true
	}
	return tables
}

func deleteIn(seqs string) string { return "DELETE FROM {name}_changes WHERE seq IN (" + seqs + ")" }
