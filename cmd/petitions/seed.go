package main

import (
	"context"
	"database/sql"
	_ "embed"
	"fmt"
	"log/slog"
	"math"
	"math/rand/v2"
)

var (
	//go:embed schema.sql
	schema string
	//go:embed triggers.sql
	triggers string
)

// seedIfNew creates and fills the tables in one transaction, so an interrupted run leaves none.
func seedIfNew(ctx context.Context, s *store, petitions int, logger *slog.Logger) error {
	tx, err := s.writer.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // does nothing after Commit
	var tables int
	if err := tx.QueryRowContext(ctx, `SELECT count(*) FROM sqlite_schema`).Scan(&tables); err != nil || tables > 0 {
		return err
	}
	logger.InfoContext(ctx, "generating data", "petitions", petitions)
	if _, err := tx.ExecContext(ctx, schema); err != nil {
		return err
	}
	if err := insertGenerated(ctx, tx, petitions, s.now().Unix()); err != nil {
		return err
	}
	// The triggers come last, so that generated rows are neither logged nor counted twice.
	if _, err := tx.ExecContext(ctx, triggers); err != nil {
		return err
	}
	return tx.Commit()
}

// insertGenerated writes the same petitions every time, dated back from now, and features three victories.
func insertGenerated(ctx context.Context, tx *sql.Tx, petitions int, now int64) error {
	insert, err := tx.PrepareContext(ctx, `INSERT INTO petitions (`+columns+`) VALUES (?, ?, ?, ?, ?, ?, ?, 0, ?, ?)`)
	if err != nil {
		return err
	}
	defer func() { _ = insert.Close() }()
	random, lastUse := rand.New(rand.NewPCG(1, 1)), map[string]int{}
	for id := 1; id <= petitions; id++ {
		p := generatePetition(random)
		for lastUse[p.Title] > max(0, id-1000) { // there are few titles, so keep their repeats far apart
			p = generatePetition(random)
		}
		lastUse[p.Title] = id
		const year = 365 * 86400
		age := 600 + int64(year*math.Pow(float64(petitions-id)/float64(petitions), 1.3))
		if age < 7*86400 {
			p.Status = "open"
		}
		if _, err := insert.ExecContext(ctx, id, p.Title, p.Summary, p.Topic, p.Country, p.Locale, p.Status, now-age, p.Signatures); err != nil {
			return err
		}
	}
	// A petition's signatures are spread evenly over its life so far, or half of that if it has ended.
	_, err = tx.ExecContext(ctx, `
		WITH RECURSIVE generated(petition, n, start, step) AS (
			SELECT id, signatures, created, (? - created) / (signatures + 0.5) / iif(status = 'open', 1, 2) FROM petitions
			UNION ALL
			SELECT petition, n - 1, start, step FROM generated WHERE n > 1)
		INSERT INTO signatures SELECT petition, n, start + CAST(n * step AS INTEGER) FROM generated ORDER BY petition`, now)
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `
		UPDATE petitions SET slot = place FROM (
			SELECT id AS best, max(signatures), row_number() OVER (ORDER BY max(signatures) DESC) AS place
			FROM petitions WHERE status = 'victory' GROUP BY topic)
		WHERE id = best AND place <= 3`)
	return err
}

func generatePetition(random *rand.Rand) petition {
	town, topic := pick(random, towns), pick(random, topics)
	words := topic.wording[town.locale]
	return petition{
		Title:   fmt.Sprintf(pick(random, districts[town.locale]), pick(random, words.demands), town.name),
		Summary: words.reason, Topic: topic.name, Country: town.country, Locale: town.locale,
		Status: pick(random, []string{"open", "open", "open", "open", "open", "open", "open", "closed", "closed", "victory"}),
		// Most petitions get a few signatures, and a few get thousands.
		Signatures: 1 + int(3/math.Pow(random.Float64()+0.0003, 0.9)),
	}
}

func pick[T any](random *rand.Rand, choices []T) T { return choices[random.IntN(len(choices))] }
