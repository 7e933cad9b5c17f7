//go:build unix

package sqltest

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/internal/need"
)

// A record is a real book or game.
type record struct {
	id           int64
	title, group string
	tags         []string
}

func TestRealBooksAreSearchedAsPostgresDoes(t *testing.T) {
	var records []record
	for i, row := range readCSV(t, need.Data(t, "goodbooks-books.csv")) {
		authors := strings.Split(row["authors"], ",")
		for j := range authors {
			authors[j] = strings.TrimSpace(authors[j])
		}
		records = append(records, record{int64(i), row["title"] + " by " + row["authors"], row["language_code"], authors})
	}
	checkSearches(t, records)
}

func TestRealGamesAreSearchedAsPostgresDoes(t *testing.T) {
	var records []record
	for i, row := range readCSV(t, need.Data(t, "games.csv")) {
		title := cmp.Or(strings.TrimPrefix(row["Title (exact)"], "="), row["Title"])
		records = append(records, record{int64(i), title, row["Platform"], strings.Fields(row["Tags"])})
	}
	checkSearches(t, records)
}

// loadRecords has PostgreSQL fold the titles with its own Unicode tables, so that none of our code is in the answers.
func loadRecords(t *testing.T, records []record) *sql.DB {
	db := startPostgres(t)
	execute(t, db, `CREATE FUNCTION fold(text) RETURNS text IMMUTABLE RETURN normalize(translate(replace(
			regexp_replace(lower(normalize($1, NFKD) COLLATE "und-x-icu"), '[\u0300-\u036f\u064b-\u065f\ufe00-\ufe0f\u00ad\u200b-\u200f\u202a-\u202e\u2060\ufeff]', '', 'g'),
			'ß', 'ss'), 'ς‘’‚‹›ʻʼ′“”„‟«»', $$σ''''''''""""""$$), NFC);
		CREATE TABLE records (id BIGINT, title TEXT COLLATE "C", grp TEXT COLLATE "C", tags TEXT[] COLLATE "C")`)
	var ids []int64
	var titles, groups, tags []string
	for _, r := range records {
		ids, titles, groups, tags = append(ids, r.id), append(titles, r.title), append(groups, r.group), append(tags, strings.Join(r.tags, "\n"))
	}
	execute(t, db, `INSERT INTO records SELECT id, fold(title), nullif(grp, ''), string_to_array(tags, E'\n')
		FROM unnest($1::bigint[], $2::text[], $3::text[], $4::text[]) AS given (id, title, grp, tags)`, ids, titles, groups, tags)
	return db
}

func checkSearches(t *testing.T, records []record) {
	db, path := loadRecords(t, records), filepath.Join(t.TempDir(), "index.db")
	open := func() (*engine.DB, *engine.Collection[record, int64]) {
		file, err := engine.Open(path)
		require.NoError(t, err)
		index, err := engine.Define(file, "records", func(r record) int64 { return r.id },
			engine.Text("title", func(r record) string { return r.title }),
			engine.Tag("grp", func(r record) string { return r.group }),
			engine.Tags("tags", func(r record) []string { return r.tags }),
		)
		require.NoError(t, err)
		return file, index
	}
	file, index := open()
	require.NoError(t, errors.Join(index.Rebuild(t.Context(), engine.Slice(records[500:])), index.Put(records[:500]...), file.Close()))
	file, index = open()
	defer func() { require.NoError(t, file.Close()) }()

	unusual := slices.DeleteFunc(slices.Clone(records), func(r record) bool { return utf8.RuneCountInString(r.title) == len(r.title) })
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 100 {
		from := [][]record{records, unusual}[i%2]
		r := from[random.IntN(len(from))]
		chars := []rune(r.title)
		start := random.IntN(len(chars))
		needle := strings.ToUpper(string(chars[start:min(len(chars), start+[]int{1, 2, 3, 4, 7, 15}[random.IntN(6)])]))
		r.group = cmp.Or(r.group, "none")

		page, err := index.Find(t.Context(), engine.Query{
			Where: engine.Contains("title", needle), Order: engine.Asc("title"), Limit: math.MaxInt,
			Facets: []engine.Facet{{Field: "grp", Chosen: []string{r.group}}, {Field: "tags", Limit: 15}},
		})
		require.NoError(t, err)
		const matches = "FROM records WHERE strpos(title, (SELECT fold($1)) COLLATE \"C\") > 0"
		require.Equal(t, column[int64](t, db, "SELECT id "+matches+" AND grp = $2 ORDER BY title, id", needle, r.group), page.IDs, needle)
		require.Equal(t, column[string](t, db, "SELECT grp || '=' || count(*) "+matches+" AND grp IS NOT NULL GROUP BY grp ORDER BY count(*) DESC, grp", needle),
			lines(page.Facets["grp"]), needle)
		require.Equal(t, column[string](t, db, "SELECT tag || '=' || count(*) FROM (SELECT DISTINCT id, unnest(tags) AS tag "+matches+
			" AND grp = $2) AS pairs GROUP BY tag ORDER BY count(*) DESC, tag LIMIT 15", needle, r.group), lines(page.Facets["tags"]), needle)
	}
}

func lines(counts []engine.ValueCount) []string {
	written := []string{}
	for _, line := range counts {
		if line.Count > 0 {
			written = append(written, fmt.Sprint(line.Value, "=", line.Count))
		}
	}
	return written
}
