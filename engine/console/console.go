// Package console shows a database over HTTP: a page for exploring it, a JSON API, and metrics for
// Prometheus. docs/console.md describes the routes.
//
// The console changes nothing, but it shows every indexed value to whoever can reach it and has no
// login of its own. Mount it behind your server's authentication.
package console

import (
	"errors"
	"net/http"
	"path"
	"strings"

	"github.com/VictoriaMetrics/metrics"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/internal/fault"
)

// New returns the console of a database. It can be mounted under any prefix, with or without
// [http.StripPrefix], and needs no closing.
func New(db *engine.DB) http.Handler {
	return &console{db: db, traffic: metrics.NewSet()}
}

type console struct {
	db      *engine.DB
	pins    pins
	traffic *metrics.Set // of requests to the API
}

// securityPolicy lets the page load only its own files, and makes the browser refuse to read a string
// as markup.
const securityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

// ServeHTTP routes by the end of the path, because the prefix is not known.
func (c *console) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", securityPolicy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Cache-Control", "no-store")

	parent, name := path.Split(r.URL.Path)
	folder := path.Base(parent)
	switch {
	case r.Method != http.MethodGet && r.Method != http.MethodHead:
		header.Set("Allow", "GET, HEAD")
		writeError(w, http.StatusMethodNotAllowed, errors.New("the console is read-only: use GET"))
	case c.db == nil:
		writeError(w, http.StatusInternalServerError, errors.New("console.New was given a nil database"))
	case folder == "api" && routes[name] != nil:
		c.serveAPI(w, r, name)
	case folder == "assets" && isAsset(name):
		serveAsset(w, r, name)
	case name == "metrics":
		c.serveMetrics(w)
	case isUnknownRoute(r, folder, name):
		writeError(w, http.StatusNotFound, errors.New("the console has no route "+fault.Quote(folder+"/"+name)))
	default:
		servePage(w, r)
	}
}

// isUnknownRoute reports whether a path that matched nothing should get a 404 instead of the page.
// The path /api/console could be a mistyped route, or the console's own prefix without its final
// slash. Only a browser, which accepts HTML, is taken to mean the prefix.
func isUnknownRoute(r *http.Request, folder, name string) bool {
	looksLikeRoute := (folder == "api" || folder == "assets") && name != ""
	fromBrowser := strings.Contains(r.Header.Get("Accept"), "text/html")
	return looksLikeRoute && !fromBrowser
}
