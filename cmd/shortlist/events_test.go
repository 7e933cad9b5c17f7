package main

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
)

// writeViews makes a file with two items, which have so many views.
func writeViews(t *testing.T, views ...int) string {
	path := filepath.Join(t.TempDir(), "index.db")
	db, err := engine.Open(path)
	require.NoError(t, err)
	c, err := engine.Define(db, "pages", func(id string) string { return id },
		engine.Counter[string]("views", nil, engine.Window("daily", 24*time.Hour, time.Hour), engine.Decay("hot", 1000*time.Hour)))
	require.NoError(t, err)
	require.NoError(t, c.Update(func(tx *engine.Tx[string, string]) error {
		return errors.Join(tx.Put("007", "b"), tx.Record("007", "views", time.Now(), views[0]), tx.Record("b", "views", time.Now(), views[1]))
	}))
	require.NoError(t, db.Close())
	return path
}

func TestEventsAreExportedImportedAndShown(t *testing.T) {
	exported := filepath.Join(t.TempDir(), "events.jsonl")
	require.NoError(t, os.WriteFile(exported, []byte(succeed(t, "export", "--db", writeViews(t, 3, 8))), 0o600))
	empty := writeViews(t, 0, 0)
	for range 2 {
		assert.Contains(t, succeed(t, "import", exported, "--db", empty), "the events of 2 items")
	}
	assert.Regexp(t, `(?s)hot +daily\n +b +[78][.\d]* +8\n +007 +[23][.\d]* +3\n`, succeed(t, "query", "--db", empty, "--order", "-hot"))
	assert.Regexp(t, `(?s)views +counter.*daily +window.*hot +decay`, succeed(t, "info", "--db", empty))
}
