package main

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/console"
)

// routes returns the site's handler. It serves the Shortlist console only if there is a password.
func (s *site) routes(consolePassword string) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /{$}", s.handle(s.showHome))
	mux.Handle("GET /petitions", s.handle(s.showBrowse))
	mux.Handle("GET /petitions/{id}", s.handle(s.showPetition))
	mux.Handle("POST /petitions/{id}/signatures", s.handle(s.signPetition))
	mux.HandleFunc("GET /petitions/{$}", dropTrailingSlash)
	mux.HandleFunc("GET /petitions/{id}/{$}", dropTrailingSlash)
	mux.Handle("GET /static/{file}", http.FileServerFS(assets))
	if consolePassword != "" {
		mux.Handle("/debug/shortlist/", requirePassword(consolePassword, console.New(s.index.db)))
	}
	mux.Handle("/", s.handle(func(_ http.ResponseWriter, r *http.Request) error {
		return requestErrorf(http.StatusNotFound, "There is nothing to %s at %s.", r.Method, r.URL.Path)
	}))
	return http.NewCrossOriginProtection().Handler(mux)
}

func dropTrailingSlash(w http.ResponseWriter, r *http.Request) {
	target := strings.TrimSuffix(r.URL.EscapedPath(), "/")
	if r.URL.RawQuery != "" {
		target += "?" + r.URL.RawQuery
	}
	http.Redirect(w, r, target, http.StatusMovedPermanently)
}

// A requestError is an error that is safe to show to the visitor, with its HTTP status.
type requestError struct {
	Status int
	Cause  string
}

func (r requestError) Error() string { return r.Cause }

func requestErrorf(status int, format string, args ...any) error {
	return requestError{Status: status, Cause: fmt.Sprintf(format, args...)}
}

// handle adapts a handler that returns an error, by showing that error as a page.
func (s *site) handle(handler func(http.ResponseWriter, *http.Request) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		err := handler(w, r)
		disconnected := r.Context().Err() != nil
		if err == nil || disconnected {
			return
		}
		shown := s.errorToShow(r, err)
		if err := render(w, shown.Status, errorTemplate, shown); err != nil {
			http.Error(w, shown.Cause, shown.Status)
		}
	}
}

// errorToShow returns what the visitor is told about an error. If the request was not at fault, it
// logs the error and hides the details.
func (s *site) errorToShow(r *http.Request, err error) requestError {
	if errors.Is(err, engine.ErrQuery) || errors.Is(err, engine.ErrCursor) {
		return requestError{Status: http.StatusBadRequest, Cause: err.Error()}
	}
	if shown, ok := errors.AsType[requestError](err); ok {
		return shown
	}
	s.logger.ErrorContext(r.Context(), "request failed", "url", r.URL, "error", err)
	return requestError{Status: http.StatusInternalServerError, Cause: "The fault is ours, and is in the server's log."}
}
