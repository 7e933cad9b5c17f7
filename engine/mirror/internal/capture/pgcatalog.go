package capture

import (
	"context"
	"encoding/json"
	"fmt"
)

// Both sources read PostgreSQL's catalog, each through its own driver. Its answers come as one JSON value.

// A QueryText runs a query that returns one text.
type QueryText func(ctx context.Context, query string, args ...any) (string, error)

// A PGTable is a listed table, as PostgreSQL's catalog has it.
type PGTable struct {
	// Relations has the table itself first, and then its partitions or the tables that inherit from it.
	Relations []PGRelation
	Column    string // the ID column
	Binary    bool   // whether that is a bytea
	Generated bool   // whether that is a generated column
}

// A PGRelation is a table or a partition.
type PGRelation struct {
	OID      uint32
	Name     string // with its schema, and quoted for SQL
	Kind     string // "r" if it holds rows, and "p" if it is partitioned
	Unlogged bool
	// Identified is set if the replica identity has the ID column.
	Identified bool
	// Shape changes with any statement that may change the rows without writing them one by one.
	Shape string
}

// pgTableQuery takes a table's name and its ID column's, each as SQL would fold it and then as written.
//
// A column's row in the catalog gets a new xmin when the column is added, altered or dropped. A partition
// gets a new file when it is truncated, which a publication of its root may not report. Renaming the value of an
// enum changes every row that has it.
const pgTableQuery = `
WITH RECURSIVE root AS (
	SELECT coalesce(to_regclass($1), to_regclass($2))::oid AS oid
), tree AS (
	SELECT oid, 0 AS depth FROM root
	UNION SELECT i.inhrelid, depth + 1 FROM pg_inherits i JOIN tree ON i.inhparent = tree.oid
), id AS (
	SELECT attname, atttypid, attgenerated FROM pg_attribute JOIN root ON attrelid = root.oid
	WHERE attname IN ($3, $4) AND attnum > 0 AND NOT attisdropped
	ORDER BY attname = $3 DESC LIMIT 1
)
SELECT json_build_object(
	'Column', (SELECT attname FROM id),
	'Binary', (SELECT atttypid = 'bytea'::regtype FROM id),
	'Generated', (SELECT attgenerated <> '' FROM id),
	'Relations', json_agg(json_build_object(
		'OID', c.oid::bigint,
		'Name', format('%I.%I', n.nspname, c.relname),
		'Kind', c.relkind,
		'Unlogged', c.relpersistence <> 'p',
		'Identified', c.relreplident = 'f' OR EXISTS (
			SELECT FROM pg_index x
			JOIN pg_attribute a ON a.attrelid = c.oid AND a.attname = (SELECT attname FROM id)
			WHERE x.indrelid = c.oid AND x.indimmediate
			AND a.attnum = ANY ((x.indkey::int2[])[0:x.indnkeyatts - 1])
			AND CASE c.relreplident WHEN 'd' THEN x.indisprimary WHEN 'i' THEN x.indisreplident ELSE false END),
		'Shape', concat(CASE WHEN c.relispartition THEN c.relfilenode END, ':', (
			SELECT md5(string_agg(concat(a.xmin, e.enumlabel), ',' ORDER BY attnum, e.enumsortorder))
			FROM pg_attribute a LEFT JOIN pg_type t ON t.oid = atttypid LEFT JOIN pg_enum e ON e.enumtypid IN (t.oid, t.typelem)
			WHERE attrelid = c.oid AND attnum > 0))
	) ORDER BY depth, c.oid)
)::text
FROM tree JOIN pg_class c ON c.oid = tree.oid JOIN pg_namespace n ON n.oid = c.relnamespace`

// DescribePGTables looks the listed tables up in PostgreSQL's catalog.
func DescribePGTables(ctx context.Context, query QueryText, tables []Table) ([]PGTable, error) {
	described := make([]PGTable, len(tables))
	for i, t := range tables {
		name := ParseName(t.Name)
		column := ParseName(t.ID)
		answer, err := query(ctx, pgTableQuery, name.Folded().Quoted(), name.Quoted(), column.Folded().Last(), column.Last())
		if err != nil {
			return nil, fmt.Errorf("look up table %q: %w", t.Name, err)
		}
		if err := json.Unmarshal([]byte(answer), &described[i]); err != nil {
			return nil, err
		}
		if err := described[i].check(t); err != nil {
			return nil, err
		}
	}
	return described, nil
}

func (d PGTable) check(t Table) error {
	if len(d.Relations) == 0 {
		return NoTable(t)
	}
	for _, r := range d.Relations {
		if r.Kind != "r" && r.Kind != "p" {
			return Setup("%s is not an ordinary table; list the tables that it reads from", r.Name)
		}
	}
	if d.Column == "" {
		return NoColumn(t)
	}
	return nil
}

// NoTable returns the error for a listed table that does not exist.
func NoTable(t Table) error { return Setup("there is no table %q", t.Name) }

// NoColumn returns the error for a listed table that lacks its ID column.
func NoColumn(t Table) error { return Setup("table %q has no column %q", t.Name, t.ID) }
