package main

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/console"
)

func (s *site) routes(consolePassword string) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /{$}", s.handle(s.showHome))
	mux.Handle("GET /petitions", s.handle(s.showBrowse))
	mux.Handle("GET /petitions/{id}", s.handle(s.showPetition))
	mux.Handle("POST /petitions/{id}/signatures", s.handle(s.signPetition))
	mux.Handle("GET /static/{file}", http.FileServerFS(assets))
	if consolePassword != "" {
		mux.Handle("/debug/shortlist/", requirePassword(consolePassword, console.New(s.index.db)))
	}
	mux.Handle("/", s.handle(func(_ http.ResponseWriter, r *http.Request) error {
		return refuse(http.StatusNotFound, "There is nothing to %s at %s.", r.Method, r.URL.Path)
	}))
	return http.NewCrossOriginProtection().Handler(mux)
}

// A refusal is an error in a request, which the visitor may read.
type refusal struct {
	Status int
	Cause  string
}

func (r refusal) Error() string { return r.Cause }

func refuse(status int, format string, args ...any) error {
	return refusal{status, fmt.Sprintf(format, args...)}
}

// handle turns a handler's error into a page.
func (s *site) handle(handler func(http.ResponseWriter, *http.Request) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		err := handler(w, r)
		if err == nil || r.Context().Err() != nil {
			return
		}
		refused, ok := errors.AsType[refusal](err)
		if errors.Is(err, engine.ErrQuery) {
			refused = refusal{http.StatusBadRequest, err.Error()}
		} else if !ok {
			s.logger.ErrorContext(r.Context(), "request failed", "url", r.URL, "error", err)
			refused = refusal{http.StatusInternalServerError, "The fault is ours, and is in the server's log."}
		}
		if err := render(w, refused.Status, errorTemplate, refused); err != nil {
			http.Error(w, refused.Cause, refused.Status)
		}
	}
}
