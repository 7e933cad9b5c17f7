package console

import (
	"bytes"
	"fmt"
	"io"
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
func (c *console) record(route string, status int, start time.Time) {
	requests := fmt.Sprintf(`shortlist_console_requests_total{route=%q,code="%d"}`, route, status)
	c.traffic.GetOrCreateCounter(requests).Inc()
	durations := fmt.Sprintf(`shortlist_console_request_duration_seconds{route=%q}`, route)
	c.traffic.GetOrCreatePrometheusHistogramExt(durations, durationBounds).UpdateDuration(start)
}

func (c *console) serveMetrics(w http.ResponseWriter) {
	// Each scrape builds a new set, so that dropped collections and fields leave no series behind.
	current := gauges{metrics.NewSet()}
	stats := c.db.Stats()
	current.set("file_bytes", "", stats.FileBytes)
	current.NewCounter("shortlist_background_errors_total").Add(stats.BackgroundErrors)
	for _, collection := range stats.Collections {
		current.addCollection(collection)
	}
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	var samples bytes.Buffer
	current.WritePrometheus(&samples)
	c.traffic.WritePrometheus(&samples)
	_, _ = io.WriteString(w, withMetadata(samples.String())) // fails only if the client has gone
}

type gauges struct{ *metrics.Set }

func (g gauges) set(name, labels string, value int64) {
	if labels != "" {
		name += "{" + labels + "}"
	}
	g.GetOrCreateGauge("shortlist_"+name, nil).Set(float64(value))
}

func (g gauges) addCollection(c engine.CollectionStats) {
	labels := label("collection", c.Name)
	g.set("items", labels, int64(c.Items))
	g.set("memory_bytes", labels, int64(c.Bytes))
	g.set("snapshot_bytes", labels, c.SnapshotBytes)
	g.set("log_bytes", labels, c.LogBytes)
	g.set("links", labels, int64(c.Links))
	g.set("rebuilding", labels, oneIf(c.Rebuilding))
	g.set("last_rebuild_timestamp_seconds", labels, max(0, c.LastRebuild.Unix()))
	for _, f := range c.Fields {
		// A dynamic field's prefix may be another field's name, so the kind tells them apart.
		labels := labels + "," + label("field", f.Name) + "," + label("kind", f.Kind)
		g.set("field_memory_bytes", labels, int64(f.Bytes))
		g.set("field_built", labels, oneIf(f.Built))
	}
	for _, f := range c.Feeds {
		labels := labels + "," + label("feed", f.Name)
		g.set("feed_follows", labels, int64(f.Follows))
		g.set("feed_memory_bytes", labels, int64(f.Bytes))
	}
	for _, m := range c.Mirrors {
		g.addMirror(labels+","+label("feed", m.Feed), m)
	}
}

func (g gauges) addMirror(labels string, m engine.MirrorStats) {
	g.GetOrCreateGauge("shortlist_mirror_lag_seconds{"+labels+"}", nil).Set(m.LagSeconds)
	g.set("mirror_following", labels, oneIf(m.Following))
	g.set("mirror_loading", labels, oneIf(m.Loading))
	g.set("mirror_left_out_items", labels, int64(len(m.LeftOut)))
	g.set("mirror_last_error_timestamp_seconds", labels, max(0, m.LastErrorAt.Unix()))
}

// Prometheus's text format has only these escapes, so Go's quoting cannot be used.
var labelEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

func label(name, value string) string {
	if !utf8.ValidString(value) { // invalid UTF-8 would fail the whole scrape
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
