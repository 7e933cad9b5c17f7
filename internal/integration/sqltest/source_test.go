//go:build unix

package sqltest

import (
	"context"
	"database/sql"
	"fmt"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
)

type petition struct {
	ID      uuid.UUID
	Locale  sql.NullString
	Weekly  sql.NullInt64
	Created sql.NullTime
}

func petitionID(p petition) uuid.UUID { return p.ID }

func scanPetition(rows *sql.Rows) (p petition, err error) {
	err = rows.Scan(&p.ID, &p.Locale, &p.Weekly, &p.Created)
	return p, err
}

func TestSQLite(t *testing.T) {
	checkSource(t, startSQLite(t), "TEXT", "abs(-9223372036854775807 - (weekly = 6))")
}

func TestPostgres(t *testing.T) { checkSource(t, startPostgres(t), "UUID", "1 / (weekly - 6)") }

// checkSource rebuilds from a table with NULLs and UUID keys. failing is an expression that the
// server can work out for the first rows only.
func checkSource(t *testing.T, db *sql.DB, idType, failing string) {
	ctx := t.Context()
	execute(t, db, "CREATE TABLE petitions (id "+idType+" PRIMARY KEY, locale TEXT, weekly BIGINT, created TIMESTAMP)")
	for i := range 500 {
		execute(t, db, "INSERT INTO petitions VALUES ($1, $2, $3, $4)", uuid.NewSHA1(uuid.Nil, fmt.Append(nil, i)),
			sql.NullString{String: []string{"fr", "en"}[i%2], Valid: i%5 > 0}, sql.NullInt64{Int64: int64(i % 7), Valid: i%3 > 0},
			sql.NullTime{Time: time.UnixMicro(1_700_000_000_000_001 + int64(i%9)).UTC(), Valid: i%4 > 0})
	}
	index, err := engine.Define(engine.OpenMemory(), "petitions", petitionID,
		engine.Tag("locale", func(p petition) string { return p.Locale.String }),
		engine.Number("weekly", func(p petition) int64 { return p.Weekly.Int64 }).If(func(p petition) bool { return p.Weekly.Valid }),
		engine.Time("created", func(p petition) time.Time { return p.Created.Time }),
	)
	require.NoError(t, err)
	source := engine.SQL(ctx, db, scanPetition, "SELECT * FROM petitions WHERE coalesce(weekly, 0) < $1", 100)
	agree := func() {
		for tail, q := range map[string]engine.Query{
			"ORDER BY id":                                                  {},
			"ORDER BY created NULLS LAST, id":                              {Order: engine.Asc("created")},
			"WHERE locale IS NULL ORDER BY id":                             {Where: engine.Not(engine.Has("locale"))},
			"WHERE weekly <= 0 ORDER BY id":                                {Where: engine.AtMost("weekly", 0)},
			"WHERE locale = 'fr' ORDER BY weekly DESC NULLS LAST, id DESC": {Where: engine.Is("locale", "fr"), Order: engine.Desc("weekly")},
		} {
			q.Limit = 1000
			page, err := index.Find(ctx, q)
			require.NoError(t, err)
			require.NotEmpty(t, page.IDs)
			require.Equal(t, column[uuid.UUID](t, db, "SELECT id FROM petitions "+tail), page.IDs, tail)
		}
	}
	require.NoError(t, index.Rebuild(ctx, source))
	agree()

	page, err := index.Find(ctx, engine.Query{Order: engine.Desc("weekly"), Limit: 3})
	require.NoError(t, err)
	execute(t, db, "DELETE FROM petitions WHERE id = $1", page.IDs[1])
	var rows []petition
	for p, err := range engine.SQL(ctx, db, scanPetition, "SELECT * FROM petitions WHERE id IN ($1, $2, $3) ORDER BY id", page.IDs[0], page.IDs[1], page.IDs[2]) {
		require.NoError(t, err)
		rows = append(rows, p)
	}
	assert.Equal(t, []petition{rows[1], rows[0]}, engine.Arrange(page.IDs, rows, petitionID))
	require.NoError(t, index.Rebuild(ctx, source)) // runs the query again
	agree()

	require.ErrorContains(t, index.Rebuild(ctx, engine.SQL(ctx, db, scanPetition, "SELECT * FROM nowhere")), "nowhere")
	require.ErrorContains(t, index.Rebuild(ctx, engine.SQL(ctx, db, scanPetition, "SELECT id FROM petitions")), "row 1")
	require.ErrorContains(t, index.Rebuild(ctx, engine.SQL(ctx, db, scanPetition, "SELECT id, locale, "+failing+", created FROM petitions")), "failed after 13 items")
	stopped, stop := context.WithCancel(ctx)
	require.ErrorIs(t, index.Rebuild(stopped, engine.SQL(ctx, db, func(rows *sql.Rows) (petition, error) {
		stop()
		return scanPetition(rows)
	}, "SELECT * FROM petitions")), context.Canceled)
	stop()
	agree()
	assert.Zero(t, db.Stats().InUse, "a connection was not given back")
}
