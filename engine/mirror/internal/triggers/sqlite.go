package triggers

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"strings"

	"github.com/shortlist/shortlist/engine/mirror/internal/capture"
)

// SQLite is the dialect of SQLite 3.26 and later.
type SQLite struct{}

func (SQLite) bind(statement string) string        { return statement }
func (SQLite) isolation() sql.IsolationLevel       { return sql.LevelDefault }
func (SQLite) deleteChanges(seqs string) string    { return deleteIn(seqs) }
func (SQLite) limitLockWaits() (set, reset string) { return "", "" } // The busy timeout does that.

func (SQLite) checkConnection(ctx context.Context, db *sql.DB) error {
	var milliseconds int
	if err := db.QueryRowContext(ctx, `PRAGMA busy_timeout`).Scan(&milliseconds); err != nil {
		return err
	}
	if milliseconds == 0 && db.Stats().MaxOpenConnections != 1 {
		return capture.Setup("SQLite has no busy timeout, so a write would fail whenever it met one of the mirror's; " +
			"add _pragma=busy_timeout(5000)&_txlock=immediate, or your driver's equivalent, to the data source name")
	}
	return nil
}

func (SQLite) createTables() [3]string {
	return [...]string{
		`CREATE TABLE IF NOT EXISTS {name}_changes (seq INTEGER PRIMARY KEY, label TEXT NOT NULL, id BLOB)`,
		`CREATE TABLE IF NOT EXISTS {name}_log (entry INTEGER PRIMARY KEY, token INTEGER NOT NULL, previous INTEGER NOT NULL, written INTEGER NOT NULL, changes BLOB)`,
		`CREATE TABLE IF NOT EXISTS {name}_readers (reader TEXT PRIMARY KEY, entry INTEGER NOT NULL)`,
	}
}

func (SQLite) installed(ctx context.Context, db *sql.DB, name string) (installation, error) {
	rows, err := queryAll(ctx, db, `SELECT name, type, tbl_name, sql FROM sqlite_master
		WHERE type = 'table' AND instr(name, ?) = 1 OR type = 'trigger' AND instr(sql, ?) > 0`, name, insertInto(name+"_changes"))
	found := installation{tables: map[string]bool{}}
	for _, row := range rows {
		object, kind, table, definition := row[0], row[1], row[2], row[3]
		if kind == "table" {
			found.tables[object] = true
			continue
		}
		drop := []string{"DROP TRIGGER IF EXISTS " + capture.Quote(object)}
		found.triggers = append(found.triggers, installedTrigger{name: object, table: table, definition: definition, drop: drop})
	}
	return found, err
}

// A sqliteTable is a listed table as SQLite has it.
type sqliteTable struct {
	name, definition string
	id               string // the ID column
	binary, integer  bool   // the ID column's affinity
	columns          []string
	// rowID is set if the table has row ids, and rowIDAlias is then its INTEGER PRIMARY KEY, or "".
	rowID      bool
	rowIDAlias string
}

func (SQLite) describe(ctx context.Context, db *sql.DB, source string, listed capture.Table) (tablePlan, error) {
	t, err := lookUpSQLiteTable(ctx, db, listed)
	if err != nil {
		return tablePlan{}, err
	}
	conflicts, err := t.conflicts(ctx, db)
	if err != nil {
		return tablePlan{}, err
	}

	label := labelOf(t.name, t.id)
	id := capture.Quote(t.id)
	record := func(rest string) string {
		return insertInto(source+"_changes") + "SELECT '" + label + "', " + rest + "; "
	}
	// INSERT OR REPLACE and UPDATE OR REPLACE delete the rows that are in their way, and fire no trigger for
	// that. So before each write, the rows that it conflicts with are recorded too.
	var replaced strings.Builder
	for _, conflict := range conflicts {
		replaced.WriteString(record(id + " FROM " + capture.Quote(t.name) + " WHERE " + conflict))
	}

	p := tablePlan{label: label, binary: t.binary, integer: t.integer, shape: t.definition}
	add := func(event, statements string) {
		name := triggerName(source, t.name, t.id, event)
		body := fmt.Sprintf("%s ON %s BEGIN %sEND", event, capture.Quote(t.name), statements)
		p.triggers = append(p.triggers, trigger{name: name, table: t.name, body: body, create: []string{"CREATE TRIGGER " + name + " " + body}})
	}
	add("AFTER INSERT", record("NEW."+id))
	add("AFTER UPDATE", record("NEW."+id)+record("OLD."+id+" WHERE OLD."+id+" IS NOT NEW."+id+" COLLATE BINARY"))
	add("AFTER DELETE", record("OLD."+id))
	// These two exist even with no conflicts, so that dropping an index replaces them.
	nothing := record("NULL WHERE 0")
	add("BEFORE INSERT", cmp.Or(replaced.String(), nothing))
	add("BEFORE UPDATE", cmp.Or(replaced.String(), nothing))
	return p, nil
}

func lookUpSQLiteTable(ctx context.Context, db *sql.DB, listed capture.Table) (sqliteTable, error) {
	name := capture.ParseName(listed.Name)
	if schema := name.Schema(); schema != "" && !strings.EqualFold(schema, "main") {
		return sqliteTable{}, capture.Setup("table %q is in an attached database, where no trigger can write to the main one", listed.Name)
	}
	rows, err := queryAll(ctx, db, `
		SELECT m.name, m.sql, c.name, upper(c.type), c.pk,
			EXISTS (SELECT 1 FROM pragma_index_list(m.name) WHERE origin = 'pk'),
			EXISTS (SELECT 1 FROM pragma_index_list(m.name) i WHERE origin = 'pk'
				AND NOT EXISTS (SELECT 1 FROM pragma_index_xinfo(i.name) WHERE cid = -1))
		FROM sqlite_master m, pragma_table_xinfo(m.name) c
		WHERE m.type = 'table' AND m.name = ? COLLATE NOCASE`, name.Last())
	if err != nil {
		return sqliteTable{}, fmt.Errorf("look up table %q: %w", listed.Name, err)
	}
	if len(rows) == 0 {
		return sqliteTable{}, capture.NoTable(listed)
	}

	first := rows[0]
	keyIsIndex := first[5] == "1"
	t := sqliteTable{name: first[0], definition: first[1], rowID: first[6] != "1"}
	for _, row := range rows {
		column, declaredType, inKey := row[2], row[3], row[4] != "0"
		t.columns = append(t.columns, column)
		if strings.EqualFold(column, capture.ParseName(listed.ID).Last()) {
			t.id = column
			t.binary = declaredType == "BLOB"
			t.integer = strings.Contains(declaredType, "INT")
		}
		if inKey && !keyIsIndex {
			t.rowIDAlias = column
		}
	}
	if t.id == "" && t.rowID && strings.EqualFold(listed.ID, "rowid") {
		t.id = "rowid"
		t.integer = true
	}
	if t.id == "" {
		return t, capture.NoColumn(listed)
	}
	return t, nil
}
