package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"
)

// A demo generates its items, and shows one use of them through a database file.
type demo struct {
	defaultItems int
	show         func(ctx context.Context, file target, items int, out output) error
}

func demoCommand() *cobra.Command {
	demos := map[string]demo{"lists": {500_000, demoLists}, "feed": {1_200_000, demoFeed}, "survey": {1_000_000, demoSurvey}}
	var items int
	cmd := &cobra.Command{
		Use:   "demo [lists|feed|survey]",
		Short: "Index generated data, restore it and show one use",
		Long: `Index generated data in a temporary file, restore it, and show one use with timings:

  lists    petitions, filtered and ordered (the default)
  feed     the posts of 10,000 friends
  survey   distributions and cross-tabs, before and after harmonizing`,
		Example: `  shortlist demo
  shortlist demo feed --items 100000`,
		ValidArgs: slices.Sorted(maps.Keys(demos)),
		Args:      cobra.MatchAll(cobra.MaximumNArgs(1), cobra.OnlyValidArgs),
		RunE: withOutput(func(cmd *cobra.Command, args []string, out output) (err error) {
			chosen := demos[optionalArg(args, "lists")]
			if items < 1 && cmd.Flags().Changed("items") {
				return fmt.Errorf("--items %d is not positive", items)
			}
			dir, err := os.MkdirTemp("", "shortlist-demo-")
			if err != nil {
				return err
			}
			defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
			file := target{path: filepath.Join(dir, "demo.db")}
			return chosen.show(cmd.Context(), file, cmp.Or(items, chosen.defaultItems), out)
		}),
	}
	cmd.Flags().IntVar(&items, "items", 0, "generate `N` items (default: enough to take a few seconds)")
	return cmd
}

func medianTime(call func() error) (time.Duration, error) {
	times := make([]time.Duration, 101)
	for i := range times {
		start := time.Now()
		if err := call(); err != nil {
			return 0, err
		}
		times[i] = time.Since(start)
	}
	slices.Sort(times)
	return rounded(times[len(times)/2]), nil
}
