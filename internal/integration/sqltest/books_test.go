//go:build unix

package sqltest

import (
	"bytes"
	"database/sql"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/internal/need"
)

// buildTool compiles the tool, and returns a function that runs it as a process of its own.
func buildTool(t *testing.T) func(args ...string) []byte {
	path := filepath.Join(t.TempDir(), "shortlist")
	output, err := exec.CommandContext(t.Context(), "go", "build", "-C", "../../..", "-o", path, "./cmd/shortlist").CombinedOutput()
	require.NoError(t, err, "%s", output)
	return func(args ...string) []byte {
		output, err := exec.CommandContext(t.Context(), path, args...).CombinedOutput()
		require.NoError(t, err, "%q: %s", args, output)
		return output
	}
}

// readCSV returns a file's rows, with trimmed cells, by column name.
func readCSV(t *testing.T, path string) (rows []map[string]string) {
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	records, err := csv.NewReader(bytes.NewReader(content)).ReadAll()
	require.NoError(t, err)
	for _, record := range records[1:] {
		row := map[string]string{}
		for i, cell := range record {
			row[records[0][i]] = strings.TrimSpace(cell)
		}
		rows = append(rows, row)
	}
	return rows
}

func loadBooks(t *testing.T, books []map[string]string) *sql.DB {
	db := startSQLite(t)
	db.SetMaxOpenConns(1)
	execute(t, db, `BEGIN;
		CREATE TABLE books (id INTEGER PRIMARY KEY, language_code TEXT, average_rating REAL, original_publication_year REAL);
		CREATE TABLE authors (name TEXT, book INT)`)
	for _, b := range books {
		execute(t, db, "INSERT INTO books VALUES (?, nullif(?, ''), ?, nullif(?, ''))", b["book_id"], b["language_code"], b["average_rating"], b["original_publication_year"])
		for name := range strings.SplitSeq(b["authors"], ",") {
			execute(t, db, "INSERT INTO authors VALUES (?, ?)", strings.TrimSpace(name), b["book_id"])
		}
	}
	execute(t, db, "CREATE INDEX by_name ON authors (name); COMMIT")
	return db
}

// bookFilter returns a random filter as filter text and as SQL.
func bookFilter(random *rand.Rand, books []map[string]string, depth int) (text, condition string) {
	cell := func(name string) string { return books[random.IntN(len(books))][name] }
	literal := func(s string) string { return "'" + strings.ReplaceAll(s, "'", "''") + "'" }
	form := random.IntN(4)
	if depth > 0 {
		form = random.IntN(12)
	}
	switch form {
	case 0:
		a, b := cell("language_code"), cell("language_code")
		return fmt.Sprintf("language_code:%q,%q", a, b), fmt.Sprintf("(language_code IN (%s, %s)) IS TRUE", literal(a), literal(b))
	case 1:
		names := strings.Split(cell("authors"), ",")
		name := strings.TrimSpace(names[random.IntN(len(names))])
		return "authors:" + strconv.Quote(name), "id IN (SELECT book FROM authors WHERE name = " + literal(name) + ")"
	case 2, 3:
		field, operator := []string{"average_rating", "original_publication_year"}[form-2], []string{">", ">=", "<", "<=", ":"}[random.IntN(5)]
		if bound := cell(field); bound != "" {
			return field + operator + bound, fmt.Sprintf("(%s %s %s) IS TRUE", field, strings.Replace(operator, ":", "=", 1), bound)
		}
		return field + ":*", field + " IS NOT NULL"
	case 4:
		return "language_code:*", "language_code IS NOT NULL"
	}
	a, sqlA := bookFilter(random, books, depth-1)
	b, sqlB := bookFilter(random, books, depth-1)
	switch form {
	case 5, 6:
		return "NOT " + a, "NOT (" + sqlA + ")"
	case 7, 8:
		return "(" + a + " OR " + b + ")", "(" + sqlA + " OR " + sqlB + ")"
	}
	return "(" + a + " " + b + ")", "(" + sqlA + " AND " + sqlB + ")"
}

func TestTheToolAgreesWithSQLiteOnRealBooks(t *testing.T) {
	file, index := need.Data(t, "goodbooks-books.csv"), filepath.Join(t.TempDir(), "b.db")
	tool, books := buildTool(t), readCSV(t, file)
	db := loadBooks(t, books)
	tool("build", file, "--db", index, "--id", "book_id", "--tag", "language_code", "--tags", "authors=,",
		"--number", "average_rating", "--number", "original_publication_year")

	orders := [][2]string{
		{"", "id"},
		{"average_rating", "average_rating, id"},
		{"-average_rating", "average_rating DESC, id DESC"},
		{"original_publication_year", "original_publication_year NULLS LAST, id"},
		{"-original_publication_year", "original_publication_year DESC NULLS LAST, id DESC"},
	}
	random, withMatches := rand.New(rand.NewPCG(1, 2)), 0
	for range 400 {
		text, condition := bookFilter(random, books, 3)
		total := column[int](t, db, "SELECT count(*) FROM books WHERE "+condition)[0]
		order, limit := orders[random.IntN(len(orders))], 1+random.IntN(50)
		offset := []int{0, random.IntN(total + 1), max(0, total-10)}[random.IntN(3)]

		var got struct {
			IDs   []string
			Total int
		}
		output := tool("query", "--db", index, text, "--order="+order[0], "--offset", strconv.Itoa(offset), "--limit", strconv.Itoa(limit), "--json")
		require.NoError(t, json.Unmarshal(output, &got))
		require.Equal(t, total, got.Total, text)
		require.Equal(t, column[string](t, db, "SELECT id FROM books WHERE "+condition+" ORDER BY "+order[1]+" LIMIT ? OFFSET ?", limit, offset), got.IDs, text)
		withMatches += min(len(got.IDs), 1)
	}
	require.Greater(t, withMatches, 200)
}
