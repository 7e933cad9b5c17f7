//go:build unix

package sqltest

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/internal/need"
)

// A realFiles runs the tool on real files, and reads back what it has indexed.
type realFiles struct {
	*testing.T
	tool  func(args ...string) []byte
	index string
}

func (r realFiles) build(file string, flags ...string) string {
	return string(r.tool(append([]string{"build", file, "--db", r.index}, flags...)...))
}

// column returns each item's values, in order of id.
func (r realFiles) column(field string) [][]string {
	db, err := engine.Open(r.index, engine.ReadOnly())
	require.NoError(r, err)
	defer func() { require.NoError(r, db.Close()) }()
	view, err := db.View("items")
	require.NoError(r, err)
	page, err := view.Find(r.Context(), engine.Query{Limit: 1e6})
	require.NoError(r, err)
	values, err := view.Values(r.Context(), field, page.IDs...)
	require.NoError(r, err)
	return values
}

func (r realFiles) find(filter string) (page engine.Page[string]) {
	require.NoError(r, json.Unmarshal(r.tool("query", "--db", r.index, filter, "--json", "--limit", "100000"), &page))
	return page
}

// set returns values as a field holds them.
func set(values ...string) []string {
	return append([]string{}, slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(values))), func(v string) bool { return v == "" })...)
}

func TestEveryRealFileBuilds(t *testing.T) {
	tool := buildTool(t)
	for name, check := range map[string]func(realFiles, string){
		"csv-spectrum": checkSpectrum, "games.csv": checkGames, "library-subjects.jsonl": checkSubjects,
		"deezer-follows.csv": checkFollows, "goodbooks-books.csv": checkBooks, "thanksgiving-survey.csv": checkSurvey,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			check(realFiles{t, tool, filepath.Join(t.TempDir(), "x.db")}, need.Data(t, name))
		})
	}
}

func checkSpectrum(r realFiles, dir string) {
	files, err := filepath.Glob(filepath.Join(dir, "csvs", "*.csv"))
	require.NoError(r, err)
	require.Len(r, files, 11)
	for _, file := range files {
		expected := filepath.Join(dir, "json", strings.TrimSuffix(filepath.Base(file), ".csv")+".json")
		content, err := os.ReadFile(expected)
		require.NoError(r, err)
		var records []map[string]string
		require.NoError(r, json.Unmarshal(content, &records))
		var tags []string
		for name := range records[0] {
			tags = append(tags, "--tag", name)
		}
		for _, args := range [][]string{append([]string{file}, tags...), {file}, {expected}} {
			r.build(args[0], args[1:]...)
			for name := range records[0] {
				var want [][]string
				for _, record := range records {
					want = append(want, set(record[name]))
				}
				require.Equal(r, want, r.column(name), args)
			}
		}
	}
}

func checkGames(r realFiles, file string) {
	games := readCSV(r.T, file)
	require.Contains(r, r.build(file), "--tags 'Tags= '")
	tags, regions := r.column("Tags"), r.column("Region")
	require.Len(r, tags, len(games))
	for i, game := range games {
		require.ElementsMatch(r, set(strings.Fields(game["Tags"])...), tags[i])
		require.Equal(r, set(game["Region"]), regions[i])
	}

	output := r.build(file, "--time", "Release date", "--tags", "Region=/", "--bad", "skip")
	dates, date, bad, german := r.column("Release date"), regexp.MustCompile(`^(\d{4})(?:-(\d\d?)(?:-(\d\d?))?)?$`), 0, 0
	for i, game := range games {
		want := []string{}
		if parts := date.FindStringSubmatch(game["Release date"]); parts != nil {
			if day, err := time.Parse("2006 1 2", parts[1]+" "+cmp.Or(parts[2], "1")+" "+cmp.Or(parts[3], "1")); err == nil {
				want = []string{day.Format(time.RFC3339)}
			}
		}
		if len(want) == 0 && game["Release date"] != "" {
			bad++
		}
		if slices.Contains(strings.Split(game["Region"], "/"), "Germany") {
			german++
		}
		require.Equal(r, want, dates[i], game["Release date"])
	}
	require.Contains(r, output, "Skipped "+strconv.Itoa(bad)+" cells")
	require.Equal(r, german, r.find("Region:Germany").Total)
}

func checkSubjects(r realFiles, file string) {
	type subject struct {
		URI, Created string
		Notation     []string
		PrefLabel    struct{ De string }
		Broader      []struct{ URI string }
	}
	content, err := os.ReadFile(file)
	require.NoError(r, err)
	var subjects []subject
	for line := range strings.Lines(string(content)) {
		subjects = append(subjects, subject{})
		require.NoError(r, json.Unmarshal([]byte(line), &subjects[len(subjects)-1]))
	}
	slices.SortFunc(subjects, func(a, b subject) int { return strings.Compare(a.URI, b.URI) })

	r.build(file, "--id", "uri")
	notations, broader, created := r.column("notation"), r.column("broader.uri"), r.column("created")
	var chemistry []string
	for i, s := range subjects {
		var parents []string
		for _, parent := range s.Broader {
			parents = append(parents, parent.URI)
		}
		require.ElementsMatch(r, s.Notation, notations[i])
		require.Equal(r, set(parents...), broader[i])
		require.Equal(r, s.Created, strings.TrimSuffix(strings.Join(created[i], ""), "T00:00:00Z"))
		if strings.Contains(strings.ToLower(s.PrefLabel.De), "chemie") {
			chemistry = append(chemistry, s.URI)
		}
	}
	require.NotEmpty(r, chemistry)
	require.Equal(r, chemistry, r.find("prefLabel.de~CHEMIE").IDs)
}

func checkFollows(r realFiles, file string) {
	edges := readCSV(r.T, file)
	r.build(file)
	checkNumbers(r, edges, "node_1", "node_2")

	// Each row stands for a post by its second user.
	r.build(file, "--tag", "node_2")
	require.Contains(r, string(r.tool("import", file, "--db", r.index, "--feed", "friends", "--authors", "node_2", "--mutual",
		"--rename", "#1=reader", "--rename", "#2=author")), "185,504 follows")
	for _, reader := range []string{"0", "867", "28280"} {
		friends, posts := map[string]bool{}, []string{}
		for _, edge := range edges {
			friends[edge["node_1"]] = friends[edge["node_1"]] || edge["node_2"] == reader
			friends[edge["node_2"]] = friends[edge["node_2"]] || edge["node_1"] == reader
		}
		for i, edge := range edges {
			if friends[edge["node_2"]] {
				posts = append(posts, strconv.Itoa(i+1))
			}
		}
		require.Equal(r, posts, r.find("@feed:friends,"+reader).IDs)
	}
	require.Equal(r, 2*len(edges), strings.Count(string(r.tool("export", "--db", r.index)), "\n"))
}

func checkNumbers(r realFiles, rows []map[string]string, fields ...string) {
	number := func(text string) float64 {
		n, err := strconv.ParseFloat(cmp.Or(text, "-Inf"), 64)
		require.NoError(r, err)
		return n
	}
	for _, field := range fields {
		var want, got []float64
		for _, row := range rows {
			want = append(want, number(row[field]))
		}
		for _, values := range r.column(field) {
			got = append(got, number(strings.Join(values, " ")))
		}
		require.Equal(r, want, got, field)
	}
}

func checkBooks(r realFiles, file string) {
	r.build(file)
	checkNumbers(r, readCSV(r.T, file), "book_id", "isbn13", "original_publication_year", "average_rating", "ratings_count")
	require.Equal(r, []string{"1"}, r.find("isbn:439023483 title~hunger language_code:eng").IDs)
}

func checkSurvey(r realFiles, file string) {
	r.build(file)
	rows := readCSV(r.T, file)
	checkNumbers(r, rows, "RespondentID")
	incomes, gravy := r.column("How much total combined money did all members of your HOUSEHOLD earn last year?"), r.column("Do you typically have gravy?")
	for i, row := range rows {
		require.Equal(r, set(row["How much total combined money did all members of your HOUSEHOLD earn last year?"]), incomes[i])
		require.Equal(r, set(map[string]string{"Yes": "true", "No": "false"}[row["Do you typically have gravy?"]]), gravy[i])
	}
}
