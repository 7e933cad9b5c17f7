package console

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/internal/fault"
)

// The limits keep one request from taking much of the host's memory or time.
const (
	maxQueryBytes  = 64 << 10
	maxDuration    = 10 * time.Second
	maxPage        = 1000
	maxShown       = 100     // fields whose values come with a page
	maxShownBytes  = 8 << 20 // of those values
	maxShownText   = 300     // characters of one text, unless the request asks for whole ones
	maxFacetValues = 1000    // in one facet
	maxCounts      = 10_000  // values in all the facets of an answer, or cells in a tab
	maxNames       = 2000    // of dynamic fields, listed for one collection
)

// routes has the handlers under api/, by name. Each returns the body of its answer.
var routes = map[string]func(context.Context, *apiCall) ([]byte, error){
	"collections": collections, "query": findPage, "facets": facets, "tab": tab, "explain": explain, "stats": stats,
	"versions": versions, "hints": hints,
}

// An apiCall is one request to the API.
type apiCall struct {
	*parameters
	db      *engine.DB
	pins    *pins
	pinned  map[string]engine.View[string] // nil unless the request names a pin
	route   string
	request *http.Request
	header  http.Header // of the response
	etag    string      // of the answer, or "" if it cannot be cached
}

var errNotModified = errors.New("not modified")

// checkETag derives the answer's ETag from the request and a stamp, and returns errNotModified if the
// client already has that answer. The answer must depend on nothing but the request and the stamp.
func (c *apiCall) checkETag(stamp string) error {
	c.etag = entityTag(c.route, c.request.URL.RawQuery, stamp)
	if clientHasETag(c.request, c.etag) {
		return errNotModified
	}
	return nil
}

// setServerTiming reports the time spent in the engine. It goes in a header so that equal requests
// get equal bodies.
func (c *apiCall) setServerTiming(start time.Time) {
	c.header.Set("Server-Timing", fmt.Sprintf("engine;dur=%.4f", time.Since(start).Seconds()*1000))
}

// view returns the view of the requested collection. It also returns any error in the
// parameters, so a handler must read all its other parameters first.
func (c *apiCall) view() (view engine.View[string], err error) {
	name := c.one("collection")
	if err := c.finish(); err != nil {
		return view, err
	}
	if name == "" {
		names := c.db.Collections()
		if len(names) != 1 {
			return view, fault.Query("the parameter \"collection\" is needed, since the database has %d", len(names))
		}
		name = names[0]
	}
	return c.viewOf(name)
}

// viewOf returns a collection as the request's pin has it, or else as it is now.
func (c *apiCall) viewOf(name string) (engine.View[string], error) {
	if view, pinned := c.pinned[name]; pinned {
		return view, nil
	}
	return c.db.View(name)
}

func (c *console) serveAPI(w http.ResponseWriter, r *http.Request, route string) {
	start := time.Now()
	ctx, cancel := context.WithTimeout(r.Context(), maxDuration)
	defer cancel()

	call := apiCall{db: c.db, pins: &c.pins, route: route, request: r, header: w.Header()}
	body, err := call.answer(ctx)
	status := statusOf(err)
	c.record(route, status, start)
	if status >= http.StatusBadRequest {
		writeError(w, status, err)
		return
	}
	if call.etag != "" {
		setETag(w, call.etag)
	}
	writeJSON(w, status, body)
}

var errTooLong = fmt.Errorf("the parameters are longer than the limit of %d bytes", maxQueryBytes)

func (c *apiCall) answer(ctx context.Context) ([]byte, error) {
	if len(c.request.URL.RawQuery) > maxQueryBytes {
		return nil, errTooLong
	}
	c.parameters = parseParameters(c.request.URL.RawQuery)
	pinned, err := c.usePin(c.one("pin"))
	if err != nil {
		return nil, err
	}
	c.pinned = pinned
	c.known = nil // Every route takes a pin, so a message need not list it.
	body, err := routes[c.route](ctx, c)
	if err == nil && clientTakesAnyETag(c.request) {
		return nil, errNotModified
	}
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("the query ran out of time (the limit is %v): %w", maxDuration, err)
	}
	return body, err
}

// statusClientGone is nginx's code for a request that its client gave up. Only the metrics see it.
const statusClientGone = 499

func statusOf(err error) int {
	switch {
	case err == nil:
		return http.StatusOK
	case errors.Is(err, errNotModified):
		return http.StatusNotModified
	case errors.Is(err, engine.ErrQuery), errors.Is(err, engine.ErrCursor):
		return http.StatusBadRequest
	case errors.Is(err, engine.ErrNotFound):
		return http.StatusNotFound
	case errors.Is(err, engine.ErrNotBuilt):
		return http.StatusConflict
	case errors.Is(err, errPinGone):
		return http.StatusGone
	case errors.Is(err, errTooLong):
		return http.StatusRequestURITooLong
	case errors.Is(err, context.Canceled):
		return statusClientGone
	case errors.Is(err, engine.ErrClosed), errors.Is(err, context.DeadlineExceeded):
		return http.StatusServiceUnavailable
	}
	return http.StatusInternalServerError
}

func writeError(w http.ResponseWriter, status int, err error) {
	body, _ := json.Marshal(map[string]string{"error": err.Error()}) // strings never fail
	writeJSON(w, status, body)
}

func writeJSON(w http.ResponseWriter, status int, body []byte) {
	if body == nil {
		w.WriteHeader(status)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(append(body, '\n')) // fails only if the client has gone
}
