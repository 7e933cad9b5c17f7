package triggers

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/shortlist/shortlist/engine/mirror/internal/capture"
)

// A plan is what the listed tables need, in their order.
type plan []tablePlan

func (s *Source) plan(ctx context.Context) (plan, error) {
	p := make(plan, len(s.tables))
	for i, t := range s.tables {
		described, err := s.dialect.describe(ctx, s.db, s.name, t)
		if err != nil {
			return nil, err
		}
		p[i] = described
	}
	return p, nil
}

// digest stands for the listed tables and their shapes.
func (s *Source) digest(p plan) string {
	texts := []string{capture.DigestTables(s.name, s.tables)}
	for _, t := range p {
		texts = append(texts, t.label, t.shape)
	}
	return capture.Digest(texts...)
}

// install creates whatever is missing, and returns the plan.
//
// Servers that start together race to do so. One whose statement fails therefore looks again, and gives
// up only when it has failed several times.
func (s *Source) install(ctx context.Context) (plan, error) {
	const tries = 5
	for try := 1; ; try++ {
		p, statements, err := s.inspect(ctx)
		if err != nil || len(statements) == 0 {
			return p, err
		}
		err = s.execute(ctx, statements)
		if err == nil {
			return p, nil
		}
		if try == tries || ctx.Err() != nil {
			return nil, capture.Setup("the triggers cannot be installed: %w; have an administrator run:\n%s;", err, strings.Join(statements, ";\n"))
		}
		select {
		case <-time.After(time.Duration(try) * 50 * time.Millisecond):
		case <-ctx.Done():
		}
	}
}

// inspect returns the plan, and the statements that would complete it.
func (s *Source) inspect(ctx context.Context) (plan, []string, error) {
	ctx, cancel := context.WithTimeout(ctx, capture.QueryTimeout)
	defer cancel()
	p, err := s.plan(ctx)
	if err != nil {
		return nil, nil, err
	}
	found, err := s.dialect.installed(ctx, s.db, s.name)
	if err != nil {
		return nil, nil, fmt.Errorf("look up the triggers: %w", err)
	}
	if found.tables[s.name+"_changes"] {
		rows, err := queryAll(ctx, s.db, s.sql(`SELECT seq FROM {name}_changes WHERE seq = -1`))
		if err != nil {
			return nil, nil, fmt.Errorf("read %s_changes: %w", s.name, err)
		}
		found.sentinel = len(rows) > 0
	}
	return p, s.missing(p, found), nil
}

// missing returns the statements that complete an installation.
//
// Rows may have changed while something was missing. So the statements also record that anything may have
// changed: first, in case they are cut short, and last, for the readers that have loaded in between.
func (s *Source) missing(p plan, found installation) []string {
	record := func(values string) string { return insertInto(s.name+"_changes") + "VALUES (" + values + ")" }
	var tables, repairs, reloads []string
	for i, create := range s.dialect.createTables() {
		if !found.tables[s.name+tableSuffixes[i]] {
			tables = append(tables, strings.ReplaceAll(create, "{name}", s.name))
		}
	}
	if !found.sentinel {
		repairs = append(repairs, s.sql(`INSERT INTO {name}_changes (seq, label) VALUES (-1, 'keep this row')`))
		reloads = append(reloads, record("'"+anything+"', NULL"))
	}
	planned := map[string]bool{} // A table may be listed twice with one column.
	for _, t := range p {
		var statements []string
		for _, wanted := range t.triggers {
			statements = append(statements, found.toInstall(wanted)...)
		}
		if len(statements) > 0 && !planned[t.label] {
			planned[t.label] = true
			repairs = append(repairs, statements...)
			reloads = append(reloads, record(anythingIn(t.label)))
		}
	}
	if len(tables) == len(tableSuffixes) {
		return slices.Concat(tables, repairs, reloads[:1]) // No reader can have a position in a new log.
	}
	return slices.Concat(tables, reloads, repairs, reloads)
}

// toInstall returns the statements, if any, that make a trigger as it is wanted.
func (found installation) toInstall(wanted trigger) []string {
	var statements []string
	for _, t := range found.triggers {
		if t.name != wanted.name {
			continue
		}
		if t.table == wanted.table && strings.Contains(t.definition, wanted.body) {
			return nil
		}
		statements = append(statements, t.drop...) // It is outdated, or went with a table that was renamed.
	}
	return append(statements, wanted.create...)
}

// execute runs statements in one transaction, as far as the database allows that for such statements.
func (s *Source) execute(ctx context.Context, statements []string) error {
	// Creating a trigger waits for the table's writers, and new ones queue behind it. So it gives up soon.
	ctx, cancel := context.WithTimeout(ctx, capture.QueryTimeout)
	defer cancel()
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // It does nothing after Commit.
	for _, statement := range statements {
		if _, err := tx.ExecContext(ctx, statement); err != nil {
			return err
		}
	}
	return tx.Commit()
}
