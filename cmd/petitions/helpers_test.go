package main

import (
	"cmp"
	"crypto/rand"
	"database/sql"
	"fmt"
	"html"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
)

const (
	testPetitions = 60
	patience      = 30 * time.Second // only a test that fails spends it
)

var quiet = slog.New(slog.DiscardHandler)

// A fixture is a site in a folder.
type fixture struct {
	*site
	t       *testing.T
	folder  string
	handler http.Handler
}

func newFixture(t *testing.T) *fixture {
	t.Parallel()
	f := &fixture{t: t, folder: filepath.Join(t.TempDir(), "a folder? 100%")}
	awaitMidStep()
	f.start()
	t.Cleanup(f.stop)
	return f
}

// awaitMidStep keeps a test from running while the windows move, when SQL and the index may differ for a moment.
func awaitMidStep() {
	if left := time.Until(time.Now().Truncate(step).Add(step)); left < 15*time.Second {
		time.Sleep(left + time.Second)
	}
}

// pass makes every signature older.
func (f *fixture) pass(d time.Duration) {
	f.edit(fmt.Sprintf(`UPDATE signatures SET signed = signed - %d`, int(d.Seconds())))
}
func (f *fixture) stop() { require.NoError(f.t, f.close()) }

func (f *fixture) start() {
	s, err := openSite(f.t.Context(), f.folder, testPetitions, quiet)
	require.NoError(f.t, err)
	f.site, f.handler = s, s.routes("")
}

// restart stops the site, puts some files in its folder, starts it, and reports whether it rebuilt.
func (f *fixture) restart(files map[string][]byte) (rebuilt bool) {
	f.stop()
	for name, content := range files {
		require.NoError(f.t, os.WriteFile(filepath.Join(f.folder, name), content, 0o600))
	}
	stopped := time.Now()
	f.start()
	require.NoError(f.t, f.index.mirror.CatchUp(f.t.Context()))
	return f.index.petitions.Built().After(stopped)
}

// backUp returns one of the site's files, for restart.
func (f *fixture) backUp(name string) map[string][]byte {
	f.restart(nil) // closing leaves both files complete
	content, err := os.ReadFile(filepath.Join(f.folder, name))
	require.NoError(f.t, err)
	return map[string][]byte{name: content}
}

func (f *fixture) rebuild(options ...engine.RebuildOption) {
	require.NoError(f.t, f.index.petitions.Rebuild(f.t.Context(), f.store.allIndexItems(f.t.Context()), append(options, engine.SkipBadItems(nil))...))
}

// edit changes the database, and lets the index follow.
func (f *fixture) edit(statements string) {
	_, err := f.store.writer.Exec(statements)
	require.NoError(f.t, err)
	require.NoError(f.t, f.index.mirror.CatchUp(f.t.Context()))
}

func (f *fixture) request(method, target string, headers ...string) *httptest.ResponseRecorder {
	r, w := httptest.NewRequest(method, target, nil), httptest.NewRecorder()
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	f.handler.ServeHTTP(w, r)
	return w
}

func (f *fixture) get(target string, headers ...string) string {
	w := f.request(http.MethodGet, target, headers...)
	require.Equal(f.t, http.StatusOK, w.Code, "%s: %s", target, w.Body)
	return w.Body.String()
}

// signAs signs as a browser with that cookie, or as a new one.
func (f *fixture) signAs(signer string, id int64) {
	w := f.request(http.MethodPost, fmt.Sprintf("/petitions/%d/signatures", id), "Cookie", "signer="+cmp.Or(signer, rand.Text()))
	assert.Equal(f.t, http.StatusSeeOther, w.Code, "%s", w.Body)
}

// ask returns the one column of an SQL query.
func (f *fixture) ask(query string) []int64 {
	scan := func(rows *sql.Rows) (n int64, err error) {
		err = rows.Scan(&n)
		return n, err
	}
	numbers, err := collect(engine.SQL(f.t.Context(), f.store.readers, scan, query))
	require.NoError(f.t, err)
	return numbers
}

// popular is the tests' own account of popularity: a column of the petitions that pass a condition,
// by their signatures of the past days.
func (f *fixture) popular(column, where string, days int) []int64 {
	since := time.Now().Add(-time.Duration(days) * day).Truncate(map[int]time.Duration{1: step, 7: time.Hour, 30: time.Hour}[days])
	return f.ask(fmt.Sprintf(`
		SELECT %s FROM (
			SELECT p.*, count(s.signer) AS recent FROM petitions p
			LEFT JOIN signatures s ON s.petition = p.id AND s.signed >= %d GROUP BY p.id)
		WHERE %s ORDER BY recent DESC, id DESC`, column, since.Unix(), where))
}

func (f *fixture) openPetitions() []int64 { return f.popular("id", "status = 'open'", 7) }

var (
	cardLink   = regexp.MustCompile(`<h3><a href="/petitions/(\d+)"`)
	cardTotal  = regexp.MustCompile(`<b>([\d,]+)</b> signature`)
	cardRecent = regexp.MustCompile(`class="recent">\+([\d,]+)`)
	nextLink   = regexp.MustCompile(`rel="next" href="([^"]+)"`)
)

func numbersIn(page string, pattern *regexp.Regexp) (numbers []int64) {
	for _, match := range pattern.FindAllStringSubmatch(page, -1) {
		n, _ := strconv.ParseInt(strings.ReplaceAll(match[1], ",", ""), 10, 64) // the patterns match only digits
		numbers = append(numbers, n)
	}
	return numbers
}

// allPages follows the Next links, and returns the pages joined.
func (f *fixture) allPages(target string) string {
	page := f.get(target)
	if next := nextLink.FindStringSubmatch(page); next != nil {
		return page + f.allPages(html.UnescapeString(next[1]))
	}
	return page
}

// assertAgreesWithSQL checks the order and the figures of every petition, in every window.
func (f *fixture) assertAgreesWithSQL() {
	f.t.Helper()
	for sort, days := range map[string]int{"day": 1, "week": 7, "month": 30} {
		pages := f.allPages("/petitions?sort=" + sort)
		assert.Equal(f.t, f.popular("id", "true", days), numbersIn(pages, cardLink), "ids by %s", sort)
		assert.Equal(f.t, f.popular("recent", "recent > 0", days), numbersIn(pages, cardRecent), "counts by %s", sort)
		assert.Equal(f.t, f.popular("(SELECT count(*) FROM signatures WHERE petition = id)", "true", days), numbersIn(pages, cardTotal), "totals")
	}
}
