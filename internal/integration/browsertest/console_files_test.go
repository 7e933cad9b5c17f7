package browsertest

import (
	"encoding/csv"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/internal/need"
)

// A realFile is a tab on "shortlist serve", and the rows of the file that it serves.
type realFile struct {
	*tab
	header []string
	rows   [][]string
}

func serveFile(t *testing.T, name string, flags ...string) realFile {
	path, db := need.Data(t, name), filepath.Join(t.TempDir(), "real.db")
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	rows, err := csv.NewReader(strings.NewReader(string(content))).ReadAll()
	require.NoError(t, err)
	out, err := exec.CommandContext(t.Context(), build(t, "shortlist"), append([]string{"build", path, "--db", db}, flags...)...).CombinedOutput()
	require.NoError(t, err, "%s", out)
	f := realFile{open(t, start(t, "shortlist", "serve", "--db", db, "--addr", "127.0.0.1:0")), rows[0], rows[1:]}
	f.waitTexts("#total", grouped(len(f.rows)))
	return f
}

// count returns how many rows have a cell that passes, as the page writes it.
func (f realFile) count(column string, passes func(cell string) bool) string {
	n, place := 0, slices.Index(f.header, column)
	for _, row := range f.rows {
		if passes(row[place]) {
			n++
		}
	}
	require.Positive(f.t, n)
	return grouped(n)
}

func TestConsoleOnBooks(t *testing.T) {
	f := serveFile(t, "goodbooks-books.csv", "--id", "book_id", "--text", "title", "--tags", "authors=,", "--tag", "language_code",
		"--number", "original_publication_year", "--number", "average_rating", "--number", "ratings_count", "--number", "isbn13")
	f.clickText(panel("average_rating")+" .line", "4.2 to under 4.4")
	f.waitTexts("#total", f.count("average_rating", func(cell string) bool { return cell >= "4.2" && cell < "4.4" }))
	f.pick("#order", "ratings_count")
	f.waitTexts("#items tr:first-child td.leading", "4,780,653")
	f.screenshot("console-books")
}

func TestConsoleOnGames(t *testing.T) {
	f := serveFile(t, "games.csv", "--text", "Title", "--tag", "Platform", "--tags", "Tags= ")
	const tag = "#genre:shmup>v"
	f.waitTexts(panel("Tags")+" summary .note", "6,935")
	f.fill(panel("Tags")+" [type=search]", "SHMUP>v")
	f.waitFor(script(textsOf+`.every((value, i) => i ? value.includes("shmup>v") : value === %s)`, panel("Tags")+" .value", tag))
	f.press(kb.Tab + " ")
	f.waitTexts("#total", f.count("Tags", func(cell string) bool { return slices.Contains(strings.Fields(cell), tag) }))
	f.clickText("nav a", "Charts")
	f.settle()
	f.pick("#field", "Tags")
	f.pick("#by", "Platform")
	f.waitText("#result .note", "rarer rows")
	f.assertNoSidewaysScroll()
	f.screenshot("console-games")
}

func TestConsoleOnASurvey(t *testing.T) {
	f := serveFile(t, "thanksgiving-survey.csv", "--id", "RespondentID", "--measures",
		"--rename", "#26=Other side dish", "--rename", "#39=Other pie", "--rename", "#51=Other dessert")
	const income, band = "How much total combined money did all members of your HOUSEHOLD earn last year?", "$25,000 to $49,999"
	const friendsgiving = `Have you ever attended a "Friendsgiving?"`
	f.fill("#facet-finder", "household")
	f.click(panel(income) + " summary")
	f.clickText(".line", band)
	f.waitTexts("#total", f.count(income, func(cell string) bool { return cell == band }))

	f.rows = slices.DeleteFunc(f.rows, func(row []string) bool { return row[slices.Index(f.header, income)] != band })
	f.fill("#facet-finder", "pie")
	f.clickText("nav a", "Charts")
	f.settle()
	f.pick("#field", friendsgiving)
	f.waitTexts("#distribution .figure",
		f.count(friendsgiving, func(cell string) bool { return cell == "No" }), f.count(friendsgiving, func(cell string) bool { return cell == "Yes" }))
	f.screenshot("console-survey")
	f.resize(360, 740)
	f.assertNoSidewaysScroll()
}
