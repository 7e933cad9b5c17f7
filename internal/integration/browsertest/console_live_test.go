package browsertest

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
)

func TestConsoleFollowsALiveCounter(t *testing.T) {
	db := memoryDB(t)
	pages, err := engine.Define(db, "pages", func(id string) string { return id },
		engine.Tag("letter", func(id string) string { return id }),
		engine.Counter[string]("views", nil, engine.Window("daily", 24*time.Hour, time.Hour), engine.Decay("hot", 100_000*time.Hour)))
	require.NoError(t, err)
	view := func(id string, times int) {
		require.NoError(t, pages.Put(id))
		require.NoError(t, pages.Update(func(tx *engine.Tx[string, string]) error { return tx.Record(id, "views", time.Now(), times) }))
	}
	view("a", 3)
	view("b", 5)

	p := open(t, mountConsole(t, db))
	p.waitTexts("#items th", "id", "letter", "daily", "hot")
	p.clickText("#items th button", "hot")
	p.waitTexts("#items td", "b", "b", "5", "5", "a", "a", "3", "3")
	view("c", 9)
	p.waitTexts("#items td:first-child", "c", "b", "a")
	p.waitText(panel("letter")+" .line", "c")
}
