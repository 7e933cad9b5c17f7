package engine_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/shortlist/shortlist/engine"
)

type offer struct {
	ID            int
	Topic, Secret string
	Price         float64
	Created       time.Time
	Title         string
}

func offers(t *testing.T) *engine.Collection[offer, int] {
	c, err := engine.Define(engine.OpenMemory(), "offers", func(o offer) int { return o.ID },
		engine.Tag("topic", func(o offer) string { return o.Topic }),
		engine.Tag("secret", func(o offer) string { return o.Secret }),
		engine.Number("price", func(o offer) float64 { return o.Price }),
		engine.Time("created", func(o offer) time.Time { return o.Created }),
		engine.Words("title", func(o offer) string { return o.Title }))
	require.NoError(t, err)
	june := func(day, hour int) time.Time { return time.Date(2025, 6, day, hour, 0, 0, 0, time.UTC) }
	require.NoError(t, c.Put(
		offer{1, "go", "a", 10, june(1, 0), "maple"},
		offer{2, "sql", "b", 50, june(3, 15), "maple grove and more"},
		offer{3, "1..2", "a", 50.5, june(4, 0), "oak"},
		offer{4, "go OR secret:b", "c", -3, june(31, 0), "maples"}))
	return c
}

var offersAllow = engine.Allow{
	Filter:    []string{"topic", "price", "created"},
	Order:     []string{"created", "-price"},
	Facets:    []engine.Facet{{Field: "topic", Limit: 10}, engine.Buckets("price", 10, 50)},
	Search:    &engine.Search{Prefix: true},
	MaxLimit:  50,
	MaxOffset: 2,
}

func fromAddress(t *testing.T, address string, allow engine.Allow) (engine.Query, error) {
	values, err := url.ParseQuery(address)
	require.NoError(t, err)
	return engine.FromURL(values, allow)
}

func TestWhatAnAddressFinds(t *testing.T) {
	c := offers(t)
	for address, want := range map[string][]int{
		"":                                       {1, 2, 3, 4},
		"topic=go&topic=sql&topic=":              {1, 2},
		"topic=&price=&order=&limit=&q=+":        {1, 2, 3, 4},
		"secret=a&facet.secret=a&@id=1&@feed=a,": {1, 2, 3, 4},
		"topic=go+OR+secret:b":                   {4},
		"topic=go,sql":                           {},
		"topic=*":                                {},
		"topic=1..2":                             {3},
		"price=10..50":                           {1, 2},
		"price=..10&price=50.5":                  {1, 3, 4},
		"price=-3..-3":                           {4},
		"price=50..10":                           {},
		"facet.price=10..50":                     {1},
		"facet.topic=sql&price=10..":             {2},
		"created=2025-06-01..2025-06-03":         {1, 2},
		"created=2025-06..2025-06":               {1, 2, 3},
		"created=..2025-06-03T14":                {1},
		"created=..2025-06-03T17%2B02:00":        {1, 2},
		"created=2025-06-03T15:00:01Z..9999":     {3, 4},
		"order=-created&limit=2&offset=1":        {3, 2},
		"order=+created":                         {1, 2, 3, 4},
		"order=-price&order=created":             {3, 2, 1, 4},
		"q=maple":                                {1, 2, 4},
		"q=maple&order=-created":                 {4, 2, 1},
	} {
		q, err := fromAddress(t, address, offersAllow)
		require.NoError(t, err, address)
		page, err := c.Find(t.Context(), q)
		require.NoError(t, err, address)
		assert.Equal(t, want, page.IDs, address)
	}
	assert.Nil(t, offersAllow.Facets[0].Chosen)
}

func TestWhatAnAddressMayNotAsk(t *testing.T) {
	c := offers(t)
	for address, want := range map[string]string{
		"order=secret":                       `order "secret" is not allowed`,
		"order=price":                        "is not allowed",
		"order=--price":                      "is not allowed",
		"order=-":                            "is not allowed",
		"order=-@relevance":                  "is not allowed",
		"order=created@1,2":                  "is not allowed",
		"order=created&order=-created":       "repeats a field",
		"limit=51":                           "from 0 to 50",
		"limit=-1":                           "from 0 to 50",
		"limit=many":                         `limit "many"`,
		"limit=1&limit=2":                    "takes one",
		"offset=3":                           "from 0 to 2",
		"q=" + strings.Repeat("é", 257):      "256 characters",
		strings.Repeat("topic=a&", 201):      "limit of 200 values",
		"topic=" + strings.Repeat("a", 5000): "limit of 4096 bytes",
		"price=cheap":                        `"cheap" is not a number`,
		"price=1..b":                         `"b" is not a number`,
		"price=1...2":                        "is no range",
		"price=..":                           "is no range",
		"facet.price=1..2":                   "has no bucket",
	} {
		q, err := fromAddress(t, address, offersAllow)
		if err == nil {
			_, err = c.Find(t.Context(), q)
		}
		require.ErrorIs(t, err, engine.ErrQuery, address)
		assert.ErrorContains(t, err, want)
	}
}

func TestTheDefaultsOfAnAllow(t *testing.T) {
	q, err := fromAddress(t, "offset=5&q=maple&limit=100", engine.Allow{})
	require.NoError(t, err)
	assert.Equal(t, engine.Query{Where: engine.And(), Limit: 100}, q)
	_, err = fromAddress(t, "limit=101", engine.Allow{})
	require.ErrorIs(t, err, engine.ErrQuery)

	q, err = fromAddress(t, "limit=0", engine.Allow{MaxLimit: 5, DefaultOrder: engine.Desc("price")})
	require.NoError(t, err)
	assert.Equal(t, engine.Query{Where: engine.And(), Order: engine.Desc("price"), Limit: 5}, q)

	_, err = engine.FromURL(nil, engine.Allow{Filter: []string{"limit"}})
	require.ErrorContains(t, err, "another parameter has that name")
	assert.NotErrorIs(t, err, engine.ErrQuery)
}

func TestToURLIsTheInverseOfFromURL(t *testing.T) {
	allow := offersAllow
	allow.Facets = []engine.Facet{{Field: "topic", Chosen: []string{"go"}}}
	allow.DefaultOrder = engine.Desc("created")
	names := rapid.SampledFrom([]string{"topic", "price", "facet.topic", "q", "after", "secret"})
	texts := rapid.SliceOfN(rapid.SampledFrom([]string{"", "go", "a b", "1..2", "&=", "\xff"}), 1, 2)
	orders := rapid.SampledFrom([][]string{nil, {"created"}, {"-price", "+created"}, {"@relevance", "-created"}, {"-created"}})
	rapid.Check(t, func(t *rapid.T) {
		values := url.Values(rapid.MapOf(names, texts).Draw(t, "values"))
		values["order"] = orders.Draw(t, "order")
		values.Set("limit", fmt.Sprint(rapid.IntRange(0, 50).Draw(t, "limit")))
		values.Set("offset", fmt.Sprint(rapid.IntRange(0, 2).Draw(t, "offset")))
		q, err := engine.FromURL(values, allow)
		if err != nil {
			require.ErrorContains(t, err, "takes one")
			return
		}
		written, err := engine.ToURL(q, allow)
		require.NoError(t, err)
		again, err := engine.FromURL(written, allow)
		require.NoError(t, err)
		require.Equal(t, q, again, written.Encode())
	})
}

func TestALinkCanAddOrClearTheSearch(t *testing.T) {
	allow := engine.Allow{DefaultOrder: engine.Desc("created"), Search: &engine.Search{}}
	for address, want := range map[string]string{"q=maple": "", "": "q=oak"} {
		q, err := fromAddress(t, address, allow)
		require.NoError(t, err)
		q.Where = engine.Match(engine.Search{Text: strings.TrimPrefix(want, "q=")})
		link, err := engine.ToURL(q, allow)
		require.NoError(t, err)
		assert.Equal(t, want, link.Encode())
	}
}

func TestToURLRefusesWhatNoAddressMeans(t *testing.T) {
	for i, q := range []engine.Query{
		{Where: engine.Is("secret", "a")},
		{Where: engine.Is("topic", "")},
		{Where: engine.None()},
		{Where: engine.AtLeast("price", 1)},
		{Where: engine.And(engine.Is("topic", "a"), engine.Is("topic", "b"))},
		{Where: engine.Match(engine.Search{Text: "a", Typos: true})},
		{Order: engine.Asc("price")},
		{Order: engine.Shuffle(1)},
		{Facets: []engine.Facet{{Field: "secret"}}},
		{Cap: engine.Cap{Field: "topic", Max: 1}},
		{Limit: 51},
	} {
		_, err := engine.ToURL(q, offersAllow)
		assert.ErrorIs(t, err, engine.ErrQuery, i)
	}
}

func TestRangesInFilterText(t *testing.T) {
	c := offers(t)
	for text, want := range map[string]int{
		"created:2025-06-01..2025-06-03": 2, "created<=2025-06-03": 1, "price:..10,50..": 4, "NOT price:10..50": 2, "topic:1..2": 1,
	} {
		got, err := c.Count(t.Context(), parse(t, parse(t, text).String()))
		require.NoError(t, err)
		assert.Equal(t, want, got, text)
	}
}

func TestRangesAgreeWithComparisons(t *testing.T) {
	c := holding(t, numbered(20)...)
	ends := rapid.SampledFrom([]string{"-1", "1", "2.5", "7", "1e1", "20", "18446744073709551616"})
	rapid.Check(t, func(t *rapid.T) {
		low, high := ends.Draw(t, "low"), ends.Draw(t, "high")
		want, err := c.Find(t.Context(), engine.Query{Where: engine.And(engine.AtLeast("score", low), engine.AtMost("score", high))})
		require.NoError(t, err)
		for plan, view := range c.View().EachPlan() {
			got, err := view.Find(t.Context(), engine.Query{Where: engine.Is("score", low+".."+high)})
			require.NoError(t, err)
			require.Equal(t, want, got, plan)
		}
	})
}
