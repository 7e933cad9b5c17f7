package browsertest

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/console"
)

const focused = "document.activeElement"

func TestConsoleSaysWhyNothingMatches(t *testing.T) {
	e := explore(t, 100, "?where=locale:fr-RF")
	e.waitTexts(".hint", `"locale" has no value "fr-RF"; the nearest is "fr-FR".`)
	e.fill("#where", "created:2020-01-01"+kb.Enter)
	e.waitText(".hint", "write created:2020-01-01..2020-01-01")

	e.tolerate("status of 400")
	e.fill("#where", "night buses"+kb.Enter)
	e.waitText("#error", `write title~"night buses"`)
}

func TestConsoleChartsOnlyWhatItsAddressNames(t *testing.T) {
	db := memoryDB(t)
	indexGenerated(t, db, generate(50))
	boxes, err := engine.Define(db, "boxes", func(n int) int { return n }, engine.Tag("Corn", func(n int) string { return []string{"Corn", ""}[n%2] }))
	require.NoError(t, err)
	require.NoError(t, boxes.Put(1, 2))
	address := mountConsole(t, db) + "?view=charts&collection="
	p := open(t, address+"boxes")
	p.waitText("#result .note", "merge the boxes into one field")
	for parameters, want := range map[string]string{
		"field=gone":          "The collection has no field “gone”.",
		"field=topic&by=gone": "The collection has no field “gone”.",
		"field=title":         "The field “title” cannot be counted.",
		"weight=topic":        "The field “topic” cannot be a weight.",
	} {
		p.visit(address + "petitions&" + parameters)
		p.waitTexts("#error", want)
		assert.Empty(t, p.texts(".report"))
	}
	p.visit(strings.Replace(address, "charts", "items", 1) + "petitions&show=gone")
	p.waitTexts("#error", "The collection has no field “gone”.")
}

func TestConsoleChartsNoOtherFieldForOneThatIsNotBuilt(t *testing.T) {
	path := filepath.Join(t.TempDir(), "index.db")
	same := func(n int) int { return n }
	db, err := engine.Open(path)
	require.NoError(t, err)
	items, err := engine.Define(db, "items", same, engine.Tag("old", same))
	require.NoError(t, err)
	require.NoError(t, items.Put(1, 2))
	require.NoError(t, db.Close())

	db, err = engine.Open(path)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, db.Close()) })
	_, err = engine.Define(db, "items", same, engine.Tag("old", same), engine.Tag("new", same))
	require.NoError(t, err)
	p := open(t, mountConsole(t, db)+"?view=charts&field=new")
	p.waitTexts("#error", "The field “new” needs a rebuild.")
	assert.Empty(t, p.texts(".report"))
}

func TestConsoleOpensARow(t *testing.T) {
	long := strings.Repeat("Les Misérables, ", 30) + "The End"
	const arabic = "مئة عام من العزلة"
	db := memoryDB(t)
	titles := []string{long, arabic}
	books, err := engine.Define(db, "books", func(n int) int { return n },
		engine.Text("authors", func(int) string { return "Someone" }).KeepOriginal(),
		engine.Text("title", func(n int) string { return titles[n] }).KeepOriginal(),
		engine.Tag("shelf", func(n int) string { return []string{"Novels", arabic}[n] }))
	require.NoError(t, err)
	require.NoError(t, books.Put(0, 1))
	p := open(t, mountConsole(t, db))
	p.waitTexts("#items th", "id", "title", "authors", "shelf")
	p.waitTexts("#items td:dir(rtl), .tag:dir(rtl), .value:dir(rtl)", arabic, arabic, arabic)

	p.do(chromedp.Focus(chromedp.CSS("#items .open")))
	p.press(kb.ArrowDown + kb.Enter)
	p.waitTexts("#item[open] dd", arabic, "Someone", arabic)
	p.press(kb.Escape)
	p.waitFor(focused + `.matches("tr:last-child .open")`)
	p.waitTexts(`.open[tabindex="0"]`, "1")

	p.resize(360, 740)
	assert.Equal(t, "none", eval[string](p, `getComputedStyle(document.querySelector(".tag")).pointerEvents`))
	assert.Less(t, eval[float64](p, `document.querySelector("#items td:nth-child(2)").getBoundingClientRect().left`), 60.0)
	assert.Empty(t, eval[[]string](p, `[...document.querySelectorAll("button, select, input:not([type=checkbox]), nav a")]
		.filter(e => e.checkVisibility() && e.getBoundingClientRect().height < 44).map(e => e.outerHTML)`), "small targets")
	p.screenshot("console-phone-rows")
	p.click("#items td:nth-child(2)")
	p.waitTexts("#item[open] dd", long, "Someone", "Novels")
	p.assertNoSidewaysScroll()
	p.screenshot("console-phone-item")
}

// faultyConsole serves a console whose requests to one route hang or fail, while a test says so.
func faultyConsole(t *testing.T, db *engine.DB) (address string, hang, fail *atomic.Bool) {
	hang, fail = new(atomic.Bool), new(atomic.Bool)
	handler := console.New(db)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case hang.Load() && r.URL.Path == "/api/query":
			<-r.Context().Done()
		case fail.Load() && r.URL.Path == "/api/facets":
			w.WriteHeader(http.StatusBadGateway)
		default:
			handler.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL, hang, fail
}

func TestConsoleShowsThatItWaitsAndGivesUp(t *testing.T) {
	db := memoryDB(t)
	indexGenerated(t, db, generate(50))
	address, hang, _ := faultyConsole(t, db)
	p := open(t, address)
	p.waitTexts("#total", "50")
	// The test decides when the time is up.
	p.waitFor(`(window.clock = new AbortController(), AbortSignal.timeout = () => clock.signal)`)
	hang.Store(true)
	p.fill("#where", "active"+kb.Enter)
	p.waitFor(`document.querySelector("#loading").checkVisibility({visibilityProperty: true}) && getComputedStyle(document.querySelector("#result")).opacity < 0.5`)
	p.waitFor(`(clock.abort(), true)`)
	p.waitTexts("#error", "The server did not answer in 15 seconds.")
	assert.Empty(t, p.texts(idCells))

	hang.Store(false)
	p.waitFor(`(window.clock = new AbortController())`)
	p.click("#retry")
	p.waitFor(`document.querySelector("#items") && document.querySelector("#retry").hidden`)
}

func TestConsoleLeavesNothingStaleBehind(t *testing.T) {
	db := memoryDB(t)
	indexGenerated(t, db, generate(200))
	address, _, fail := faultyConsole(t, db)
	p := open(t, address)
	p.tolerate("status of 502")
	p.settle()
	p.fill("#where", "never submitted")
	p.clickText(panel("locale")+" .line", "fr-FR")
	p.waitTexts(".chip b", "fr-FR")
	assert.Empty(t, eval[string](p, `document.querySelector("#where").value`))
	p.settle()

	fail.Store(true)
	p.fill(panel("country")+" [type=search]", "m")
	p.waitText("#error", "status 502")
	fail.Store(false)
	p.press("x")
	p.waitTexts("#error", "")

	fail.Store(true)
	p.clickText(panel("locale")+" .line", "de-DE")
	p.waitText("#error", "status 502")
	p.waitFor(`(history.back(), true)`)
	p.waitTexts(".line:has(:checked) .value", "fr-FR")
}

func TestConsoleShowsOneVersionAtATime(t *testing.T) {
	e := explore(t, 200, "")
	e.waitTexts(panel("locale")+" summary .note", "4")
	e.waitFor(`(document.querySelector("#result").scrollTop = 10)`) // The page then holds still.
	more := generate(260)
	for i := range more {
		more[i].Locale = fmt.Sprint("locale ", i%7)
		more[i].Weekly = 1_000_000 + 1000*i
	}
	require.NoError(t, e.petitions.Rebuild(t.Context(), engine.Slice(more)))
	e.waitFor(`(document.querySelector("#result").scrollTop = 1e9, document.querySelector("#more").disabled)`)
	assert.Len(t, e.texts(idCells), 200)
	assert.Equal(t, []string{"200", "End of 200 items"}, e.texts("#total, #more"))

	e.waitFor(`(document.querySelector("#result").scrollTop = 0, true)`)
	e.waitTexts("#total", "260")
	e.waitTexts(panel("locale")+" summary .note", "7")
	e.waitText(panel("weekly")+" .line", "1,050,000")
}

func TestConsoleSaysWhenItsVersionIsGone(t *testing.T) {
	e := explore(t, 200, "")
	e.tolerate("status of 410")
	e.waitTexts("#total", "200")
	e.waitFor(`(document.querySelector("#result").scrollTop = 10)`) // The page then holds still.
	// Other visitors pin newer versions, which push this one out. The total stays the same.
	for range 9 {
		require.NoError(t, e.petitions.Put(generate(1)...))
		e.waitFor(`(window.pinned = false, fetch("api/versions?keep=1").then(() => pinned = true), true)`)
		e.waitFor(`pinned`)
	}
	e.waitFor(`(document.querySelector("#result").scrollTop = 1e9)`)
	e.waitText("#error", "the data has changed")
	assert.Len(t, e.texts(idCells), 50)

	e.click("#retry")
	e.waitFor(`(document.querySelector("#result").scrollTop = 1e9, document.querySelector("#more")?.disabled)`)
	assert.Len(t, e.texts(idCells), 200)
}

func TestConsoleByKeyboard(t *testing.T) {
	e := explore(t, 60, "?chosen.locale=en-US&chosen.locale=fr-FR&order=created")
	e.do(chromedp.Focus(chromedp.CSS("#where")))
	e.press(strings.Repeat(kb.Tab, 4))
	assert.Equal(t, "Charts", eval[string](e.tab, focused+".textContent"))
	e.press(strings.Repeat(kb.Tab, 6))
	assert.Equal(t, "order", eval[string](e.tab, focused+".id"))

	e.clickText("#chips button", "Clear all")
	e.waitTexts(".chip")
	assert.Equal(t, "result", eval[string](e.tab, focused+".id"))
	e.settle()
	e.do(chromedp.Focus(chromedp.CSS(panel("country") + " button")))
	e.press(kb.Enter)
	e.waitFor(focused + `.matches(".line:nth-child(7) input")`)
	e.do(chromedp.Focus(chromedp.CSS("#more")))
	e.waitFor(focused + `.matches("tr:last-child .open")`)

	e.resize(800, 600)
	e.do(chromedp.Focus(chromedp.CSS("#items th button")))
	for range 4 {
		e.press(kb.Tab)
		e.waitFor(`(box => document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2))(` + focused + `.getBoundingClientRect()) === ` + focused)
	}
}

func TestConsoleDrawsUnderscores(t *testing.T) {
	e := explore(t, 1, "")
	picture := func(text string) []byte {
		e.waitFor(script(`(document.querySelector("#where").value = %s)`, text))
		shot, err := run(e.tab, chromedp.Screenshot(chromedp.CSS("#where")))
		require.NoError(t, err)
		return shot
	}
	assert.NotEqual(t, picture("a    b"), picture("a____b"))
}
