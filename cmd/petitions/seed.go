package main

import (
	"context"
	"database/sql"
	_ "embed"
	"fmt"
	"log/slog"
	"math"
	"math/rand/v2"
	"time"
)

var (
	//go:embed schema.sql
	schema string
	//go:embed triggers.sql
	triggers string
)

const secondsPerDay = 86400

// seedIfNew creates and fills the tables, unless the database already has some. It uses one
// transaction, so that an interrupted run leaves no tables and the next run starts again.
func seedIfNew(ctx context.Context, s *store, petitions int, logger *slog.Logger) error {
	tx, err := s.writer.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // This does nothing after Commit.
	var tables int
	if err := tx.QueryRowContext(ctx, `SELECT count(*) FROM sqlite_schema`).Scan(&tables); err != nil {
		return err
	}
	if tables > 0 {
		return nil
	}
	logger.InfoContext(ctx, "generating data", "petitions", petitions)
	if _, err := tx.ExecContext(ctx, schema+triggers); err != nil {
		return err
	}
	if err := insertGenerated(ctx, tx, petitions, time.Now().Unix()); err != nil {
		return err
	}
	return tx.Commit()
}

// insertGenerated writes petitions and their signatures, and features three victories. The data is
// the same on every run, except that its times are counted back from now.
func insertGenerated(ctx context.Context, tx *sql.Tx, petitions int, now int64) error {
	if err := insertPetitions(ctx, tx, petitions, now); err != nil {
		return err
	}
	return featureVictories(ctx, tx)
}

func insertPetitions(ctx context.Context, tx *sql.Tx, petitions int, now int64) error {
	insert, err := tx.PrepareContext(ctx, `INSERT INTO petitions VALUES (?, ?, ?, ?, ?, ?, ?, 0, ?)`)
	if err != nil {
		return err
	}
	defer func() { _ = insert.Close() }()
	sign, err := tx.PrepareContext(ctx, insertSignatures)
	if err != nil {
		return err
	}
	defer func() { _ = sign.Close() }()

	// There are few possible titles, so some repeat. A repeat is at least this many ids from the last use.
	const titleGap = 1000
	lastUse := map[string]int{} // the id of the last petition with each title
	random := rand.New(rand.NewPCG(1, 1))
	for id := 1; id <= petitions; id++ {
		p := generatePetition(random)
		for lastUse[p.Title] > max(0, id-titleGap) {
			p = generatePetition(random)
		}
		lastUse[p.Title] = id

		// Ages, in seconds, fall from about a year for the first id to ten minutes for the last.
		const year = 365 * secondsPerDay
		shareNewer := float64(petitions-id) / float64(petitions)
		age := 600 + int64(year*math.Pow(shareNewer, 1.3))
		if age < 7*secondsPerDay {
			p.Status = "open"
		}
		if _, err := insert.ExecContext(ctx, id, p.Title, p.Summary, p.Topic, p.Country, p.Locale, p.Status, now-age); err != nil {
			return err
		}
		if _, err := sign.ExecContext(ctx, id, p.Signatures, now); err != nil {
			return err
		}
	}
	return nil
}

// insertSignatures takes a petition's id, a number of signatures and the time now. It spreads them evenly
// from the petition's creation until now, or over the first half of that time if it is no longer open.
const insertSignatures = `
	WITH RECURSIVE generated(n, start, step) AS (
		SELECT ?2, created, (?3 - created) / (?2 + 0.5) / iif(status = 'open', 1, 2) FROM petitions WHERE id = ?1
		UNION ALL
		SELECT n - 1, start, step FROM generated WHERE n > 1)
	INSERT INTO signatures SELECT ?1, n, start + CAST(n * step AS INTEGER) FROM generated`

// featureVictories takes the most signed victory of each topic, and gives the top three of those a slot.
func featureVictories(ctx context.Context, tx *sql.Tx) error {
	_, err := tx.ExecContext(ctx, `
		UPDATE petitions SET slot = place FROM (
			SELECT id AS best, max(signatures), row_number() OVER (ORDER BY max(signatures) DESC) AS place
			FROM (SELECT id, topic, `+countSignatures+` AS signatures FROM petitions WHERE status = 'victory') GROUP BY topic)
		WHERE id = best AND place <= 3`)
	return err
}

func generatePetition(random *rand.Rand) indexItem {
	town := pick(random, towns)
	topic := pick(random, topics)
	words := topic.wording[town.locale]
	titleFormat := pick(random, titleFormats[town.locale])
	demand := pick(random, words.demands)
	status := pick(random, []string{"open", "open", "open", "open", "open", "open", "open", "closed", "closed", "victory"})
	// Most petitions get a few signatures, and a few get thousands.
	signatures := 1 + int(3/math.Pow(random.Float64()+0.0003, 0.9))
	p := petition{
		Title:   fmt.Sprintf(titleFormat, demand, town.name),
		Summary: words.reason,
		Topic:   topic.name,
		Country: town.country,
		Locale:  town.locale,
		Status:  status,
	}
	return indexItem{petition: p, Signatures: signatures}
}

func pick[T any](random *rand.Rand, choices []T) T { return choices[random.IntN(len(choices))] }
