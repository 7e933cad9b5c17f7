package triggers

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"regexp"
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
// Creating a trigger waits for the transactions that use its table, and new ones queue behind it. So it gives
// way after a second, and tries again for as long as it takes. Servers that start together also race to
// install, so any other failure is final only after several tries.
func (s *Source) install(ctx context.Context, r capture.Reader) (plan, error) {
	const maxFailures, afterFailure, afterLockTimeout = 5, 100 * time.Millisecond, 2 * time.Second
	p, statements, err := s.inspect(ctx)
	if err != nil || len(statements) == 0 {
		return p, err
	}
	done := r.Waiting("the transactions that use the listed tables to end, so as to install triggers")
	defer done()

	for failures := 0; len(statements) > 0; {
		failure := s.execute(ctx, statements)
		if failure == nil {
			break
		}
		pause := afterLockTimeout
		if !lockTimeout.MatchString(failure.Error()) {
			pause = afterFailure
			failures++
		}
		if failures == maxFailures {
			return nil, capture.Setup("the triggers cannot be installed: %w; have an administrator run:\n%s;", failure, strings.Join(statements, ";\n"))
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
		}
		p, statements, err = s.inspect(ctx)
		if err != nil {
			return nil, err
		}
	}
	return p, nil
}

// lockTimeout matches that error of each database, and a deadlock. Drivers have no type for them in common.
var lockTimeout = regexp.MustCompile(`(?i)55P03|40P01|lock (wait )?timeout|deadlock|database is locked`)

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
		statements := found.toDrop(t)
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

// toDrop returns the statements that drop the triggers which a table no longer needs, such as those for a
// foreign key or a partition that is gone.
func (found installation) toDrop(t tablePlan) []string {
	var statements []string
	for _, installed := range found.triggers {
		isWanted := func(wanted trigger) bool { return wanted.name == installed.name }
		if strings.Contains(installed.definition, "'"+t.label+"'") && !slices.ContainsFunc(t.triggers, isWanted) {
			statements = append(statements, installed.drop...)
		}
	}
	return statements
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
	ctx, cancel := context.WithTimeout(ctx, capture.QueryTimeout)
	defer cancel()
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // It does nothing after Commit.
	set, reset := s.dialect.limitLockWaits()
	err = executeAll(ctx, tx, append([]string{set}, statements...)...)
	// The connection goes back to the application's pool, so it is reset even after a failure.
	if err := errors.Join(err, executeAll(ctx, tx, reset)); err != nil {
		return err
	}
	return tx.Commit()
}

// executeAll runs those of some statements that are not empty.
func executeAll(ctx context.Context, tx *sql.Tx, statements ...string) error {
	for _, statement := range statements {
		if statement == "" {
			continue
		}
		if _, err := tx.ExecContext(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}
