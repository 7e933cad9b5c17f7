package main

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/cmd/shortlist/internal/ingest"
	"github.com/shortlist/shortlist/cmd/shortlist/internal/table"
	"github.com/shortlist/shortlist/engine"
)

// FuzzBuild checks that any bytes give an error or an index, and that proposed kinds fit every cell.
func FuzzBuild(f *testing.F) {
	for _, seed := range []string{
		"a,b\n1,\"x\r\ny\"\n", "Title\n\na;b;c\r1,5;3/4/2020;yes\r2;13/4/2020;no\rTotal;;", "sep=|\n|a\n1|5\" x\n",
		`{"a":[1,{"b":null}],"c":"2020-01"}` + "\n{}", `[{"a":1},{"a":2.5}]`, "\xff\xfea\x00\n\x001\x00",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		read, err := table.Open(t.Context(), table.File{ReaderAt: bytes.NewReader(file), Size: int64(len(file))},
			table.Layout{Encoding: "utf-8", SkipLines: table.Auto, HeaderRows: table.Auto, FooterRows: table.Auto})
		if err != nil {
			return
		}
		plan, err := ingest.Prepare(t.Context(), read, ingest.Options{})
		if err != nil || len(file) > 4096 { // which may be past the engine's limits
			return
		}
		db := engine.OpenMemory()
		report, err := plan.Load(t.Context(), db, "items")
		require.NoError(t, err)
		require.Equal(t, report.Items, db.Stats().Collections[0].Items)
	})
}
