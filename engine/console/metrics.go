package console

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/VictoriaMetrics/metrics"

	"github.com/shortlist/shortlist/engine"
)

var durationBounds = []float64{25e-6, 100e-6, 250e-6, 1e-3, 2.5e-3, 0.01, 0.025, 0.1, 0.25, 1, 10}

// record counts a request. Its labels come from fixed lists, so no client can add a series.
func (c *console) record(route string, status int, began time.Time) {
	c.traffic.GetOrCreateCounter(fmt.Sprintf(`shortlist_console_requests_total{route=%q,code="%d"}`, route, status)).Inc()
	c.traffic.GetOrCreatePrometheusHistogramExt(fmt.Sprintf(`shortlist_console_request_duration_seconds{route=%q}`, route), durationBounds).UpdateDuration(began)
}

func (c *console) serveMetrics(w http.ResponseWriter) {
	// A set for each scrape forgets the collections and fields that have gone.
	stats, now := c.db.Stats(), gauges{metrics.NewSet()}
	now.set("file_bytes", "", stats.FileBytes)
	now.NewCounter("shortlist_background_errors_total").Add(stats.BackgroundErrors)
	for _, collection := range stats.Collections {
		now.describe(collection)
	}
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	now.WritePrometheus(w)
	c.traffic.WritePrometheus(w)
}

type gauges struct{ *metrics.Set }

func (g gauges) set(name, labels string, value int64) {
	if labels != "" {
		name += "{" + labels + "}"
	}
	g.GetOrCreateGauge("shortlist_"+name, nil).Set(float64(value))
}

func (g gauges) describe(c engine.CollectionStats) {
	of := label("collection", c.Name)
	g.set("items", of, int64(c.Items))
	g.set("memory_bytes", of, int64(c.Bytes))
	g.set("snapshot_bytes", of, c.SnapshotBytes)
	g.set("log_bytes", of, c.LogBytes)
	g.set("links", of, int64(c.Links))
	g.set("rebuilding", of, oneIf(c.Rebuilding))
	g.set("last_rebuild_timestamp_seconds", of, max(0, c.LastRebuild.Unix()))
	for _, f := range c.Fields {
		// A dynamic field's prefix may be another field's name, so the kind tells them apart.
		of := of + "," + label("field", f.Name) + "," + label("kind", f.Kind)
		g.set("field_memory_bytes", of, int64(f.Bytes))
		g.set("field_built", of, oneIf(f.Built))
	}
	for _, f := range c.Feeds {
		of := of + "," + label("feed", f.Name)
		g.set("feed_follows", of, int64(f.Follows))
		g.set("feed_memory_bytes", of, int64(f.Bytes))
	}
}

// The text format has only these escapes, so Go's quoting will not do.
var labelEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

func label(name, value string) string {
	if !utf8.ValidString(value) { // which would fail the whole scrape
		value = strconv.Quote(value)
	}
	return name + `="` + labelEscapes.Replace(value) + `"`
}

func oneIf(condition bool) int64 {
	if condition {
		return 1
	}
	return 0
}
