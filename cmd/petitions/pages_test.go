package main

import (
	"encoding/base64"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func section(page, id string) []int64 {
	_, rest, _ := strings.Cut(page, `<section id="`+id+`">`)
	inside, _, _ := strings.Cut(rest, "</section>")
	return numbersIn(inside, cardLink)
}

func TestHomeHasItsLists(t *testing.T) {
	f := newFixture(t)
	f.edit(`UPDATE petitions SET slot = 0;
		UPDATE petitions SET status = 'victory', slot = 9 - id WHERE id IN (2, 3);
		UPDATE petitions SET status = 'closed', slot = 1 WHERE id = 4`)
	page := f.get("/")
	assert.Equal(t, []int64{3, 2}, section(page, "victories"))
	assert.Equal(t, f.openPetitions()[:6], section(page, "popular"))
	assert.Equal(t, f.ask(`SELECT id FROM petitions WHERE status = 'open' ORDER BY created DESC LIMIT 5`), section(page, "recent"))

	for _, c := range []struct{ target, accepts, locale string }{
		{"/", "", "en"}, {"/", "de, fr-CA;q=0.8", "fr"}, {"/", "ja", "en"}, {"/", ";;", "en"}, {"/?locale=es", "fr", "es"},
	} {
		want := f.popular("id", "status = 'open' AND locale = '"+c.locale+"'", 1)
		assert.Equal(t, want[:min(5, len(want))], section(f.get(c.target, "Accept-Language", c.accepts), "local"), c)
	}
}

func TestASignatureMovesTheListsAtOnceAndSparesOtherPages(t *testing.T) {
	f := newFixture(t)
	f.pass(40 * day)
	ids := f.ask(`SELECT id FROM petitions WHERE status = 'open' AND locale = 'en' ORDER BY id`)
	assert.NotContains(t, section(f.get("/"), "popular"), ids[0])
	loads := f.pages.Stats().Loads
	f.get("/")
	assert.Equal(t, loads, f.pages.Stats().Loads, "a second visit reads no rows")

	f.signAs("a", ids[0])
	page := f.get("/")
	assert.Equal(t, ids[0], section(page, "popular")[0])
	assert.Equal(t, ids[0], section(page, "local")[0])
	assert.Equal(t, ids[0], section(page, "trending")[0])
	assert.Equal(t, loads+4, f.pages.Stats().Loads, "the victories stay cached")

	target := fmt.Sprint("/petitions/", ids[0])
	assert.Contains(t, f.get(target, "Cookie", "signer=a"), "You have signed")
	assert.Contains(t, f.get(target, "Cookie", "signer=b"), "Sign this petition")
	assert.Contains(t, f.get(target), "No. 1 this week")
}

func TestFacetsSearchAndPagingAgreeWithSQL(t *testing.T) {
	f := newFixture(t)
	for query, where := range map[string]string{
		"":                              "true",
		"status=open":                   "status = 'open'",
		"country=US&country=CA&topic=":  "country IN ('US', 'CA')",
		"sort=week&status=open&q=+IN+":  "status = 'open' AND title LIKE '% in %'",
		"sort=week&q=MONTRAEL":          "title LIKE '%Montréal%'",
		"sort=week&q=in+the+-york+l":    "title LIKE '% in %' AND title LIKE '% the %' AND title NOT LIKE '%york%' AND ' ' || title LIKE '% l%'",
		"topic=nature&topic=astrologie": "topic = 'nature'",
	} {
		want, pages := f.popular("id", where, 7), f.allPages("/petitions?"+query)
		require.NotEmpty(t, want, query)
		assert.Equal(t, want, numbersIn(pages, cardLink), query)
		assert.Contains(t, pages, fmt.Sprintf("<h2>%d petition", len(want)), query)
	}
	for sort := range strings.FieldsSeq("signatures created") {
		assert.Equal(t, f.ask(`SELECT id FROM (SELECT *, (SELECT count(*) FROM signatures WHERE petition = id) AS signatures FROM petitions) ORDER BY `+sort+` DESC, id DESC`), numbersIn(f.allPages("/petitions?sort="+sort), cardLink))
	}
	assert.Contains(t, f.get("/petitions?q=zzz"), "No petitions to show")
}

func TestASearchPutsTheBestMatchFirstAndMarksIt(t *testing.T) {
	f := newFixture(t)
	f.edit(`UPDATE petitions SET title = CASE id WHEN 1 THEN 'Zebra crossings' WHEN 2 THEN 'A Zèbra crossing for the school'
		WHEN 3 THEN 'Zebra crossing' ELSE 'Debra crossing' END WHERE id <= 4`)
	page := f.get("/petitions?q=zebra+crossing")
	assert.Equal(t, []int64{3, 2, 1, 4}, numbersIn(page, cardLink))
	assert.Contains(t, page, ">A <mark>Zèbra</mark> <mark>crossing</mark> for the school</a>")
	assert.Contains(t, page, `aria-current="true">Best match`)
	assert.NotContains(t, f.get("/petitions"), "Best match")
}

func TestAFacetNarrowsTheOthersAndItsLinksToggle(t *testing.T) {
	f := newFixture(t)
	page := f.get("/petitions?country=US&sort=day&page=1")
	for _, c := range []struct{ label, counted, link string }{
		{"United States", "country = 'US'", "sort=day"},
		{"Canada", "country = 'CA'", "country=US&country=CA&sort=day"},
		{"Open", "country = 'US' AND status = 'open'", "country=US&sort=day&status=open"},
	} {
		match := regexp.MustCompile(`href="([^"]+)"[^>]*>` + c.label + ` <small>(\d+)`).FindStringSubmatch(page)
		require.NotNil(t, match, c.label)
		assert.Equal(t, "/petitions?"+c.link, html.UnescapeString(match[1]))
		assert.Equal(t, fmt.Sprint(f.ask(`SELECT count(*) FROM petitions WHERE ` + c.counted)[0]), match[2], c.label)
	}
}

func TestTextStaysText(t *testing.T) {
	f := newFixture(t)
	const markup = `"><i>slanted</i>`
	f.edit(fmt.Sprintf(`UPDATE petitions SET title = '%s', summary = '%[1]s', topic = '%[1]s'`, markup))
	for _, target := range []string{"/", "/petitions/1", "/petitions?q=" + url.QueryEscape(markup), "/petitions?sort=" + url.QueryEscape(markup)} {
		page := f.request(http.MethodGet, target).Body.String()
		assert.NotContains(t, page, "<i>", target)
		assert.Contains(t, page, "&lt;i&gt;slanted", target)
	}
}

func TestBadRequestsNameTheCause(t *testing.T) {
	f := newFixture(t)
	f.edit(`UPDATE petitions SET status = 'closed' WHERE id = 1`)
	for _, c := range []struct {
		method, target string
		status         int
		cause          string
	}{
		{"GET", "/?locale=xx", 400, `locale "xx" is not one of en, fr, es`},
		{"GET", "/petitions?sort=worst", 400, `sort "worst"`},
		{"GET", "/petitions?after=x", 400, "cursor"},
		{"GET", "/petitions?page=0", 400, `page "0"`},
		{"GET", "/petitions?page=two", 400, `page "two"`},
		{"GET", "/petitions?page=9223372036854775807", 400, "from 1 to"},
		{"GET", "/petitions?q=%zz", 400, `invalid URL escape "%zz"`},
		{"GET", "/petitions?topic=" + strings.Repeat("x", 5000), 400, "4096"},
		{"GET", "/petitions?q=" + strings.Repeat("x+", 200), 400, "search is longer than"},
		{"GET", "/petitions?page=6", 404, "the last is 5"},
		{"GET", "/petitions/one", 400, `"one" is not the number`},
		{"GET", "/petitions/999", 404, "no petition 999"},
		{"GET", "/elsewhere", 404, "/elsewhere"},
		{"POST", "/petitions/999/signatures", 404, "no petition 999"},
		{"POST", "/petitions/1/signatures", 409, "no longer open"},
	} {
		w := f.request(c.method, c.target)
		assert.Equal(t, c.status, w.Code, c.cause)
		assert.Contains(t, html.UnescapeString(w.Body.String()), c.cause)
	}
}

func TestNextNeitherRepeatsNorSkipsAfterASignature(t *testing.T) {
	f := newFixture(t)
	f.edit(`DELETE FROM signatures; UPDATE petitions SET status = 'open'`)
	first := f.get("/petitions")
	f.signAs("", 1) // the last, which now comes first
	rest := f.allPages(html.UnescapeString(nextLink.FindStringSubmatch(first)[1]))
	assert.Equal(t, f.ask(`SELECT id FROM petitions WHERE id > 1 ORDER BY id DESC`), numbersIn(first+rest, cardLink))
	assert.Equal(t, f.popular("id", "true", 7)[pageSize:2*pageSize], numbersIn(f.get("/petitions?page=2"), cardLink))
}

func TestABrowserWithNoCookieCannotSign(t *testing.T) {
	f := newFixture(t)
	before := f.ask(`SELECT count(*) FROM signatures`)
	w := f.request(http.MethodPost, fmt.Sprintf("/petitions/%d/signatures", f.openPetitions()[0]))
	assert.Equal(t, http.StatusForbidden, w.Code)
	assert.Equal(t, before, f.ask(`SELECT count(*) FROM signatures`))
}

func TestAnotherSiteCannotSign(t *testing.T) {
	f := newFixture(t)
	before := f.ask(`SELECT count(*) FROM signatures`)
	w := f.request(http.MethodPost, fmt.Sprintf("/petitions/%d/signatures", f.openPetitions()[0]), "Sec-Fetch-Site", "cross-site", "Cookie", "signer=a")
	assert.Equal(t, http.StatusForbidden, w.Code)
	assert.Equal(t, before, f.ask(`SELECT count(*) FROM signatures`))
}

func TestTheConsoleNeedsAPassword(t *testing.T) {
	f := newFixture(t)
	basic := func(password string) string {
		return "Basic " + base64.StdEncoding.EncodeToString([]byte("admin:"+password))
	}
	const target = "/debug/shortlist/api/stats"
	assert.Equal(t, http.StatusNotFound, f.request(http.MethodGet, target, "Authorization", basic("")).Code, "none is set")

	f.handler = f.routes("open sesame")
	for _, authorization := range []string{"", basic(""), basic("open")} {
		assert.Equal(t, http.StatusUnauthorized, f.request(http.MethodGet, target, "Authorization", authorization).Code)
	}
	assert.Contains(t, f.get(target, "Authorization", basic("open sesame")), `"petitions"`)
	assert.Contains(t, f.get("/debug/shortlist/", "Authorization", basic("open sesame")), "<html")
}

func TestAddressesAsPeopleTypeThem(t *testing.T) {
	f := newFixture(t)
	for target, want := range map[string]string{"/petitions/?q=bus": "/petitions?q=bus", "/petitions/3/": "/petitions/3"} {
		assert.Equal(t, want, f.request(http.MethodGet, target).Header().Get("Location"))
	}
	assert.Equal(t, f.get("/petitions"), f.get("/petitions?q=+++"))
}
