package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/pflag"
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

func TestEveryCommandHasAnExample(t *testing.T) {
	for _, command := range strings.Fields("demo build query tab link unlink links info check backup export import serve") {
		assert.Contains(t, succeed(t, command, "--help"), "Examples:\n  shortlist "+command)
	}
}

func TestACursorGoesOnAndADamagedFileIsRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("a.csv", []byte("n\n5\n6\n7\n"), 0o600))
	succeed(t, "build", "a.csv", "--db", "a.db")
	_, next, _ := strings.Cut(succeed(t, "query", "--db", "a.db", "--limit", "2"), "next: ")
	assert.Equal(t, "  @id  n\n  3    7\n(1 of 3)\n", succeed(t, "query", "--db", "a.db", strings.TrimSpace(next)))
	assert.Contains(t, fail(t, "query", "--db", "a.db", "--order=n", strings.TrimSpace(next)), "invalid cursor")

	require.NoError(t, os.Truncate("a.db", 9000))
	assert.Contains(t, fail(t, "check", "--db", "a.db"), "the file is damaged")
}

func TestAPlusInTheOrderFlagIsPartOfTheName(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("a.csv", []byte("n,+n\n5,9\n6,8\n"), 0o600))
	succeed(t, "build", "a.csv", "--db", "a.db")
	assert.Contains(t, succeed(t, "query", "--db", "a.db", "--order=+n", "--json"), `"ids":["2","1"]`)
	assert.Contains(t, succeed(t, "query", "--db", "a.db", "--order=-+n", "--json"), `"ids":["1","2"]`)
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

// Scripts rely on every line of testdata/flags.golden. Add to it, and never take from it.
func TestNoCommandOrFlagIsLost(t *testing.T) {
	var flags strings.Builder
	for _, command := range rootCommand().Commands() {
		flags.WriteString(command.Name() + "\n")
		command.Flags().SortFlags = true
		command.Flags().VisitAll(func(f *pflag.Flag) {
			fmt.Fprintf(&flags, "%s --%s %s %q\n", command.Name(), f.Name, f.Value.Type(), f.DefValue)
		})
	}
	recorded, err := os.ReadFile(filepath.Join("testdata", "flags.golden"))
	require.NoError(t, err)
	assert.Equal(t, string(recorded), flags.String())
}
