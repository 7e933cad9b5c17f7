package releasetest

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A terminal is the folder in which a page's commands run, with the files that the manual takes for granted.
type terminal struct {
	page    *testing.T // servers last as long as it does
	dir     string
	console string // the URL of the last "shortlist serve"
}

func newTerminal(t *testing.T) *terminal {
	term := &terminal{page: t, dir: t.TempDir()}
	table := func(name, header string, row func(i int) string) {
		for i := 1; i <= 30; i++ {
			header += fmt.Sprintf("\n%d,%s", i, row(i))
		}
		require.NoError(t, os.WriteFile(filepath.Join(term.dir, name), []byte(header+"\n"), 0o600))
	}
	book := func(i int) string {
		return fmt.Sprintf(`Volume %d,"Author %d, Author %d",%s,4.%d,%d`, i, i%3, 3+i%2, []string{"eng", "fre"}[i%2], i%10, 7*i)
	}
	for _, name := range []string{"books.csv", "export.csv"} {
		table(name, "book_id,title,authors,language_code,average_rating,ratings_count", book)
	}
	table("survey.csv", "RespondentID,brand,region,age,ease_of_use,weight", func(i int) string {
		return fmt.Sprintf("%s,%s,%d,%d,1.%d", []string{"Yamaha", "Honda"}[i%2], []string{"Northeast", "Noreste", "South"}[i%3], 20+i, 1+i%10, i%4)
	})
	table("posts.csv", "id,author,region", func(i int) string { return fmt.Sprintf("%d,Northeast", i%10) })
	table("friendships.csv", "reader,author", func(i int) string { return fmt.Sprint(i + 1) })
	succeed(t, term.dir, tool(t), "build", "books.csv", "--db", "books.db")
	succeed(t, term.dir, tool(t), "build", "posts.csv", "--db", "posts.db", "--id", "id", "--tag", "author", "--tag", "region")
	return term
}

var quotedOrComment = regexp.MustCompile(`'[^']*'|"[^"]*"| #.*`)

// words has a real shell split a line, so that bad quoting shows.
func (term *terminal) words(t *testing.T, line string) []string {
	needProgram(t, "sh")
	require.NotRegexp(t, "[|&;<>`]", quotedOrComment.ReplaceAllString(line, ""), "a line must be one plain command")
	output := succeed(t, term.dir, "sh", "-euc", `printf '%s\0' `+line)
	return strings.Split(strings.TrimSuffix(output, "\x00"), "\x00")
}

var loopbackURL = regexp.MustCompile(`http://127\.0\.0\.1:\d+`)

// serve starts a server, and returns the URL that it prints once that answers.
func (term *terminal) serve(t *testing.T, args ...string) string {
	var stderr strings.Builder
	server := exec.CommandContext(term.page.Context(), args[0], args[1:]...)
	server.Dir, server.Stderr = term.dir, &stderr
	server.Cancel = func() error { return server.Process.Signal(os.Interrupt) }
	stdout, err := server.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, server.Start())
	term.page.Cleanup(func() {
		_ = server.Wait() // it reports the end of the context
		assert.True(term.page, server.ProcessState.Success(), "%q\n%s", args, &stderr)
	})

	greeting, err := bufio.NewReader(stdout).ReadString('\n')
	require.NoError(t, err, "it ended without serving")
	url := loopbackURL.FindString(greeting)
	require.NotEmpty(t, url, greeting)
	answer, err := http.Get(url)
	require.NoError(t, err)
	body, err := io.ReadAll(answer.Body)
	require.NoError(t, err)
	require.NoError(t, answer.Body.Close())
	require.Equal(t, http.StatusOK, answer.StatusCode, "%s", body)
	return url
}
