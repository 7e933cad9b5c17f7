package releasetest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
)

func TestFiltersParse(t *testing.T) {
	prose := readPage(t, "docs/filters.md").prose
	filters := matches("`(\\w+:\"[^`]*)`", prose)
	for _, cell := range matches(`(?m)^\| (.*?) \|`, prose) {
		for _, span := range spans(cell) {
			if strings.Trim(span, "<=>") != "" { // not an operator alone
				filters = append(filters, span)
			}
		}
	}
	for _, p := range manual(t) {
		for _, b := range p.blocksIn("filter") {
			filters = append(filters, strings.Split(strings.TrimSpace(b.text), "\n")...)
		}
	}
	require.NotEmpty(t, filters)
	for _, text := range filters {
		_, err := engine.Parse(text)
		assert.NoError(t, err, text)
	}
}

// Parse alone takes any value: only a query reads it as its field's type.
func TestTimesInFiltersAreRead(t *testing.T) {
	moments, err := engine.Define(engine.OpenMemory(), "moments", time.Time.Unix, engine.Time("at", time.Time.UTC))
	require.NoError(t, err)
	texts := matches("`(\\d{4}[^`]*)`", readPage(t, "docs/filters.md").prose)
	require.NotEmpty(t, texts)
	for _, text := range texts {
		where, err := engine.Parse("at>=" + text)
		require.NoError(t, err)
		_, err = moments.Count(t.Context(), where)
		assert.NoError(t, err)
	}
}

func TestJSONLinesAreWhatExportPrints(t *testing.T) {
	t.Parallel()
	var blocks []block
	for _, p := range manual(t) {
		blocks = append(blocks, p.blocksIn("jsonl")...)
	}
	require.NotEmpty(t, blocks)
	for _, b := range blocks {
		dir := newTerminal(t).dir
		require.NoError(t, os.WriteFile(filepath.Join(dir, "lines.jsonl"), []byte(b.text), 0o600))
		succeed(t, dir, tool(t), "import", "lines.jsonl", "--db", "posts.db")
		assert.Equal(t, b.text, succeed(t, dir, tool(t), "export", "--db", "posts.db"))
	}
}
