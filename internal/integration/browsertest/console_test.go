package browsertest

import (
	"fmt"
	"iter"
	"maps"
	"math"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/measure"
)

var byID engine.Order

func panel(field string) string { return fmt.Sprintf(".panel[data-field=%q]", field) }

func TestConsoleFilters(t *testing.T) {
	e := explore(t, 1200, "")
	assert.Equal(t, consolePrefix+"/", eval[string](e.tab, "location.pathname"))
	e.shows("", byID)

	// press would send the character apart from its key, so that the page could not hold it back.
	_, err := chromedp.Call(e.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyDown", Key: "/", Text: "/"})
	require.NoError(t, err)
	e.press(`title~"night bus" weekly>=10` + kb.Enter)
	e.shows(`title~"night bus" weekly>=10`, byID)
	assert.Contains(t, e.texts("#items td:nth-child(2)")[0], "Run night buses")
	e.waitTexts("#of", "of 1,200 items")

	e.tolerate("status of 400")
	e.clickText(panel("locale")+" .line", "fr-FR")
	e.fill("#where", "active)"+kb.Enter)
	e.waitText("#error", "column 7")
	assert.Empty(t, e.texts(idCells), "the rows of another filter are gone")
	assert.Len(t, e.texts("#where[aria-invalid=true]"), 1)
	e.fill("#where", "weakly>1"+kb.Enter)
	e.waitText("#error", `the nearest is "weekly"`)
	e.screenshot("console-error")

	e.fill("#where", "weekly<0")
	e.clickText("button", "Find")
	e.waitTexts("#result", "No items match.")
	e.waitTexts("#error", "")

	e.fill("#where", "topic:health OR topic:housing"+kb.Enter)
	e.shows("topic:health,housing locale:fr-FR", byID)
	e.click("[popovertarget=syntax]")
	e.waitText("#syntax:popover-open", "field~text")
}

func TestConsoleFacets(t *testing.T) {
	e := explore(t, 1200, "")
	locales := panel("locale") + " .count"
	before := e.texts(locales)
	e.clickText(panel("locale")+" .line", "fr-FR")
	e.shows("locale:fr-FR", byID)
	assert.Equal(t, before, e.texts(locales), "siblings keep their counts")
	_, health := e.find("locale:fr-FR topic:health", byID, 1)
	assert.Contains(t, e.texts(panel("topic")+" .line"), fmt.Sprint("health", health))

	// The focus stays on the box through each redrawing.
	e.press(kb.Tab + " ")
	e.shows("locale:fr-FR,es-ES", byID)
	e.press(" ")
	e.shows("locale:fr-FR", byID)

	e.clickText(panel("country")+" button", "Show more")
	e.waitFor(script(`document.querySelectorAll(%s).length === 14`, panel("country")+" .line"))
	e.fill(panel("country")+" [type=search]", "mx")
	e.waitTexts(panel("country")+" .value", "MX")
	e.press(kb.Tab + " ")
	e.shows("locale:fr-FR country:MX", byID)
	e.clickText(".chip", "fr-FR")
	e.shows("country:MX", byID)

	e.clickText(panel("created")+" summary", "created")
	e.clickText(panel("created")+" .line", "2024-01 to before 2024-07")
	e.shows("country:MX created>=2024-01 created<2024-07", byID)
	e.clickText("#chips button", "Clear all")
	e.shows("", byID)

	e.clickText("#items .tag", "transport")
	e.shows("topic:transport", byID)
	e.clickText(panel("weekly")+" .line", "100 to under 300")
	e.shows("topic:transport weekly>=100 weekly<300", byID)
}

func TestConsoleOrdersAndScrollsToTheEnd(t *testing.T) {
	e := explore(t, 330, "")
	e.clickText("#items th button", "weekly")
	e.shows("", engine.Desc("weekly"))
	e.press(kb.Enter)
	e.shows("", engine.Asc("weekly"))
	e.pick("#order", "topic")
	e.shows("", engine.Asc("topic"))
	e.click("#direction")
	e.shows("", engine.Desc("topic"))
	e.do(chromedp.Focus(chromedp.CSS("#items th[title=created] button")), chromedp.KeyEvent(kb.Enter, chromedp.KeyModifiers(kb.ModifierShift)))
	order := engine.Desc("topic").Then(engine.Desc("created"))
	e.shows("", order)

	// An item that was shown moves to the end, so that the cursor meets it again.
	want, _ := e.find("", order, len(e.items))
	require.Less(t, len(e.texts(idCells)), len(want))
	first, err := strconv.ParseInt(want[0], 10, 64)
	require.NoError(t, err)
	require.NoError(t, e.petitions.Put(generated{ID: first, Topic: "animals"}))
	e.waitFor(`(document.querySelector("#result").scrollTop = 1e9, document.querySelector("#more").disabled)`)
	assert.Equal(t, want, e.texts(idCells))
	e.waitTexts("#more", "End of 330 items")
}

func TestConsoleKeepsItsStateInTheAddress(t *testing.T) {
	e := explore(t, 400, "")
	e.fill("#where", "active"+kb.Enter)
	e.shows("active", byID)
	e.clickText(panel("weekly")+" .line", "100 to under 300")
	e.shows("active weekly>=100 weekly<300", byID)
	e.pick("#order", "created")
	e.click("#pick-columns")
	e.clickText("#column-list label", "title")
	columns := []string{"id", "topic", "weekly", "locale", "country", "created", "active"}
	e.waitTexts("#items th", columns...)

	e.do(chromedp.Reload())
	e.shows("active weekly>=100 weekly<300", engine.Desc("created"))
	assert.Equal(t, columns, e.texts("#items th"))
	assert.Equal(t, []string{"weekly: 100 to under 300"}, e.texts(".chip"))
	assert.Equal(t, []string{"100 to under 300"}, e.texts(".line:has(:checked) .value"))

	e.waitFor(`(history.go(-4), true)`)
	e.shows("", byID)
	assert.Empty(t, eval[string](e.tab, `document.querySelector("#where").value`))
	e.waitFor(`(history.forward(), true)`)
	e.shows("active", byID)
	assert.Equal(t, "active", eval[string](e.tab, `document.querySelector("#where").value`))
}

func TestConsoleCharts(t *testing.T) {
	e := explore(t, 1200, "?where=active&chosen.country=US")
	scope := measure.New(e.petitions).Scoped(engine.Is("active", true), engine.Is("country", "US"))
	e.clickText("nav a", "Charts")
	e.settle()
	e.pick("#field", "locale")
	d, err := scope.Distribution(t.Context(), "locale")
	require.NoError(t, err)
	rows := func() (texts []string) {
		for _, line := range d.Counts {
			texts = append(texts, fmt.Sprintf("%s%d%.1f%%", line.Value, line.Count, 100*float64(line.Count)/float64(d.Base)))
		}
		return texts
	}
	e.waitTexts("#distribution tr", rows()...)
	e.click("#largest")
	slices.SortStableFunc(d.Counts, func(a, b engine.ValueCount) int { return b.Count - a.Count })
	e.waitTexts("#distribution tr", rows()...)
	widths := eval[[]float64](e.tab, `[...document.querySelectorAll(".bar")].map(bar => bar.getBoundingClientRect().width)`)
	assert.InDelta(t, float64(d.Counts[1].Count)/float64(d.Counts[0].Count), widths[1]/widths[0], 0.01)

	e.click("#largest")
	e.pick("#by", "topic")
	table, err := scope.Cross(t.Context(), "locale", "topic")
	require.NoError(t, err)
	var cells []string
	for _, count := range slices.Concat(table.Counts...) {
		cells = append(cells, grouped(count))
	}
	e.waitTexts("#cross small", cells...)
	assert.Equal(t, fmt.Sprintf("%.1f%%", 100*float64(table.Counts[0][0])/float64(table.Columns[0].Count)), e.texts("#cross b")[0])
	assert.Len(t, e.texts(".stack"), len(table.Columns))
	e.screenshot("console-cross")

	e.pick("#by", "")
	e.pick("#field", "weekly")
	_, count := e.find("active country:US weekly>=100 weekly<150", byID, 1)
	e.waitText("#distribution tr", fmt.Sprintf("100 to under 150%d%.1f%%", count, 100*float64(count)/float64(d.Base)))
}

func TestConsolePlanAndMemory(t *testing.T) {
	e := explore(t, 1200, "?view=plan&where=active+topic:health&order=-weekly")
	want, err := e.petitions.Explain(t.Context(), engine.Query{Where: engine.And(engine.Is("active", true), engine.Is("topic", "health")), Order: engine.Desc("weekly")})
	require.NoError(t, err)
	e.waitText("h2", "Plan: "+want.Plan)
	e.waitTexts("#steps li", want.Steps...)
	e.waitTexts("#sets .figure", grouped(want.Sets[0].Size), grouped(want.Sets[1].Size))
	assert.Regexp(t, `^\[[\d.]+ [nµm]?s [\d.]+ [nµm]?s\]$`, fmt.Sprint(e.texts("#timings .figure")))

	e.clickText("nav a", "Memory")
	e.settle()
	fields := e.db.Stats().Collections[0].Fields
	largest := slices.MaxFunc(fields, func(a, b engine.FieldStats) int { return a.Bytes - b.Bytes })
	assert.Len(t, e.texts("#memory th"), len(fields)+1)
	assert.Equal(t, largest.Name, e.texts("#memory th")[0])
	assert.Equal(t, fmt.Sprintf("%.3g kB", float64(largest.Bytes)/1000), e.texts("#memory .figure")[0])
}

func TestConsoleOnAPhone(t *testing.T) {
	e := explore(t, 400, "?field=locale&by=country&order=-weekly")
	e.resize(360, 740)
	e.prefer("dark")
	assert.False(t, eval[bool](e.tab, `document.querySelector("#facets").checkVisibility()`))
	e.click("#toggle-facets")
	e.clickText(panel("topic")+" .line", "health")
	e.shows("topic:health", engine.Desc("weekly"))
	e.assertNoSidewaysScroll()
	e.screenshot("console-phone-facets")
	e.click("#toggle-facets")
	for _, view := range []string{"Charts", "Plan", "Memory", "Items"} {
		e.clickText("nav a", view)
		e.waitTexts("nav [aria-current=page]", view)
		e.settle()
		e.assertNoSidewaysScroll()
		e.screenshot("console-phone-" + view)
	}
}

func TestConsoleShowsMarkupAsText(t *testing.T) {
	const markup = `<img src=x onerror="alert(1)">, &amp; 'a\b' (OR)`
	const name, value = "q " + markup, "v " + markup
	db := memoryDB(t)
	indexGenerated(t, db, nil)
	odd, err := engine.Define(db, markup, func(id string) string { return id },
		engine.Text("__proto__", func(id string) string { return id }),
		engine.Dynamic("", func(id string) iter.Seq2[string, string] {
			return maps.All(map[string]string{name: "v " + id, "OR": "*"})
		}),
	)
	require.NoError(t, err)
	require.NoError(t, odd.Put(markup, "plain"))

	p := open(t, mountConsole(t, db))
	p.clickText(".line", value)
	p.waitTexts("#items td", markup, `<img src=x onerror="alert(1)">, &amp; 'a\b' (or)`, "*", value)
	p.clickText(panel("OR")+" .line", "*")
	p.waitTexts(".chip b", value, "*")
	p.clickText("nav a", "Charts")
	p.settle()
	p.waitTexts("#result h2", "OR")
	p.pick("#field", name)
	p.waitTexts("#distribution th", value)
	p.pick("#by", name)
	p.waitTexts("#cross tbody th", value)
	p.clickText("nav a", "Plan")
	p.waitText("#sets", "<img src=x")
	assert.Len(t, p.texts("img"), 1, "only the logo")

	p.pick("#collection", "petitions")
	p.clickText("nav a", "Items")
	p.waitTexts("#result", "No items match.")
}

func TestConsoleFindsBucketsForAnySpread(t *testing.T) {
	db := memoryDB(t)
	every := func(name string, step time.Duration) engine.Field[int] {
		return engine.Time(name, func(n int) time.Time { return time.Unix(-1e9, 5000).Add(time.Duration(n) * step) })
	}
	fields := []engine.Field[int]{
		engine.Number("constant", func(int) int { return 7 }),
		engine.Number("negative", func(n int) float64 { return -0.3 * float64(n) }),
		engine.Number("tiny", func(n int) float64 { return 1e-9 * float64(n*n*n*n) }),
		engine.Number("vast", func(n int) float64 { return math.Pow(10, float64(7*n)) }),
		engine.Number("infinite", func(n int) float64 { return math.Inf(n - 20) }),
		engine.Number("near the top", func(n int) uint64 { return math.MaxUint64 - 1e6*uint64(n) }),
		engine.Time("ages", func(n int) time.Time { return time.Date(2+256*n, 1, 1, 0, 0, 0, 0, time.UTC) }),
		every("instants", time.Microsecond), every("hours", time.Hour), every("days", 24*time.Hour), every("weeks", 170*time.Hour),
	}
	c, err := engine.Define(db, "spreads", func(n int) int { return n }, fields...)
	require.NoError(t, err)
	for n := range 40 {
		require.NoError(t, c.Put(n))
	}
	p := open(t, mountConsole(t, db))
	p.settle()
	p.waitFor(`[...document.querySelectorAll(".panel")].every(panel => panel.open = true)`)
	p.waitFor(`!document.querySelector(".panel:not(:has(.line))")`)
	assert.Equal(t, slices.Repeat([]int{40}, len(fields)), eval[[]int](p, `[...document.querySelectorAll(".panel")].map(panel =>
		[...panel.querySelectorAll(".count")].reduce((sum, count) => sum + Number(count.textContent), 0))`))
	p.clickText(panel("hours")+" .line", " to before ")
	p.waitTexts("#total", "6")
	p.waitTexts("#more", "End of 6 items")
}

func TestConsoleExplainsWhatItCannotShow(t *testing.T) {
	db := memoryDB(t)
	address := mountConsole(t, db)
	p := open(t, address)
	p.waitTexts("#error", "The database has no collections.")
	indexGenerated(t, db, generate(3))
	p.visit(address + "?collection=gone")
	p.waitText("#error", "no collection named gone")

	p.tolerate("status of 400")
	p.visit(address + "?chosen.gone=x")
	p.waitText("#error", `unknown field "gone"`)
	p.click(".chip")
	p.waitTexts("#total", "3")
}

// TestConsolePicture makes docs/console.png.
func TestConsolePicture(t *testing.T) {
	e := explore(t, 50_000, "?where=active+created>=2024&chosen.topic=environment&chosen.topic=transport&order=-weekly")
	e.resize(1280, 700)
	e.prefer("light")
	e.shows("active created>=2024 topic:environment,transport", engine.Desc("weekly"))
	e.screenshot("console")
}
