//go:build unix

package sqltest

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/internal/need"
)

func TestTablesOfARealSurveyAgreeWithSQLite(t *testing.T) {
	file, index := need.Data(t, "thanksgiving-survey.csv"), filepath.Join(t.TempDir(), "t.db")
	content, err := os.ReadFile(file)
	require.NoError(t, err)
	records, err := csv.NewReader(strings.NewReader(string(content))).ReadAll()
	require.NoError(t, err)

	// Three headers stand twice: over a box to tick, and over the write-in beside it.
	names, tool := records[0], buildTool(t)
	args := []string{"build", file, "--db", index, "--id", "RespondentID", "--measures"}
	for _, r := range []struct {
		first, last int
		name        string
	}{{12, 25, "sides"}, {26, 26, "other sides"}, {27, 38, "pies"}, {39, 39, "other pies"}, {40, 50, "desserts"}, {51, 51, "other desserts"}} {
		args = append(args, "--rename", fmt.Sprintf("#%d-%d=%s", r.first, r.last, r.name))
		for n := r.first; n <= r.last; n++ {
			names[n-1] = r.name
		}
	}
	tool(args...)

	db := startSQLite(t)
	db.SetMaxOpenConns(1)
	execute(t, db, "BEGIN; CREATE TABLE answers (id INT, measure TEXT, value TEXT); CREATE INDEX by_measure ON answers (measure, id)")
	for _, record := range records[1:] {
		for i := 1; i < len(record); i++ {
			if answer := strings.TrimSpace(record[i]); answer != "" {
				execute(t, db, "INSERT INTO answers VALUES (?, ?, ?)", record[0], names[i], answer)
			}
		}
	}
	execute(t, db, "COMMIT")

	random := rand.New(rand.NewPCG(1, 2))
	agree := func() {
		measures := column[string](t, db, "SELECT DISTINCT measure FROM answers ORDER BY 1")
		for round := range 3 * len(measures) {
			name, by, scope := measures[round/3], measures[random.IntN(len(measures))], []string{"sides", "US Region", "Age"}[random.IntN(3)]
			chosen := column[string](t, db, "SELECT value FROM answers WHERE measure = ? ORDER BY id, value LIMIT 1 OFFSET ?", scope, random.IntN(900))[0]
			args := []string{"tab", "--db", index, "--json", name}
			from, second, given := " FROM answers a WHERE a.measure = ?", "''", []any{name}
			if round%3 > 0 {
				args, given = append(args, "--by", by), append(given, by)
				from, second = " FROM answers a JOIN answers b USING (id) WHERE a.measure = ? AND b.measure = ?", "b.value"
			}
			if round%3 == 2 {
				args, given = append(args, "--where", fmt.Sprintf("%q:%q", scope, chosen)), append(given, scope, chosen)
				from += " AND id IN (SELECT id FROM answers WHERE measure = ? AND value = ?)"
			}
			var got struct {
				Base   int
				Counts []struct {
					Value, By string
					Count     int
				}
			}
			require.NoError(t, json.Unmarshal(tool(args...), &got))
			var cells []string
			for _, c := range got.Counts {
				cells = append(cells, fmt.Sprintf("%s|%s|%d", c.Value, c.By, c.Count))
			}
			require.Equal(t, column[int](t, db, "SELECT count(DISTINCT id)"+from, given...)[0], got.Base, args)
			want := column[string](t, db, "SELECT a.value || '|' || "+second+" || '|' || count(DISTINCT id)"+from+" GROUP BY a.value, "+second, given...)
			require.ElementsMatch(t, want, cells, args)
		}
	}
	agree()
	require.Contains(t, string(tool("query", "--db", index, `"other sides":cornbread OR sides:Cornbread`)), "4335947496", "ids are above 32 bits")

	// SQLite is given the links' meaning by rewriting and copying its rows.
	spellings := column[string](t, db, "SELECT DISTINCT value FROM answers WHERE measure LIKE '%sides' AND lower(replace(value, ' ', '')) = 'cornbread'")
	stuffing := names[7]
	stuffings := column[string](t, db, "SELECT DISTINCT value FROM answers WHERE measure = ? AND lower(replace(value, ' ', '')) = 'cornbread'", stuffing)
	require.Subset(t, stuffings, []string{"cornbread", "corn bread"})
	tool(append([]string{"link", "--db", index, stuffing, "Cornbread"}, stuffings...)...)
	tool(append([]string{"link", "--db", index, "other sides", "Cornbread"}, spellings...)...)
	tool("link", "--db", index, "--one-way", "--measures", "sides", "other sides")
	tool("link", "--db", index, "--one-way", "US Region", "East", "New England", "Atlantic")
	tool("link", "--db", index, "--one-way", "US Region", "Atlantic", "Middle Atlantic", "South Atlantic")
	execute(t, db, "UPDATE answers SET value = 'Cornbread' WHERE lower(replace(value, ' ', '')) = 'cornbread' AND measure IN ('other sides', ?)", stuffing)
	execute(t, db, `INSERT INTO answers SELECT id, 'sides', value FROM answers WHERE measure = 'other sides';
		INSERT INTO answers SELECT id, measure, 'Atlantic' FROM answers WHERE measure = 'US Region' AND value LIKE '% Atlantic';
		INSERT INTO answers SELECT id, measure, 'East' FROM answers WHERE measure = 'US Region' AND value IN ('New England', 'Atlantic')`)
	agree()
}
