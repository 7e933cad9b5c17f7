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

// parseTemplate parses a page's template together with the layout that all pages share.
func parseTemplate(name string) *template.Template {
	functions := template.FuncMap{"number": number, "label": label, "goal": goal, "ago": humanize.Time, "statusText": http.StatusText}
	return template.Must(template.New("layout.html").Funcs(functions).ParseFS(assets, "templates/layout.html", "templates/"+name))
}

// render executes a template and sends the page. It buffers the output, so that after an error nothing
// has been sent and the caller can still send an error page.
func render[Page homePage | browsePage | petitionPage | requestError](w http.ResponseWriter, status int, t *template.Template, page Page) error {
	var body bytes.Buffer
	if err := t.Execute(&body, page); err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store") // Anything less lets Back show the counts from before a signature.
	w.Header().Set("Content-Security-Policy", "default-src 'self'; script-src 'none'; form-action 'self'; frame-ancestors 'none'")
	w.WriteHeader(status)
	_, _ = body.WriteTo(w) // This fails only if the visitor has disconnected.
	return nil
}

var labels = map[string]string{
	"day": "today", "week": "this week", "month": "this month",
	"status": "Status", "open": "Open", "victory": "Victory", "closed": "Closed",
	"locale": "Language", "en": "English", "fr": "Français", "es": "Español",
	"country": "Country", "US": "United States", "CA": "Canada", "GB": "United Kingdom", "FR": "France", "ES": "Spain", "MX": "Mexico",
	"topic": "Topic", "nature": "Nature", "transport": "Transport", "education": "Education", "health": "Health", "housing": "Housing", "culture": "Culture",
}

// label returns the display name of a field or a value.
func label(name string) string { return cmp.Or(labels[name], name) }

// number formats n with commas between the thousands.
func number(n int) string { return humanize.Comma(int64(n)) }

// goal returns the first milestone above a number of signatures: 10, 20, 50, 100 and so on.
func goal(signatures int) int {
	for scale := 10; ; scale *= 10 {
		for _, milestone := range []int{scale, 2 * scale, 5 * scale} {
			if milestone > signatures {
				return milestone
			}
		}
	}
}
