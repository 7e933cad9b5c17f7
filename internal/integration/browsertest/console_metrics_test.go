package browsertest

import (
	"iter"
	"maps"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/console"
	"github.com/shortlist/shortlist/engine/feed"
)

// A scraped is the samples that Prometheus's parser reads, by the name of each and the values of its labels.
type scraped map[model.Fingerprint]float64

func scrape(t *testing.T, handler http.Handler) scraped {
	response := httptest.NewRecorder()
	handler.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	require.Equal(t, expfmt.TypeTextPlain, expfmt.ResponseFormat(response.Header()).FormatType())
	parser := expfmt.NewTextParser(model.LegacyValidation)
	families, err := parser.TextToMetricFamilies(response.Body)
	require.NoError(t, err)
	samples := scraped{}
	for name, family := range families {
		require.NotEmpty(t, family.GetHelp(), name)
		require.Equal(t, strings.HasSuffix(name, "_total"), family.GetType().String() == "COUNTER", name)
		require.NotEqual(t, "UNTYPED", family.GetType().String(), name)
		vector, err := expfmt.ExtractSamples(&expfmt.DecodeOptions{}, family)
		require.NoError(t, err)
		for _, sample := range vector {
			require.NotContains(t, samples, sample.Metric.Fingerprint(), "%s comes twice", sample.Metric)
			samples[sample.Metric.Fingerprint()] = float64(sample.Value)
		}
	}
	return samples
}

// of returns -1 for a series that is absent. Labels are pairs of name and value.
func (s scraped) of(name string, labels ...string) int {
	series := model.Metric{model.MetricNameLabel: model.LabelValue("shortlist_" + name)}
	for i := 0; i < len(labels); i += 2 {
		series[model.LabelName(labels[i])] = model.LabelValue(labels[i+1])
	}
	if value, found := s[series.Fingerprint()]; found {
		return int(value)
	}
	return -1
}

func TestPrometheusReadsAnyName(t *testing.T) {
	db := memoryDB(t)
	names := []string{"plain", `a"b`, `ends in \`, `\"},x="`, "two\nlines\r\t", "{é} # 1", "\xff", "\xfe"}
	for _, name := range names {
		c, err := engine.Define(db, name, func(n int) int { return n },
			engine.Tag(name, func(n int) int { return n }),
			engine.Time("at", func(int) time.Time { return time.Unix(1, 0) }),
			engine.Dynamic(name, func(n int) iter.Seq2[string, int] { return maps.All(map[string]int{"q": n}) }),
		)
		require.NoError(t, err)
		require.NoError(t, c.Put(1, 2, 3))
		wall, err := feed.New[int](c, name, name, "at")
		require.NoError(t, err)
		require.NoError(t, wall.Follow(1, 2, 3))
	}
	handler := console.New(db)
	samples := scrape(t, handler)
	for _, c := range db.Stats().Collections {
		name := c.Name
		if strings.ToValidUTF8(name, "") != name {
			name = strconv.Quote(name)
		}
		assert.Equal(t, 3, samples.of("items", "collection", name), name)
		assert.Equal(t, c.Bytes, samples.of("memory_bytes", "collection", name))
		assert.Equal(t, c.Fields[0].Bytes, samples.of("field_memory_bytes", "collection", name, "field", name, "kind", "tag"))
		assert.Equal(t, 1, samples.of("field_built", "collection", name, "field", name, "kind", "dynamic"))
		assert.Equal(t, 2, samples.of("feed_follows", "collection", name, "feed", name))
		assert.Zero(t, samples.of("last_rebuild_timestamp_seconds", "collection", name))
	}
	require.NoError(t, db.Drop("plain"))
	assert.Equal(t, -1, scrape(t, handler).of("items", "collection", "plain"))
}

func TestEachConsoleCountsItsOwnRequests(t *testing.T) {
	db := memoryDB(t)
	indexGenerated(t, db, generate(3))
	handler := console.New(db)
	for _, address := range []string{"/api/query", "/api/query", "/api/query?limit=0"} {
		handler.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, address, nil))
	}
	samples := scrape(t, handler)
	assert.Equal(t, 2, samples.of("console_requests_total", "route", "query", "code", "200"))
	assert.Equal(t, 1, samples.of("console_requests_total", "route", "query", "code", "400"))
	assert.Equal(t, 3, samples.of("console_request_duration_seconds_bucket", "route", "query", "le", "+Inf"))
	assert.Zero(t, samples.of("background_errors_total"))
	assert.Equal(t, -1, scrape(t, console.New(db)).of("console_requests_total", "route", "query", "code", "200"))
}
