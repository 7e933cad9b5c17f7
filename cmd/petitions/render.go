package main

import (
	"bytes"
	"cmp"
	"embed"
	"html/template"
	"net/http"

	"github.com/dustin/go-humanize"
)

//go:embed templates static
var assets embed.FS

var (
	homeTemplate     = parseTemplate("home.html")
	browseTemplate   = parseTemplate("browse.html")
	petitionTemplate = parseTemplate("petition.html")
	errorTemplate    = parseTemplate("error.html")
)

func parseTemplate(name string) *template.Template {
	functions := template.FuncMap{"number": number, "label": label, "goal": goal, "ago": humanize.Time, "statusText": http.StatusText}
	return template.Must(template.New("layout.html").Funcs(functions).ParseFS(assets, "templates/layout.html", "templates/"+name))
}

// render writes nothing unless the whole page can be made.
func render[Page homePage | browsePage | petitionPage | refusal](w http.ResponseWriter, status int, t *template.Template, page Page) error {
	var body bytes.Buffer
	if err := t.Execute(&body, page); err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Cache-Control", "private, no-cache")
	w.Header().Set("Content-Security-Policy", "default-src 'self'; script-src 'none'; form-action 'self'; frame-ancestors 'none'")
	w.WriteHeader(status)
	_, _ = body.WriteTo(w) // fails only if the visitor has gone
	return nil
}

var labels = map[string]string{
	"day": "today", "week": "this week", "month": "this month",
	"status": "Status", "open": "Open", "victory": "Victory", "closed": "Closed",
	"locale": "Language", "en": "English", "fr": "Français", "es": "Español",
	"country": "Country", "US": "United States", "CA": "Canada", "GB": "United Kingdom", "FR": "France", "ES": "Spain", "MX": "Mexico",
	"topic": "Topic", "nature": "Nature", "transport": "Transport", "education": "Education", "health": "Health", "housing": "Housing", "culture": "Culture",
}

// label returns what a visitor reads for a field or a value.
func label(name string) string { return cmp.Or(labels[name], name) }

func number(n int) string { return humanize.Comma(int64(n)) }

// goal returns the next milestone: 10, 20, 50, 100 and so on.
func goal(signatures int) int {
	for scale := 10; ; scale *= 10 {
		for _, milestone := range []int{scale, 2 * scale, 5 * scale} {
			if milestone > signatures {
				return milestone
			}
		}
	}
}
