//go:build unix

package browsertest

import (
	"context"
	"database/sql"
	"iter"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/console"
	"github.com/shortlist/shortlist/engine/mirror"
	"github.com/shortlist/shortlist/internal/integration/servers"
)

func TestConsoleShowsAMirror(t *testing.T) {
	const markup = `<img src=x onerror="alert(1)">`
	server := servers.Postgres(t)
	source := server.Admin(t)
	_, err := source.Exec(`CREATE TABLE things AS SELECT unnest(ARRAY['sound', '` + markup + `']) AS id`)
	require.NoError(t, err)
	db := memoryDB(t)
	things, err := engine.Define(db, "things", func(id string) string { return id },
		engine.Number("n", func(id string) float64 { return map[string]float64{markup: math.NaN()}[id] }))
	require.NoError(t, err)
	scan := func(rows *sql.Rows) (id string, err error) {
		err = rows.Scan(&id)
		return id, err
	}
	m, err := mirror.Start(t.Context(), things, mirror.Config[string, string]{
		Changes: mirror.Triggers(source, mirror.PostgreSQL, "site", mirror.Table{Name: "things", ID: "id"}),
		All: func(ctx context.Context) iter.Seq2[string, error] {
			return engine.SQL(ctx, source, scan, `SELECT id FROM things`)
		},
		ByID: func(ctx context.Context, ids []string) iter.Seq2[string, error] {
			return engine.SQL(ctx, source, scan, `SELECT id FROM things WHERE id = ANY($1)`, ids)
		},
	})
	require.NoError(t, err)
	defer func() { require.NoError(t, m.Close()) }()
	metric := func(name string) int {
		return scrape(t, console.New(db)).of("mirror_"+name, "collection", "things", "feed", "")
	}

	p := open(t, mountConsole(t, db)+"?view=memory")
	p.waitText(".note", "This server follows it.")
	p.waitText(".note", m.Status().LeftOut[0].Error())
	assert.Equal(t, []int{1, 0, 1, 0}, []int{metric("following"), metric("loading"), metric("left_out_items"), metric("last_error_timestamp_seconds")})
	assert.GreaterOrEqual(t, metric("lag_seconds"), 0)

	server.Kill()
	p.until(func(c *assert.CollectT) { assert.Error(c, m.Status().LastError) })
	p = open(t, mountConsole(t, db)+"?view=memory")
	p.waitText(".note", "The last error")
	p.resize(360, 740)
	p.assertNoSidewaysScroll()
	p.screenshot("console-mirror")
	assert.Zero(t, metric("following"))
	assert.Positive(t, metric("last_error_timestamp_seconds"))
}
