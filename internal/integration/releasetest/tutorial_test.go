//go:build unix

package releasetest

import (
	"bufio"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/internal/integration/servers"
)

// A reader follows the tutorial in an empty folder, beside a PostgreSQL that has its default settings.
type reader struct {
	*testing.T
	dir      string
	env      []string
	postgres *servers.Server

	site *exec.Cmd
	url  string
}

// TestTheTutorial saves each file, runs each command, and checks each table of addresses against the running site.
func TestTheTutorial(t *testing.T) {
	t.Parallel()
	needProgram(t, "psql")
	r := &reader{T: t, dir: t.TempDir(), postgres: servers.Postgres(t)}
	r.env = append(os.Environ(), "PGHOST="+r.postgres.Dir, "PGPORT=5432", "PGUSER=test")
	tutorial := readPage(t, tutorialPath)
	tables := regexp.MustCompile("(?m)(^\\| `/.*\n)+").FindAllString(tutorial.prose, -1)
	require.Len(t, tables, 2)

	for _, b := range tutorial.blocks {
		switch {
		case b.language != "sh":
			r.save(b.text)
		case strings.Contains(b.text, "wal_level"):
			r.run(b.text)
			r.postgres.Stop()
			r.postgres.Start()
		case b.text == "./board\n":
			r.start()
			r.expect(tables[0])
			assert.Contains(t, r.get("/search?q=tomato&facet.topic=garden", http.StatusOK), "kitchen (1)")
			assert.Contains(t, r.get("/search?limit=1", http.StatusOK), ">More</a>")
			r.get("/feed?after=damaged", http.StatusBadRequest)
		case strings.Contains(b.text, "DELETE"):
			r.run(b.text)
			r.expect(tables[1])
			r.stop()
			r.run(`psql board -c 'DELETE FROM follows WHERE author = 2'`)
			r.start()
			r.expect("| `/feed` | Bread with no kneading |")
			r.stop()
		default:
			r.run(b.text)
		}
	}
	assert.Equal(t, "0\n", r.run(`psql postgres -Atc 'SELECT count(*) FROM pg_replication_slots'`))
}

// save writes a block to the file that its first line names.
func (r *reader) save(text string) {
	name := matches(`^(?://|--) (\w+\.\w+)\n`, text)
	require.Len(r, name, 1, "this block names no file:\n%s", text)
	require.NoError(r, os.WriteFile(filepath.Join(r.dir, name[0]), []byte(text), 0o600))
}

func (r *reader) run(script string) string {
	clone, err := filepath.Abs(checkoutRoot)
	require.NoError(r, err)
	cmd := exec.CommandContext(r.Context(), "sh", "-euc", strings.ReplaceAll(script, "~/shortlist", "'"+clone+"'"))
	cmd.Dir, cmd.Env = r.dir, r.env
	output, err := cmd.CombinedOutput()
	require.NoError(r, err, "%s\n%s", script, output)
	require.NotContains(r, string(output), "ERROR", script)
	return string(output)
}

func (r *reader) start() {
	r.site = exec.CommandContext(r.Context(), "./board", "-addr", "127.0.0.1:0")
	r.site.Dir, r.site.Env, r.site.Stderr = r.dir, r.env, r.Output()
	stdout, err := r.site.StdoutPipe()
	require.NoError(r, err)
	require.NoError(r, r.site.Start())
	greeting, err := bufio.NewReader(stdout).ReadString('\n')
	require.NoError(r, err, "it ended without serving")
	r.url = loopbackURL.FindString(greeting)
}

func (r *reader) stop() {
	require.NoError(r, r.site.Process.Signal(os.Interrupt))
	require.NoError(r, r.site.Wait())
}

func (r *reader) get(address string, status int) string {
	answer, err := http.Get(r.url + address)
	require.NoError(r, err)
	body, err := io.ReadAll(answer.Body)
	require.NoError(r, err)
	require.NoError(r, answer.Body.Close())
	require.Equal(r, status, answer.StatusCode, "%s", body)
	return string(body)
}

// expect waits until each address in a table lists the titles beside it.
func (r *reader) expect(table string) {
	for line := range strings.Lines(table) {
		cells := strings.Split(line, "|")
		address, want := strings.Trim(cells[1], " `"), strings.TrimSpace(cells[2])
		titles := func() string { return strings.Join(matches(`<li>(.*?)</li>`, r.get(address, http.StatusOK)), "; ") }
		for deadline := time.Now().Add(30 * time.Second); titles() != want && time.Now().Before(deadline); {
			time.Sleep(10 * time.Millisecond)
		}
		require.Equal(r, want, titles(), address)
	}
}
