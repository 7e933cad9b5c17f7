package triggers

import (
	"context"
	"database/sql"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/shortlist/shortlist/engine/mirror/internal/capture"
)

// In MySQL, a row that a foreign key deletes or updates fires no trigger. The write that starts the cascade
// does. So each table from which a cascade can reach a listed one gets triggers too, which record the rows
// that are about to be reached.

// maxCascades bounds the chains of foreign keys that lead to one table.
const maxCascades = 200

// A foreignKey is one that writes to its table when its parent's row is deleted, or updated, or either.
type foreignKey struct {
	name, table, parent    string
	columns, parentColumns []string
	onDelete, onUpdate     bool
}

// A cascade is a chain of foreign keys. The first is a listed table's, and each of the others belongs to the
// parent of the one before.
type cascade []foreignKey

// cascadeTriggers returns the triggers that record the table's rows before a cascade reaches them.
func (t mysqlTable) cascadeTriggers(ctx context.Context, db *sql.DB) ([]trigger, error) {
	beforeDelete := map[string]string{}
	beforeUpdate := map[string]string{}
	keysOf := map[string][]foreignKey{}
	queue := []cascade{nil}
	for visited := 0; len(queue) > 0; visited++ {
		if visited > maxCascades {
			return nil, capture.Setup("more than %d chains of cascading foreign keys lead to table %q; make some of them RESTRICT", maxCascades, t.name)
		}
		chain := queue[0]
		queue = queue[1:]
		table := t.name
		if len(chain) > 0 {
			table = chain[len(chain)-1].parent
		}
		if _, known := keysOf[table]; !known {
			keys, err := cascadingKeys(ctx, db, table)
			if err != nil {
				return nil, err
			}
			keysOf[table] = keys
		}

		for _, key := range keysOf[table] {
			longer := append(slices.Clone(chain), key)
			// Round a cycle, such as replies to replies, the cascade can go deeper than any join.
			cyclic := slices.ContainsFunc(chain, func(earlier foreignKey) bool { return earlier.name == key.name })
			if key.onDelete && cyclic {
				beforeDelete[key.parent] += t.recordAnything(longer)
			} else if key.onDelete {
				beforeDelete[key.parent] += t.recordReached(longer)
			}
			// An updated key may give rows new ids, which no query can know yet. It is rare enough for a reload.
			if key.onUpdate {
				beforeUpdate[key.parent] += "IF " + key.changed() + " THEN " + t.recordAnything(longer) + "END IF; "
			}
			if !cyclic {
				queue = append(queue, longer)
			}
		}
	}

	var triggers []trigger
	for _, parent := range slices.Sorted(maps.Keys(beforeDelete)) {
		triggers = append(triggers, t.trigger("BEFORE DELETE", parent, beforeDelete[parent]))
	}
	for _, parent := range slices.Sorted(maps.Keys(beforeUpdate)) {
		triggers = append(triggers, t.trigger("BEFORE UPDATE", parent, beforeUpdate[parent]))
	}
	return triggers, nil
}

// recordReached returns the statement that records the rows which a cascade from the OLD row reaches.
func (t mysqlTable) recordReached(c cascade) string {
	return t.recordEach(t.label(), t.idOf("t0")+" "+c.reached())
}

// recordAnything returns the statement which records that anything may have changed, if a cascade from the
// OLD row reaches any row.
func (t mysqlTable) recordAnything(c cascade) string {
	return t.recordEach(anything, "'"+t.label()+"' "+c.reached()+" LIMIT 1")
}

// recordEach returns the statement that records a change for each id that a SELECT returns.
//
//   - It loops, because INSERT ... SELECT would lock the table of changes against every other writer.
//   - It takes locks, so as to read the latest rows and not those of the writer's snapshot, as the cascade will.
//   - If a table or column has been dropped since, the application's write must still succeed.
func (t mysqlTable) recordEach(label, selection string) string {
	const unknownColumn, unknownTable = 1054, 1146
	insert := insertInto(t.source + "_changes")
	return strings.Join([]string{
		"BEGIN",
		"DECLARE reached_id LONGBLOB;",
		"DECLARE reached CURSOR FOR SELECT " + selection + " LOCK IN SHARE MODE;",
		"DECLARE EXIT HANDLER FOR NOT FOUND CLOSE reached;",
		fmt.Sprintf("DECLARE EXIT HANDLER FOR %d, %d %sVALUES (%s);", unknownColumn, unknownTable, insert, anythingIn(t.label())),
		"OPEN reached;",
		"LOOP FETCH reached INTO reached_id; " + insert + "VALUES ('" + label + "', reached_id); END LOOP;",
		"END; ",
	}, " ")
}

// reached returns the clauses that select, as t0, the rows that a cascade from the OLD row reaches.
func (c cascade) reached() string {
	var tables, conditions []string
	for i, key := range c {
		tables = append(tables, fmt.Sprintf("%s t%d", backquote(key.table), i))
		parent := fmt.Sprintf("t%d", i+1)
		if i == len(c)-1 {
			parent = "OLD"
		}
		for j, column := range key.columns {
			conditions = append(conditions, fmt.Sprintf("t%d.%s = %s.%s", i, backquote(column), parent, backquote(key.parentColumns[j])))
		}
	}
	return "FROM " + strings.Join(tables, ", ") + " WHERE " + strings.Join(conditions, " AND ")
}

// changed returns the condition that an update changes the columns which the key refers to.
func (key foreignKey) changed() string {
	var same []string
	for _, column := range key.parentColumns {
		same = append(same, fmt.Sprintf("CAST(OLD.%s AS BINARY) <=> CAST(NEW.%[1]s AS BINARY)", backquote(column)))
	}
	return "NOT (" + strings.Join(same, " AND ") + ")"
}

// cascadingKeys returns those of a table's foreign keys that write to it.
func cascadingKeys(ctx context.Context, db *sql.DB, table string) ([]foreignKey, error) {
	rows, err := queryAll(ctx, db, `
		SELECT r.constraint_name, r.delete_rule, r.update_rule, k.referenced_table_name, k.column_name, k.referenced_column_name,
			k.referenced_table_schema = DATABASE()
		FROM information_schema.referential_constraints r
		JOIN information_schema.key_column_usage k ON k.constraint_name = r.constraint_name
		WHERE r.constraint_schema = DATABASE() AND r.table_name = ? AND k.table_schema = DATABASE() AND k.table_name = ?
		AND k.referenced_table_name IS NOT NULL
		ORDER BY r.constraint_name, k.ordinal_position`, table, table)
	if err != nil {
		return nil, fmt.Errorf("look up the foreign keys of %q: %w", table, err)
	}
	writes := func(rule string) bool { return rule != "RESTRICT" && rule != "NO ACTION" }
	var keys []foreignKey
	for _, row := range rows {
		key := foreignKey{name: row[0], table: table, parent: row[3], onDelete: writes(row[1]), onUpdate: writes(row[2])}
		if !key.onDelete && !key.onUpdate {
			continue
		}
		if sameDatabase := row[6] == "1"; !sameDatabase {
			return nil, capture.Setup("the foreign key %q of table %q cascades from another database; make it RESTRICT", key.name, table)
		}
		if len(keys) == 0 || keys[len(keys)-1].name != key.name {
			keys = append(keys, key)
		}
		last := &keys[len(keys)-1]
		last.columns = append(last.columns, row[4])
		last.parentColumns = append(last.parentColumns, row[5])
	}
	return keys, nil
}
