package console_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/console"
	"github.com/shortlist/shortlist/engine/measure"
)

type page = engine.Page[string]

func TestQueryAgreesWithTheEngine(t *testing.T) {
	s := newShop(t)
	prices := engine.Buckets("price", 10, 50)
	prices.Chosen = []string{"10..50"}
	for _, c := range []struct {
		parameters []string
		query      engine.Query
	}{
		{nil, engine.Query{}},
		{
			[]string{"collection", "shop", "where", "price>=20 title~lamp", "order", "region", "order", "-price", "offset", "3", "limit", "7"},
			engine.Query{Where: engine.AtLeast("price", 20), Order: engine.Asc("region").Then(engine.Desc("price")), Offset: 3, Limit: 7},
		},
		{[]string{"order", "+-cost, net"}, engine.Query{Order: engine.Asc("-cost, net")}},
		{[]string{"order", "--cost, net"}, engine.Query{Order: engine.Desc("-cost, net")}},
		{
			[]string{"facet", "label", "facetLimit", "3", "chosen." + question, "Pie, warm", "chosen.region", "East, far", "chosen.region", "Sur"},
			engine.Query{Facets: []engine.Facet{
				{Field: "label", Limit: 3}, {Field: question, Chosen: []string{"Pie, warm"}, Limit: 3},
				{Field: "region", Chosen: []string{"East, far", "Sur"}, Limit: 3},
			}},
		},
		{[]string{"edge.price", "10", "edge.price", "50", "chosen.price", "10..50"}, engine.Query{Facets: []engine.Facet{prices}}},
	} {
		want := s.find(c.query)
		require.NotEmpty(t, want.IDs)
		assert.Equal(t, want, ask[page](s, "query", c.parameters...), c.parameters)
	}
}

func TestCursorsReachEveryItem(t *testing.T) {
	s := newShop(t)
	var ids []string
	for next := ""; ids == nil || next != ""; {
		p := ask[page](s, "query", "order", "-added", "limit", "30", "after", next)
		ids, next = append(ids, p.IDs...), p.Next
	}
	assert.Equal(t, s.find(engine.Query{Order: engine.Desc("added"), Limit: 100}).IDs, ids)
}

func TestIDsAreStringsAndListsAreNeverNull(t *testing.T) {
	s := newShop(t)
	for address, want := range map[string]string{
		api("query", "where", "added<2026-01-02"):                            `{"ids": ["9007199254740993"], "total": 1, "next": "", "facets": {}}`,
		api("query", "where", "price<0", "facet", "region", "show", "price"): `{"ids": [], "total": 0, "next": "", "facets": {"region": []}, "values": {"price": []}}`,
		api("facets"): `{"total": 100, "facets": {}}`,
		api("facets", "facet", "region", "search.region", "zz"):          `{"total": 100, "facets": {"region": []}}`,
		api("tab", "where", "price<0", "field", "region"):                `{"base": 0, "counts": []}`,
		api("tab", "where", "price<0", "field", "label", "by", "region"): `{"base": 0, "counts": [], "bases": []}`,
	} {
		assert.JSONEq(t, want, s.get(address).Body.String(), address)
	}
	empty := shop{handler: console.New(engine.OpenMemory())}
	assert.JSONEq(t, `{"collections": []}`, empty.get(api("collections")).Body.String())
}

func TestShownValues(t *testing.T) {
	s := newShop(t)
	require.NoError(t, s.items.Put(item{ID: 1, Title: strings.Repeat("ж", 301)}))
	got := ask[struct{ Values map[string][][]string }](s, "query", "limit", "2", "show", "label", "show", question, "show", "title", "show", "added")
	assert.Equal(t, map[string][][]string{
		"label": {{}, {"n0", "Été 0"}}, question: {{}, {"Pie, warm"}}, "added": {{}, {"2026-01-01T00:00:00Z"}},
		"title": {{strings.Repeat("ж", 300) + "…"}, {"lamp 0"}},
	}, got.Values)

	large := item{ID: 2}
	for i := range 2100 {
		large.Labels = append(large.Labels, fmt.Sprintf("%4000d", i))
	}
	require.NoError(t, s.items.Put(large))
	assert.Contains(t, s.refusal(api("query", "show", "label"), http.StatusBadRequest), "ask for fewer items or fields")
}

func TestFacetsAndTheirSearch(t *testing.T) {
	s := newShop(t)
	want := s.find(engine.Query{Where: engine.Below("price", 60), Facets: []engine.Facet{{Field: "label"}, {Field: "region", Chosen: []string{"North"}}}})
	got := ask[page](s, "facets", "where", "price<60", "facet", "label", "chosen.region", "North")
	assert.Equal(t, page{Total: want.Total, Facets: want.Facets}, got)

	assert.Equal(t, []engine.ValueCount{{Value: "Été 0", Count: 25}, {Value: "Été 1", Count: 25}},
		ask[page](s, "facets", "facet", "label", "search.label", "ETE", "facetLimit", "2").Facets["label"])
	assert.Equal(t, []engine.ValueCount{{Value: "n29", Count: 3}},
		ask[page](s, "facets", "facet", "label", "search.label", "29", "facetLimit", "1").Facets["label"], "a rare value is found")
}

type cell struct {
	Value, By string
	Count     int
}

type tabulation struct {
	Base, Omitted, OmittedBy int
	Counts                   []cell
	Bases                    []engine.ValueCount
}

func TestTabAgreesWithMeasure(t *testing.T) {
	s := newShop(t)
	store := measure.New(s.items)
	require.NoError(t, store.Equate("region", "South", "Sur"))

	d, err := store.Scoped(engine.Is("region", "South")).Distribution(t.Context(), question)
	require.NoError(t, err)
	want := tabulation{Base: d.Base}
	for _, line := range d.Counts {
		want.Counts = append(want.Counts, cell{Value: line.Value, Count: line.Count})
	}
	assert.Equal(t, want, ask[tabulation](s, "tab", "field", question, "where", "region:South"))

	table, err := store.Scoped().Cross(t.Context(), "label", "region")
	require.NoError(t, err)
	want = tabulation{Base: table.Base, Bases: table.Columns}
	for i, row := range table.Rows {
		for j, column := range table.Columns {
			if table.Counts[i][j] > 0 {
				want.Counts = append(want.Counts, cell{row.Value, column.Value, table.Counts[i][j]})
			}
		}
	}
	assert.Equal(t, want, ask[tabulation](s, "tab", "field", "label", "by", "region"))
}

func TestTabKeepsTheCommonestInNaturalOrder(t *testing.T) {
	s := newShop(t)
	assert.Equal(t, tabulation{Base: 100, Omitted: 2, Counts: []cell{{"North", "", 29}, {"South", "", 29}}},
		ask[tabulation](s, "tab", "field", "region", "limit", "2"))
	assert.Equal(t,
		tabulation{Base: 67, Omitted: 3, OmittedBy: 1, Counts: []cell{{"North", "Pie, warm", 9}}, Bases: []engine.ValueCount{{Value: "Pie, warm", Count: 34}}},
		ask[tabulation](s, "tab", "field", "region", "by", question, "limit", "1", "byLimit", "1"))
}

func TestExplain(t *testing.T) {
	s := newShop(t)
	q := engine.Query{Where: engine.And(engine.Is("region", "North"), engine.Above("price", 30)), Order: engine.Desc("price"), Facets: []engine.Facet{{Field: "label", Limit: 100}}}
	want, err := s.view.Explain(t.Context(), q)
	require.NoError(t, err)
	got := ask[struct {
		engine.Explanation
		Total   int
		Timings []struct {
			Stage string
			Runs  int
		}
	}](s, "explain", "where", q.Where.String(), "order", "-price", "facet", "label")
	assert.Equal(t, want, got.Explanation)
	assert.Equal(t, s.find(q).Total, got.Total)
	require.Len(t, got.Timings, 3)
	for i, stage := range []string{"page", "total", "facets"} {
		assert.Equal(t, stage, got.Timings[i].Stage)
		assert.Positive(t, got.Timings[i].Runs)
	}
}

func TestStats(t *testing.T) {
	s := newShop(t)
	assert.Equal(t, s.db.Stats(), ask[engine.Stats](s, "stats"))
}

type described struct {
	Collections []struct {
		Omitted int
		Error   string
		Fields  []struct{ Built bool }
	}
}

func TestCollections(t *testing.T) {
	s := newShop(t)
	assert.JSONEq(t, `{"collections": [{"name": "shop", "items": 100, "fields": [
		{"name": "region", "kind": "tag", "built": true, "items": 100, "values": 4},
		{"name": "label", "kind": "tags", "built": true, "items": 100, "values": 34},
		{"name": "price", "kind": "number", "built": true, "items": 100, "values": 0, "spread": ["2", "50", "98"]},
		{"name": "-cost, net", "kind": "number", "built": true, "items": 100, "values": 0, "spread": ["-97", "-49", "-1"]},
		{"name": "added", "kind": "time", "built": true, "items": 100, "values": 0,
			"spread": ["2026-01-03T00:00:00Z", "2026-02-20T00:00:00Z", "2026-04-09T00:00:00Z"]},
		{"name": "title", "kind": "text", "built": true, "items": 100, "values": 0},
		{"name": "Pie, cake or \"other\"? a=b&c", "kind": "dynamic", "built": true, "items": 67, "values": 2}
	]}]}`, s.get(api("collections")).Body.String())

	talkative := item{Answers: map[string]string{}}
	for i := range 2004 {
		talkative.Answers[fmt.Sprint("q", i)] = "yes"
	}
	require.NoError(t, s.items.Put(talkative))
	got := ask[described](s, "collections").Collections[0]
	assert.Len(t, got.Fields, 2006)
	assert.Equal(t, 5, got.Omitted)
}

func TestChangedDefinitions(t *testing.T) {
	path := filepath.Join(t.TempDir(), "shop.db")
	db, err := engine.Open(path)
	require.NoError(t, err)
	for _, name := range []string{"new field", "new ids"} {
		items, err := engine.Define(db, name, itemID)
		require.NoError(t, err)
		require.NoError(t, items.Put(itemAt(0)))
	}
	require.NoError(t, db.Close())

	db, err = engine.Open(path)
	require.NoError(t, err)
	defer func() { require.NoError(t, db.Close()) }()
	_, err = engine.Define(db, "new field", itemID, engine.Number("price", func(i item) int { return i.Price }))
	require.NoError(t, err)
	_, err = engine.Define(db, "new ids", func(i item) string { return i.Title })
	require.NoError(t, err)

	s := shop{t: t, handler: console.New(db)}
	got := ask[described](s, "collections").Collections
	assert.False(t, got[0].Fields[0].Built)
	assert.Contains(t, got[1].Error, "rebuild needed")
	assert.Contains(t, s.refusal(api("query", "collection", "new field", "order", "price"), http.StatusConflict), `"price" is new or changed`)
	assert.Contains(t, s.refusal(api("tab", "collection", "new ids", "field", "x"), http.StatusConflict), "rebuild needed")
	assert.Contains(t, s.refusal(api("query"), http.StatusBadRequest), `"collection" is needed, since the database has 2`)
}

func TestBadRequestsNameTheirCause(t *testing.T) {
	s := newShop(t)
	manyFacets := []string{"facetLimit", "1000"}
	for i := range 11 {
		manyFacets = append(manyFacets, "facet", fmt.Sprint(i))
	}
	for address, cause := range map[string]string{
		api("query", "where", "(price>1"):                              "expected a closing bracket",
		api("query", "where", "prize>1"):                               `the nearest is "price"`,
		api("query", "order", "label"):                                 `"label"`,
		api("query", "show", "nope"):                                   `unknown field "nope"`,
		api("query", "after", "junk"):                                  "invalid cursor",
		api("query", "limit", "0"):                                     "from 1 to 1000",
		api("query", "limit", "1001"):                                  "from 1 to 1000",
		api("query", "offset", "-1"):                                   `"offset" is "-1"`,
		api("query", "offset", "ten"):                                  `"offset" is "ten"`,
		api("query", "limit", "1", "limit", "2"):                       "given 2 times",
		api("query", "filter", "x"):                                    `unknown parameter "filter"; this route takes where, search, order`,
		api("query", slices.Repeat([]string{"show", "price"}, 101)...): "limit of 100",
		"/api/query?where=%zz":                                         "cannot be read",
		api("facets", "facetLimit", "1001"):                            "from 1 to 1000",
		api("facets", manyFacets...):                                   "limit of 10000",
		api("facets", "facet", "price"):                                "a number field",
		api("facets", "edge.price", "cheap"):                           `the buckets of "price"`,
		api("facets", "search.region", "n"):                            "needs a facet",
		api("facets", "order", "price"):                                `unknown parameter "order"`,
		api("tab"):                                                     `"field" is needed`,
		api("tab", "field", "title"):                                   "a text field",
		api("tab", "field", "region", "by", "nope"):                    `unknown field "nope"`,
		api("tab", "field", "region", "by", "label", "limit", "101"):   "limit of 10000",
		api("explain", "show", "price"):                                `unknown parameter "show"`,
		api("stats", "x", "1"):                                         "this route takes none",
		api("collections", "x", "1"):                                   "this route takes none",
	} {
		assert.Contains(t, s.refusal(address, http.StatusBadRequest), cause, address)
	}
	assert.Contains(t, s.refusal(api("query", "collection", "shoe"), http.StatusNotFound), `"shoe"`)
	assert.Contains(t, s.refusal(api("quarry"), http.StatusNotFound), `no route "api/quarry"`)
	assert.Contains(t, s.refusal(api("query", "where", strings.Repeat("a", 64<<10)), http.StatusRequestURITooLong), "limit of 65536 bytes")
}

func TestUnusableDatabases(t *testing.T) {
	s := newShop(t)
	late, cancel := context.WithDeadline(t.Context(), time.Unix(0, 0))
	defer cancel()
	response := httptest.NewRecorder()
	s.handler.ServeHTTP(response, httptest.NewRequestWithContext(late, http.MethodGet, api("query"), nil))
	assert.Contains(t, decode[struct{ Error string }](t, response, http.StatusServiceUnavailable).Error, "ran out of time")

	require.NoError(t, s.db.Close())
	for _, address := range []string{api("collections"), api("query"), api("tab", "field", "region")} {
		assert.Contains(t, s.refusal(address, http.StatusServiceUnavailable), "closed", address)
	}
	s.handler = console.New(nil)
	assert.Contains(t, s.refusal("/", http.StatusInternalServerError), "nil database")
}
