package main

import (
	"net/http"
	"slices"
	"strings"

	"golang.org/x/text/language"

	"github.com/shortlist/shortlist/engine"
)

var (
	locales       = []string{"en", "fr", "es"}
	localeMatcher = language.NewMatcher([]language.Tag{language.English, language.French, language.Spanish})

	isOpen = engine.Is("status", "open")
)

type homePage struct {
	Victories, Popular, Recent, Local list
	Locale                            string
	Locales                           []string
}

func (s *site) showHome(w http.ResponseWriter, r *http.Request) error {
	locale, err := visitorLocale(r)
	if err != nil {
		return err
	}
	page := homePage{Locale: locale, Locales: locales}

	// One view serves all the lists, so no write or rebuild can come between them.
	view := s.index.petitions.View()
	for _, section := range []struct {
		list   *list
		query  engine.Query
		period string
	}{
		{&page.Victories, engine.Query{Where: engine.And(engine.Is("status", "victory"), engine.Has("slot")), Order: engine.Asc("slot"), Limit: 3}, ""},
		{&page.Popular, engine.Query{Where: isOpen, Order: engine.Desc("week"), Limit: 6}, "week"},
		{&page.Recent, engine.Query{Where: isOpen, Order: engine.Desc("created"), Limit: 5}, ""},
		{&page.Local, engine.Query{Where: engine.And(isOpen, engine.Is("locale", locale)), Order: engine.Desc("day"), Limit: 5}, "day"},
	} {
		if *section.list, err = s.list(r.Context(), view, section.query, section.period); err != nil {
			return err
		}
	}
	w.Header().Add("Vary", "Accept-Language")
	return render(w, http.StatusOK, homeTemplate, page)
}

// visitorLocale returns the locale that the URL names, or else the nearest to the browser's.
func visitorLocale(r *http.Request) (string, error) {
	locale := r.URL.Query().Get("locale")
	if locale == "" {
		_, nearest := language.MatchStrings(localeMatcher, r.Header.Get("Accept-Language"))
		return locales[nearest], nil
	}
	if !slices.Contains(locales, locale) {
		return "", refuse(http.StatusBadRequest, "The locale %q is not one of %s.", locale, strings.Join(locales, ", "))
	}
	return locale, nil
}
