package browsertest

import (
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
)

func TestConsoleSearchesAsYouType(t *testing.T) {
	type note struct {
		ID          int
		Title, Town string
	}
	db := memoryDB(t)
	notes, err := engine.Define(db, "notes", func(n note) int { return n.ID },
		engine.Words("title", func(n note) string { return n.Title }).Language("en"),
		engine.Tag("town", func(n note) string { return n.Town }))
	require.NoError(t, err)
	require.NoError(t, notes.Put(
		note{1, "Maple groves by the old river", "Leeds"}, note{2, "Maple grove", "York"},
		note{3, "Group of maple trees", "Leeds"}, note{4, "Library", "York"},
	))
	p := open(t, mountConsole(t, db))
	p.settle()

	p.fill("#words", "mapel gro")
	p.waitTexts("#total", "3")
	p.press("ve")
	p.waitTexts(idCells, "2", "1")
	p.waitTexts("#items mark", "maple", "grove", "maple", "groves")
	p.waitTexts(panel("town")+" .line", "Leeds1", "York1")
	p.waitTexts("#order :checked", "best match")
	p.screenshot("console-search")
	p.resize(375, 700)
	p.assertNoSidewaysScroll()

	p.fill("#where", "town:Leeds"+kb.Enter)
	p.waitTexts(idCells, "1")
	eval[bool](p, "(history.go(-2), true)")
	p.waitTexts(idCells, "1", "2", "3", "4")
	assert.Empty(t, eval[string](p, `document.getElementById("words").value`))
}

func TestConsoleHasNoSearchBoxWithoutWords(t *testing.T) {
	assert.Len(t, explore(t, 100, "").texts("#words[hidden]"), 1)
}
