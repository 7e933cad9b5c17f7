package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func succeed(t *testing.T, args ...string) string {
	t.Helper()
	var stdout, stderr strings.Builder
	require.Zero(t, run(t.Context(), args, &stdout, &stderr), stderr.String())
	return stdout.String()
}

func fail(t *testing.T, args ...string) string {
	t.Helper()
	var stdout, stderr strings.Builder
	require.Equal(t, 1, run(t.Context(), args, &stdout, &stderr))
	assert.Empty(t, stdout.String())
	return stderr.String()
}

const shop = `sku,name,colors,price,sold out,added
9007199254740993,Lamp,red; blue,19.5,no,2026-01-05
2,lamp,,7,yes,2025-12
10,Desk,blue,,,
`

// buildShop returns the arguments that index the content into shop.db, in a new working folder.
func buildShop(t *testing.T, content string) []string {
	require.NoError(t, os.WriteFile("shop.csv", []byte(content), 0o600))
	return []string{
		"build", "shop.csv", "--db", "shop.db", "--id", "sku", "--tag", "name", "--fold", "NAME", "--tags", "colors=;",
		"--number", "price", "--flag", "sold out", "--time", "added",
	}
}

func TestBuildThenQuery(t *testing.T) {
	for name, content := range map[string]string{
		"clean":             shop,
		"as Excel saves it": "\ufeff" + strings.ReplaceAll(shop, "\n", "\r\n") + ",,,,,\r\n",
		"as typed":          strings.Replace(strings.ReplaceAll(shop, ",", " , "), "sku", "\nSKU", 1),
	} {
		t.Chdir(t.TempDir())
		assert.Contains(t, succeed(t, buildShop(t, content)...), "Indexed 3 items", name)
		for want, args := range map[string][]string{
			"2\n10\n9007199254740993\n(3 of 3)\n":               {},
			"9007199254740993\n2\n10\n(3 of 3)\n":               {"--order=-price"},
			"9007199254740993\n(1 of 2)\n":                      {"name:LAMP", "--order", "added", "--offset", "1"},
			"10\n9007199254740993\n(2 of 2)\n":                  {"colors:blue", `NOT "sold out"`},
			"10\n9007199254740993\n2\n(3 of 3)\n":               {"--order=name,-price"},
			"2\n(1 of 1)\n\nsold out\n  false  1\n  true   1\n": {"--facet", "sold out=true"},
			"(0 of 0)\n": {"added<2025-12"},
		} {
			assert.Equal(t, want, succeed(t, append([]string{"query", "--db", "shop.db"}, args...)...), name)
		}
	}
	assert.JSONEq(t, `{"ids": [], "total": 0, "next": "", "facets": {}}`, succeed(t, "query", "--db", "shop.db", "colors:green", "--json"))
	assert.JSONEq(t, `{"ids": ["9007199254740993"], "total": 1, "next": "", "facets": {"name": [{"value": "lamp", "count": 1}]}}`,
		succeed(t, "query", "--db", "shop.db", "price>7", "--facet", "name", "--json"))
	_, next, _ := strings.Cut(succeed(t, "query", "--db", "shop.db", "--limit", "2"), "next: ")
	assert.Equal(t, "9007199254740993\n(1 of 3)\n", succeed(t, "query", "--db", "shop.db", strings.TrimSpace(next)))
	assert.Contains(t, fail(t, "query", "--db", "shop.db", "--order=price", strings.TrimSpace(next)), "invalid cursor")
	assert.Contains(t, succeed(t, "query", "--db", "shop.db", "colors:blue", "--explain"), "sets:  colors:blue (2)")
	assert.Equal(t, "shop.db: ok\n  items: 3 items\n", succeed(t, "check", "--db", "shop.db"))
	assert.Regexp(t, `colors +tags +2 +2 `, succeed(t, "info", "--db", "shop.db"))
	assert.Contains(t, succeed(t, "info", "--db", "shop.db", "--json"), `"name":"sold out","kind":"flag","built":true,"items":2`)
}

func TestIDsAreKeptExactlyAndPrintedSafely(t *testing.T) {
	t.Chdir(t.TempDir())
	succeed(t, buildShop(t, shop)...)
	succeed(t, buildShop(t, shop+"007,x,,,,\n\x1b[2J,x,,,,\n")...)
	assert.Equal(t, "\"\\x1b[2J\"\n007\n(2 of 2)\n", succeed(t, "query", "--db", "shop.db", "name:x"))

	succeed(t, "build", "shop.csv", "--db", "shop.db", "--text", "Name", "--collection", "by row")
	assert.Contains(t, fail(t, "query", "--db", "shop.db"), "choose one with --collection")
	assert.Equal(t, "3\n(1 of 1)\n", succeed(t, "query", "--db", "shop.db", "name~ES", "--collection", "by row"))
}

func TestABadFileChangesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	succeed(t, buildShop(t, shop)...)
	before, err := os.ReadFile("shop.db")
	require.NoError(t, err)
	for cause, content := range map[string]string{
		`line 5, column "price": "NaN" is not a number`:                         shop + "3,,,NaN,,\n",
		`line 5, column "price": "1,234" is not a number`:                       shop + "3,,,\"1,234\",,\n",
		`"9007199254740993" would be rounded`:                                   shop + "3,,,9007199254740993,,\n",
		`line 5, column "added": "03/04/2020" is not a time`:                    shop + "3,,,,,03/04/2020\n",
		`"maybe" is not true, false`:                                            shop + "3,,,,maybe,\n",
		`line 5, column "sku": "2" is also the id on line 3`:                    shop + "2,,,,,\n" + "4,a,,,,\n",
		`line 5: rebuild "items": item "3", field "added": the time is outside`: shop + "3,,,,,0000-01-01\n",
		`every row needs an id`:                                                 shop + ",a,,,,\n",
		`line 5 has 2 cells, and the header has 6`:                              shop + "3,a\n",
		`line 5, column 2: "caf\xe9" is not UTF-8`:                              shop + "3,caf\xe9,,,,\n",
		`use --delimiter`:                                                       strings.ReplaceAll(shop, ",", "\t"),
		`no column is named "price"`:                                            strings.Replace(shop, "price", "cost", 1),
		`it has no header row`:                                                  "",
	} {
		assert.Contains(t, fail(t, buildShop(t, content)...), cause)
	}
	assert.Contains(t, fail(t, append(buildShop(t, shop), "--tag", "price")...), `two fields are named "price"`)
	after, err := os.ReadFile("shop.db")
	require.NoError(t, err)
	assert.Equal(t, before, after)

	assert.Contains(t, fail(t, "query", "--db", "shop.db", "(price>1"), "column 9")
	assert.Contains(t, fail(t, "query", "--db", "none.db"), "none.db")
	assert.NoFileExists(t, "none.db")
	require.NoError(t, os.WriteFile("shop.db", before[:9000], 0o600))
	assert.Contains(t, fail(t, "check", "--db", "shop.db"), "the file is damaged")
}

func TestDemo(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	output := succeed(t, "demo", "--items", "40000")
	assert.Regexp(t, `page 3\n +11\. +Interdire les sacs en plastique`, output)
	assert.Equal(t, len(demoQueries()), strings.Count(output, "plan: "))
	left, err := filepath.Glob(filepath.Join(dir, "*"))
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestDemoFeed(t *testing.T) {
	output := succeed(t, "demo", "feed", "--items", "20000")
	assert.Regexp(t, `flooded by one friend .*\n.*post 20,000 +by user 10\n`, output)
	_, after, _ := strings.Cut(output, "After unfollowing")
	assert.NotContains(t, after, "by user 10\n")
	assert.Contains(t, after, "as read: 0 ")
}
