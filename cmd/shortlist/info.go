package main

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/shortlist/shortlist/engine"
)

func checkCommand() *cobra.Command {
	var t target
	cmd := &cobra.Command{
		Use:   "check --db X.db",
		Short: "Verify a database or a backup",
		Long: `Verify the file's page structure and every checksum and count, and restore each collection in full.
The file is not changed. The exit status is 0 only if it is sound.`,
		Example: `  shortlist check --db backup.db`,
		Args:    cobra.NoArgs,
		RunE: printing(func(_ *cobra.Command, _ []string, out output) error {
			return t.open(func(db *engine.DB) error {
				out.printf("%s: ok\n", t.path)
				for _, c := range db.Stats().Collections {
					out.printf("  %s: %d items\n", printable(c.Name), c.Items)
				}
				return nil
			}, engine.ReadOnly())
		}),
	}
	t.addDBFlag(cmd)
	return cmd
}

func infoCommand() *cobra.Command {
	var t target
	var json bool
	cmd := &cobra.Command{
		Use:     "info --db X.db",
		Short:   "Describe a database's collections and fields",
		Example: `  shortlist info --db books.db`,
		Args:    cobra.NoArgs,
		RunE: printing(func(_ *cobra.Command, _ []string, out output) error {
			return t.open(func(db *engine.DB) error {
				stats := db.Stats()
				if json {
					return printJSON(out, stats)
				}
				out.printf("%s: %s\n", t.path, size(stats.FileBytes))
				for _, c := range stats.Collections {
					describe(out, c)
				}
				return nil
			}, engine.ReadOnly())
		}),
	}
	t.addDBFlag(cmd)
	cmd.Flags().BoolVar(&json, "json", false, "print JSON")
	return cmd
}

func describe(out output, c engine.CollectionStats) {
	rebuilt := "never rebuilt"
	if !c.LastRebuild.IsZero() {
		rebuilt = "rebuilt " + c.LastRebuild.UTC().Format(time.RFC3339)
	}
	out.printf("\n%s: %d items with %s ids, %s\n", printable(c.Name), c.Items, c.IDType, rebuilt)
	out.printf("  memory %s, snapshot %s, log %s\n\n", size(c.Bytes), size(c.SnapshotBytes), size(c.LogBytes))
	rows := [][]string{{"FIELD", "KIND", "ITEMS", "VALUES", "MEMORY"}}
	for _, f := range c.Fields {
		row := []string{f.Name, f.Kind, number(f.Items), "", size(f.Bytes)}
		if f.Values > 0 {
			row[3] = number(f.Values)
		}
		if f.Kind == "dynamic" {
			row[0], row[1] = f.Name+"*", number(f.Names)+" measures"
		}
		if !f.Built {
			row = append(row[:2], "needs a rebuild")
		}
		rows = append(rows, row)
	}
	out.table(rows)
	if c.Links > 0 {
		out.printf("\n  %d links of harmonization\n", c.Links)
	}
	for _, f := range c.Feeds {
		out.printf("\n  feed %s: %d follows, %d read markers, %s\n", printable(f.Name), f.Follows, f.Markers, size(f.Bytes))
	}
}
