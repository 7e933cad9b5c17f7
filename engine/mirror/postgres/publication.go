package postgres

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/shortlist/shortlist/engine/mirror/internal/capture"
)

// ownComment marks a publication that a mirror created. Only such a one is ever altered or dropped.
const ownComment = "Created by Shortlist"

// A catalog is the listed tables and their publication, as the server has them at one moment.
type catalog struct {
	tables      []capture.PGTable
	publication publication
}

type publication struct {
	OID uint32 // 0 if there is none
	Own bool
	// Complete is set if it publishes inserts, updates, deletes and truncates.
	Complete bool
	// Published has those of the listed relations whose changes it publishes, each with its row filter or "".
	Published map[uint32]string
	// Shape changes when it is altered, or when one of those relations is taken out of it and put back.
	Shape string
}

const publicationQuery = `
SELECT coalesce((SELECT json_build_object(
	'OID', p.oid::bigint,
	'Own', obj_description(p.oid, 'pg_publication') IS NOT DISTINCT FROM $2,
	'Complete', pubinsert AND pubupdate AND pubdelete AND pubtruncate,
	'Published', (
		SELECT json_object_agg(c.oid::bigint, coalesce(to_jsonb(t) ->> 'rowfilter', '')) FROM pg_publication_tables t
		JOIN pg_namespace n ON n.nspname = t.schemaname
		JOIN pg_class c ON c.relnamespace = n.oid AND c.relname = t.tablename
		WHERE t.pubname = p.pubname AND c.oid = ANY ($3)),
	'Shape', concat(p.xmin, ':', (
		SELECT string_agg(r.oid::text, ',' ORDER BY r.oid) FROM pg_publication_rel r WHERE prpubid = p.oid AND prrelid = ANY ($3)))
) FROM pg_publication p WHERE pubname = $1), '{}')::text`

func (c *session) readCatalog(ctx context.Context, s *source) (catalog, error) {
	tables, err := capture.DescribePGTables(ctx, c.text, s.tables)
	if err != nil {
		return catalog{}, err
	}
	var oids []uint32
	for _, t := range tables {
		for _, r := range t.Relations {
			oids = append(oids, r.OID)
		}
	}
	answer, err := c.text(ctx, publicationQuery, s.name, ownComment, oids)
	if err != nil {
		return catalog{}, fmt.Errorf("look up the publication: %w", err)
	}
	found := catalog{tables: tables}
	return found, json.Unmarshal([]byte(answer), &found.publication)
}

// digest changes whenever rows may have changed with no word in the stream.
func (found catalog) digest(s *source) string {
	p := found.publication
	texts := []string{capture.DigestTables(s.name, s.tables), s.fixedSlot, fmt.Sprint(p.OID, p.Shape, p.Published)}
	for _, t := range found.tables {
		for _, r := range t.Relations {
			texts = append(texts, fmt.Sprint(r.OID, r.Shape, r.Identified, r.Unlogged))
		}
	}
	return capture.Digest(texts...)
}

// publish makes sure that the publication has every change to the listed tables, and returns the catalog.
func (c *session) publish(ctx context.Context, s *source) (catalog, error) {
	found, statements, err := c.inspect(ctx, s)
	if err != nil || len(statements) == 0 {
		return found, err
	}

	// Servers that start together take turns. The lock ends with the connection at the latest.
	if err := c.exec(ctx, `SELECT pg_advisory_lock(hashtext($1))`, s.applicationName()); err != nil {
		return found, err
	}
	found, statements, err = c.inspect(ctx, s)
	if err != nil {
		return found, err
	}
	if len(statements) > 0 {
		if err := c.alterPublication(ctx, s.name, statements); err != nil {
			return found, err
		}
	}
	if err := c.exec(ctx, `SELECT pg_advisory_unlock(hashtext($1))`, s.applicationName()); err != nil {
		return found, err
	}
	return c.readCatalog(ctx, s)
}

// inspect returns the catalog, and the statements that the mirror may run to complete the publication.
func (c *session) inspect(ctx context.Context, s *source) (catalog, []string, error) {
	found, err := c.readCatalog(ctx, s)
	if err != nil {
		return found, nil, err
	}
	if err := found.checkTables(); err != nil {
		return found, nil, err
	}
	p := found.publication
	if p.OID == 0 {
		return found, []string{createPublication(s.name, found.tables)}, nil
	}
	statements := found.completingStatements(s.name)
	if len(statements) > 0 && !p.Own {
		return found, nil, capture.Setup("the publication %q lacks changes that the mirror needs; run: %s", s.name, script(statements))
	}
	return found, statements, nil
}

func (c *session) alterPublication(ctx context.Context, name string, statements []string) error {
	comment := "COMMENT ON PUBLICATION " + capture.Quote(name) + " IS '" + ownComment + "'"
	err := c.exec(ctx, script(append(statements, comment))) // Statements sent together are one transaction.
	if hasCode(err, insufficientPrivilege) {
		return capture.Setup("%w; have the tables' owner run: %s", err, script(statements))
	}
	return err
}

func script(statements []string) string { return strings.Join(statements, "; ") + ";" }

// checkTables refuses tables whose changes would not say which item they belong to. It comes before anything
// is published, because the server refuses to update a published table that has no replica identity.
func (found catalog) checkTables() error {
	for _, t := range found.tables {
		if t.Generated {
			return capture.Setup("column %q of %s is generated, so it is not replicated; use mirror.Triggers", t.Column, t.Relations[0].Name)
		}
		for _, r := range t.Relations {
			if r.Unlogged {
				return capture.Setup("%s is not in the write-ahead log; run: ALTER TABLE %[1]s SET LOGGED;", r.Name)
			}
		}
	}
	if statements := identityStatements(found.tables); len(statements) > 0 {
		return capture.Setup("a deleted row would not say which item it belonged to, because the ID column is not in its table's replica identity; do the same for each later partition, and run: %s", script(statements))
	}
	return nil
}

func identityStatements(tables []capture.PGTable) []string {
	var statements []string
	for _, t := range tables {
		for _, r := range t.Relations {
			statement := "ALTER TABLE " + r.Name + " REPLICA IDENTITY FULL"
			if r.Kind == "r" && !r.Identified && !slices.Contains(statements, statement) {
				statements = append(statements, statement)
			}
		}
	}
	return statements
}

// createPublication leaves publish_via_partition_root off. With it on, truncating a partition is not published.
func createPublication(name string, tables []capture.PGTable) string {
	var names []string
	for _, t := range tables {
		if root := t.Relations[0].Name; !slices.Contains(names, root) {
			names = append(names, root)
		}
	}
	return "CREATE PUBLICATION " + capture.Quote(name) + " FOR TABLE " + strings.Join(names, ", ")
}

// completingStatements returns those that make an existing publication publish every change to the tables.
func (found catalog) completingStatements(name string) []string {
	p := found.publication
	var statements []string
	alter := func(how string) {
		if statement := "ALTER PUBLICATION " + capture.Quote(name) + " " + how; !slices.Contains(statements, statement) {
			statements = append(statements, statement)
		}
	}
	if !p.Complete {
		alter("SET (publish = 'insert, update, delete, truncate')")
	}
	for _, t := range found.tables {
		root := t.Relations[0]
		_, viaRoot := p.Published[root.OID]
		for _, r := range t.Relations {
			filter, published := p.Published[r.OID]
			switch {
			case filter != "":
				alter("DROP TABLE ONLY " + r.Name)
				alter("ADD TABLE ONLY " + r.Name)
			case published || r.Kind != "r":
			case root.Kind == "r":
				alter("ADD TABLE ONLY " + r.Name)
			case !viaRoot:
				alter("ADD TABLE " + root.Name)
			}
		}
	}
	return statements
}

func (c *session) dropOwnPublication(ctx context.Context, name string) error {
	var own bool
	err := c.row(ctx, `SELECT EXISTS (SELECT FROM pg_publication WHERE pubname = $1 AND obj_description(oid, 'pg_publication') = $2)`,
		[]any{name, ownComment}, &own)
	if err != nil || !own {
		return err
	}
	return c.exec(ctx, "DROP PUBLICATION IF EXISTS "+capture.Quote(name))
}
