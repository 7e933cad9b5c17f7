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
		RunE: withOutput(func(_ *cobra.Command, _ []string, out output) error {
			return t.withDB(func(db *engine.DB) error {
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
		RunE: withOutput(func(_ *cobra.Command, _ []string, out output) error {
			return t.withDB(func(db *engine.DB) error {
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
		rows = append(rows, fieldRow(f))
	}
	out.table(rows)
	if c.Links > 0 {
		out.printf("\n  %d links of harmonization\n", c.Links)
	}
	for _, f := range c.Feeds {
		out.printf("\n  feed %s: %d follows, %d read markers, %s\n", printable(f.Name), f.Follows, f.Markers, size(f.Bytes))
	}
}

// fieldRow returns a field's cells in the table that describe prints.
func fieldRow(f engine.FieldStats) []string {
	name := f.Name
	kind := f.Kind
	if f.Traits().Prefix {
		name += "*"
		kind = number(f.Names) + " measures"
	}
	if !f.Built {
		return []string{name, kind, "needs a rebuild"}
	}
	values := ""
	if f.Values > 0 {
		values = number(f.Values)
	}
	return []string{name, kind, number(f.Items), values, size(f.Bytes)}
}
