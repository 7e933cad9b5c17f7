package main

import (
	"net/http"
	"slices"
	"strings"

	"golang.org/x/text/language"

	"github.com/shortlist/shortlist/engine"
)

var (
	// These two list the same languages in the same order.
	locales       = []string{"en", "fr", "es"}
	localeMatcher = language.NewMatcher([]language.Tag{language.English, language.French, language.Spanish})

	isOpen            = engine.Is("status", "open")
	isFeaturedVictory = engine.And(engine.Is("status", "victory"), engine.Has("slot"))
)

// A homePage is the data for templates/home.html.
type homePage struct {
	Victories, Trending, Popular, Recent, Local list
	Locale                                      string
	Locales                                     []string
}

func (s *site) showHome(w http.ResponseWriter, r *http.Request) error {
	locale, err := visitorLocale(r)
	if err != nil {
		return err
	}
	page := homePage{Locale: locale, Locales: locales}

	sections := []struct {
		list   *list
		query  engine.Query
		period string
	}{
		{
			list:  &page.Victories,
			query: engine.Query{Where: isFeaturedVictory, Order: engine.Asc("slot"), Limit: 3},
		},
		{
			list:   &page.Trending,
			query:  engine.Query{Where: isOpen, Order: engine.Desc("trending"), Limit: 3},
			period: "day",
		},
		{
			list:   &page.Popular,
			query:  engine.Query{Where: isOpen, Order: engine.Desc("week"), Limit: 6},
			period: "week",
		},
		{
			list:  &page.Recent,
			query: engine.Query{Where: isOpen, Order: engine.Desc("created"), Limit: 5},
		},
		{
			list:   &page.Local,
			query:  engine.Query{Where: engine.And(isOpen, engine.Is("locale", locale)), Order: engine.Desc("day"), Limit: 5},
			period: "day",
		},
	}

	// A view is a snapshot of the index. All the lists read the same one, so they agree with each
	// other even if a write or a rebuild finishes meanwhile.
	view := s.index.petitions.View()
	for _, section := range sections {
		*section.list, err = s.list(r.Context(), view, section.query, section.period)
		if err != nil {
			return err
		}
	}
	w.Header().Add("Vary", "Accept-Language")
	return render(w, http.StatusOK, homeTemplate, page)
}

// visitorLocale returns the locale that the URL names, or else the best match for the browser's languages.
func visitorLocale(r *http.Request) (string, error) {
	locale := r.URL.Query().Get("locale")
	if locale == "" {
		_, nearest := language.MatchStrings(localeMatcher, r.Header.Get("Accept-Language"))
		return locales[nearest], nil
	}
	if !slices.Contains(locales, locale) {
		return "", requestErrorf(http.StatusBadRequest, "The locale %q is not one of %s.", locale, strings.Join(locales, ", "))
	}
	return locale, nil
}
