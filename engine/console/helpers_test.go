package console_test

import (
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/console"
)

// question has every character that a careless encoding would split on.
const question = `Pie, cake or "other"? a=b&c`

type item struct {
	ID      int64
	Region  string
	Labels  []string
	Price   int
	Added   time.Time
	Title   string
	Answers map[string]string
}

const firstID = 1<<53 + 1 // which a float cannot hold

func itemAt(i int) item {
	return item{
		ID: firstID + int64(i), Region: []string{"North", "South", "Sur", "East, far"}[i%7%4],
		Labels: []string{fmt.Sprint("n", i%30), fmt.Sprint("Été ", i%4)}, Price: i * 37 % 100,
		Added: time.Date(2026, 1, 1+i, 0, 0, 0, 0, time.UTC), Title: fmt.Sprint("Lamp ", i),
		Answers: map[string]string{question: []string{"Pie, warm", "Cake", ""}[i%3]},
	}
}

// A shop is a database of 100 items, and its console.
type shop struct {
	t       *testing.T
	db      *engine.DB
	items   *engine.Collection[item, int64]
	view    engine.View[string] // before any later write
	handler http.Handler
}

func itemID(i item) int64 { return i.ID }

func newShop(t *testing.T) shop {
	db := engine.OpenMemory()
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	items, err := engine.Define(db, "shop", itemID,
		engine.Tag("region", func(i item) string { return i.Region }),
		engine.Tags("label", func(i item) []string { return i.Labels }),
		engine.Number("price", func(i item) int { return i.Price }),
		engine.Number("-cost, net", func(i item) int { return -i.Price }),
		engine.Time("added", func(i item) time.Time { return i.Added }),
		engine.Text("title", func(i item) string { return i.Title }),
		engine.Dynamic("", func(i item) iter.Seq2[string, string] { return maps.All(i.Answers) }),
	)
	require.NoError(t, err)
	for i := range 100 {
		require.NoError(t, items.Put(itemAt(i)))
	}
	view, err := db.View("shop")
	require.NoError(t, err)
	return shop{t, db, items, view, console.New(db)}
}

// api returns a route's address, with pairs of a parameter's name and its value.
func api(route string, pairs ...string) string {
	values := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		values.Add(pairs[i], pairs[i+1])
	}
	return "/api/" + route + "?" + values.Encode()
}

func (s shop) get(address string, held ...string) *httptest.ResponseRecorder {
	request, response := httptest.NewRequest(http.MethodGet, address, nil), httptest.NewRecorder()
	request.Header["If-None-Match"] = held
	s.handler.ServeHTTP(response, request)
	return response
}

func decode[T any](t *testing.T, response *httptest.ResponseRecorder, status int) (answer T) {
	t.Helper()
	require.Equal(t, status, response.Code, response.Body.String())
	require.Equal(t, "application/json", response.Header().Get("Content-Type"))
	require.NoError(t, json.Unmarshal(response.Body.Bytes(), &answer))
	return answer
}

func ask[T any](s shop, route string, pairs ...string) T {
	s.t.Helper()
	return decode[T](s.t, s.get(api(route, pairs...)), http.StatusOK)
}

func (s shop) refusal(address string, status int) string {
	s.t.Helper()
	response := s.get(address)
	require.Empty(s.t, response.Header().Get("ETag"))
	return decode[struct{ Error string }](s.t, response, status).Error
}

func (s shop) find(q engine.Query) engine.Page[string] {
	s.t.Helper()
	page, err := s.view.Find(s.t.Context(), q)
	require.NoError(s.t, err)
	if page.Facets == nil {
		page.Facets = map[string][]engine.ValueCount{}
	}
	return page
}
