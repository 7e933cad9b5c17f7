package browsertest

import (
	"math"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/console"
)

type generated struct {
	ID                   int64
	Title, Topic, Locale string
	Countries            []string
	Active               bool
	Weekly               int
	Created              time.Time
}

// generate returns the same petitions on every run.
func generate(n int) []generated {
	random := rand.New(rand.NewPCG(1, 2))
	skewed := func(choices ...string) string {
		return choices[int(float64(len(choices))*math.Pow(random.Float64(), 1.8))]
	}
	causes := map[string][]string{
		"environment": {"Protect the wetlands", "Plant street trees", "Ban plastic bags", "Clean up the river"},
		"transport":   {"Run night buses", "Build safe cycle lanes", "Reopen the station"},
		"education":   {"Keep the library open", "Fund school meals", "Repair the playground"},
		"health":      {"Save the clinic", "Add drinking fountains"},
		"housing":     {"Insulate old homes", "Build affordable flats"},
	}
	items := make([]generated, n)
	for i := range items {
		topic := skewed("environment", "transport", "education", "health", "housing")
		items[i] = generated{
			ID: int64(i + 1), Topic: topic, Locale: skewed("en-US", "fr-FR", "es-ES", "de-DE"), Active: random.IntN(4) > 0,
			Title:   skewed(causes[topic]...) + " " + skewed("in the old town", "by the harbour", "on the east side", "in the valley", "near the market"),
			Weekly:  int(math.Exp(4 + 1.5*random.NormFloat64())),
			Created: time.Date(2023, 1, 1+random.IntN(1095), 0, 0, 0, 0, time.UTC),
		}
		for range 1 + random.IntN(2) {
			items[i].Countries = append(items[i].Countries, skewed("US", "FR", "CA", "ES", "DE", "MX", "GB", "BE", "CH", "AT", "AR", "IE", "AU", "NZ"))
		}
	}
	return items
}

func memoryDB(t *testing.T) *engine.DB {
	db := engine.OpenMemory()
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	return db
}

func indexGenerated(t *testing.T, db *engine.DB, items []generated) *engine.Collection[generated, int64] {
	c, err := engine.Define(db, "petitions", func(p generated) int64 { return p.ID },
		engine.Text("title", func(p generated) string { return p.Title }).KeepOriginal(),
		engine.Tag("topic", func(p generated) string { return p.Topic }),
		engine.Number("weekly", func(p generated) int { return p.Weekly }),
		engine.Tag("locale", func(p generated) string { return p.Locale }),
		engine.Tags("country", func(p generated) []string { return p.Countries }),
		engine.Time("created", func(p generated) time.Time { return p.Created }),
		engine.Flag("active", func(p generated) bool { return p.Active }),
	)
	require.NoError(t, err)
	require.NoError(t, c.Rebuild(t.Context(), engine.Slice(items)))
	return c
}

const consolePrefix = "/admin/index"

// mountConsole returns the address of a database's console, under a prefix and without the last slash.
func mountConsole(t *testing.T, db *engine.DB) string {
	server := httptest.NewServer(http.StripPrefix(consolePrefix, console.New(db)))
	t.Cleanup(server.Close)
	return server.URL + consolePrefix
}

// An explorer is a tab on the console of some generated petitions.
type explorer struct {
	*tab
	db        *engine.DB
	items     []generated
	petitions *engine.Collection[generated, int64]
}

func explore(t *testing.T, items int, parameters string) explorer {
	e := explorer{db: memoryDB(t), items: generate(items)}
	e.petitions = indexGenerated(t, e.db, e.items)
	e.tab = open(t, mountConsole(t, e.db)+parameters)
	e.settle()
	return e
}

// settle waits until the console has drawn what its address says.
func (p *tab) settle() {
	p.t.Helper()
	p.waitFor(`document.body.ariaBusy === "false"`)
}

// pick chooses an option by its value. A headless browser cannot open a select's menu.
func (p *tab) pick(selector, value string) {
	p.t.Helper()
	require.Equal(p.t, value, eval[string](p, script(`(() => {
		const select = document.querySelector(%s), value = (select.value = %s, select.value);
		select.dispatchEvent(new Event("change"));
		return value;
	})()`, selector, value)))
	p.settle()
}

func (e explorer) find(filter string, order engine.Order, limit int) (ids []string, total int) {
	e.t.Helper()
	where, err := engine.Parse(filter)
	require.NoError(e.t, err)
	page, err := e.petitions.Find(e.t.Context(), engine.Query{Where: where, Order: order, Limit: limit})
	require.NoError(e.t, err)
	for _, id := range page.IDs {
		ids = append(ids, strconv.FormatInt(id, 10))
	}
	return ids, page.Total
}

const idCells = "#items td:first-child"

// shows waits until the total and the first rows are the engine's for a query.
func (e explorer) shows(filter string, order engine.Order) {
	e.t.Helper()
	ids, total := e.find(filter, order, 20)
	require.NotEmpty(e.t, ids, filter)
	e.waitTexts("#items tr:nth-child(-n+20) td:first-child", ids...)
	e.waitTexts("#total", grouped(total))
	e.settle()
}

func grouped(n int) string { return message.NewPrinter(language.English).Sprint(n) }
