package triggers

import (
	"context"
	"database/sql"
	"fmt"
	"regexp"
	"strings"

	"github.com/shortlist/shortlist/engine/mirror/internal/capture"
)

// MySQL is the dialect of MySQL 8 and MariaDB 10.6, and later.
type MySQL struct{}

func (MySQL) checkConnection(context.Context, *sql.DB) error { return nil }
func (MySQL) bind(statement string) string                   { return statement }
func (MySQL) isolation() sql.IsolationLevel                  { return sql.LevelReadCommitted }

// deleteChanges looks each row up by a join. Given a list, the optimizer may scan instead, and so wait for the
// rows of every transaction that is still open.
func (MySQL) deleteChanges(seqs string) string {
	return "DELETE c FROM JSON_TABLE('[" + seqs + "]', '$[*]' COLUMNS (seq BIGINT PATH '$')) AS moved " +
		"STRAIGHT_JOIN {name}_changes AS c FORCE INDEX (PRIMARY) ON c.seq = moved.seq"
}

func (MySQL) limitLockWaits() (set, reset string) {
	return "SET @shortlist_lock_wait = @@lock_wait_timeout, lock_wait_timeout = 1", "SET lock_wait_timeout = @shortlist_lock_wait"
}

func (MySQL) createTables() [3]string {
	return [...]string{
		`CREATE TABLE IF NOT EXISTS {name}_changes (seq BIGINT AUTO_INCREMENT PRIMARY KEY, label VARBINARY(64) NOT NULL, id LONGBLOB) ENGINE = InnoDB`,
		`CREATE TABLE IF NOT EXISTS {name}_log (entry BIGINT PRIMARY KEY, token BIGINT NOT NULL, previous BIGINT NOT NULL, written BIGINT NOT NULL, changes LONGBLOB) ENGINE = InnoDB`,
		`CREATE TABLE IF NOT EXISTS {name}_readers (reader VARBINARY(32) PRIMARY KEY, entry BIGINT NOT NULL) ENGINE = InnoDB`,
	}
}

func backquote(identifier string) string {
	return "`" + strings.ReplaceAll(identifier, "`", "``") + "`"
}

func (MySQL) installed(ctx context.Context, db *sql.DB, name string) (installation, error) {
	tables, err := queryAll(ctx, db, `SELECT table_name FROM information_schema.tables WHERE table_schema = DATABASE() AND table_name IN (?, ?, ?)`,
		name+tableSuffixes[0], name+tableSuffixes[1], name+tableSuffixes[2])
	if err != nil {
		return installation{}, err
	}
	triggers, err := queryAll(ctx, db, `SELECT trigger_name, event_object_table, action_statement FROM information_schema.triggers
		WHERE event_object_schema = DATABASE() AND locate(?, action_statement) > 0`, insertInto(name+"_changes"))
	found := installation{tables: tableSet(tables)}
	for _, row := range triggers {
		drop := []string{"DROP TRIGGER IF EXISTS " + backquote(row[0])}
		found.triggers = append(found.triggers, installedTrigger{name: row[0], table: row[1], definition: row[2], drop: drop})
	}
	return found, err
}

// A mysqlTable is a listed table as MySQL has it.
type mysqlTable struct {
	source   string
	name, id string
	binary   bool
	shape    string
}

func (t mysqlTable) label() string { return labelOf(t.name, t.id) }

// idOf returns the expression for a row's id: its bytes, or else its text in UTF-8.
func (t mysqlTable) idOf(row string) string {
	value := row + "." + backquote(t.id)
	if t.binary {
		return value
	}
	return "CAST(CONVERT(" + value + " USING utf8mb4) AS BINARY)"
}

// record returns the statement that records a row's id.
func (t mysqlTable) record(row string) string {
	return insertInto(t.source+"_changes") + "VALUES ('" + t.label() + "', " + t.idOf(row) + "); "
}

// trigger returns one for this table's sake, which may be on another table.
func (t mysqlTable) trigger(event, on, statements string) trigger {
	name := triggerName(t.source, t.name, t.id, event, on)
	body := "BEGIN " + statements + "END"
	create := fmt.Sprintf("CREATE TRIGGER %s %s ON %s FOR EACH ROW %s", name, event, backquote(on), body)
	return trigger{name: name, table: on, body: body, create: []string{create}}
}

func (MySQL) describe(ctx context.Context, db *sql.DB, source string, listed capture.Table) (tablePlan, error) {
	t, err := lookUpMySQLTable(ctx, db, listed)
	if err != nil {
		return tablePlan{}, err
	}
	t.source = source
	cascades, err := t.cascadeTriggers(ctx, db)
	if err != nil {
		return tablePlan{}, err
	}
	ifMoved := "IF NOT (" + t.idOf("OLD") + " <=> " + t.idOf("NEW") + ") THEN " + t.record("OLD") + "END IF; "
	triggers := []trigger{
		t.trigger("AFTER INSERT", t.name, t.record("NEW")),
		t.trigger("AFTER UPDATE", t.name, t.record("NEW")+ifMoved),
		t.trigger("AFTER DELETE", t.name, t.record("OLD")),
	}
	return tablePlan{label: t.label(), binary: t.binary, shape: t.shape, triggers: append(triggers, cascades...)}, nil
}

func lookUpMySQLTable(ctx context.Context, db *sql.DB, listed capture.Table) (mysqlTable, error) {
	name := capture.ParseName(listed.Name)
	tables, err := queryAll(ctx, db, `SELECT table_name, table_type, engine, DATABASE(), unix_timestamp(create_time) FROM information_schema.tables
		WHERE table_schema = DATABASE() AND table_name = ?`, name.Last())
	if err != nil {
		return mysqlTable{}, fmt.Errorf("look up table %q: %w", listed.Name, err)
	}
	if len(tables) == 0 {
		return mysqlTable{}, capture.NoTable(listed)
	}
	t := mysqlTable{name: tables[0][0]}
	kind, storage, database := tables[0][1], tables[0][2], tables[0][3]
	switch {
	case name.Schema() != "" && name.Schema() != database:
		return t, capture.Setup("table %q is not in the connection's database, %q", listed.Name, database)
	case kind == "VIEW":
		return t, capture.Setup("%q is a view; list the tables that it reads from", listed.Name)
	case !strings.EqualFold(storage, "InnoDB"):
		return t, capture.Setup("table %q has no transactions, so a change could outlast its record; run: ALTER TABLE %s ENGINE = InnoDB;", listed.Name, backquote(t.name))
	}

	columns, err := queryAll(ctx, db, `SELECT column_name, data_type FROM information_schema.columns
		WHERE table_schema = DATABASE() AND table_name = ? ORDER BY ordinal_position`, t.name)
	if err != nil {
		return t, fmt.Errorf("look up table %q: %w", listed.Name, err)
	}
	for _, row := range columns {
		column, dataType := row[0], strings.ToLower(row[1])
		if strings.EqualFold(column, capture.ParseName(listed.ID).Last()) {
			t.id = column
			t.binary = strings.HasSuffix(dataType, "binary") || strings.HasSuffix(dataType, "blob")
		}
	}
	if t.id == "" {
		return t, capture.NoColumn(listed)
	}

	definition, err := queryAll(ctx, db, "SHOW CREATE TABLE "+backquote(t.name))
	if err != nil {
		return t, fmt.Errorf("look up table %q: %w", listed.Name, err)
	}
	created := tables[0][4]
	t.shape = created + nextAutoIncrement.ReplaceAllString(definition[0][1], "")
	return t, nil
}

var nextAutoIncrement = regexp.MustCompile(` AUTO_INCREMENT=\d+`)
