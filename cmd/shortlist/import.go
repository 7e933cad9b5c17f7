package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/shortlist/shortlist/cmd/shortlist/internal/table"
	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/feed"
	"github.com/shortlist/shortlist/engine/measure"
)

// An importer holds the flags of "shortlist import".
type importer struct {
	target
	input
	feed, authors  string
	mutual, topics bool
}

func importCommand() *cobra.Command {
	var im importer
	cmd := &cobra.Command{
		Use:   "import FILE --db X.db",
		Short: "Add follows, read markers, links and recorded events",
		Long: `Add the follows, read markers and links that "export" printed, or the follows in a table of readers and
authors. What the collection has is kept, so importing again changes nothing. So does a file with a bad
line. FILE may be - for standard input. An item's events in the file replace those that it has.`,
		Example: `  shortlist import follows.jsonl --db index.db --collection posts
  shortlist import friendships.csv --db index.db --feed friends --authors author --mutual`,
		Args: cobra.MaximumNArgs(1),
		RunE: withOutput(func(cmd *cobra.Command, args []string, out output) error {
			return im.run(cmd, optionalArg(args, "-"), out)
		}),
	}
	im.target.addFlags(cmd)
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&im.feed, "feed", "", "the `NAME` of the feed, in place of any in the file")
	flags.StringVar(&im.authors, "authors", "", "the tag `FIELD` that has the posts' authors, for a new feed")
	flags.BoolVar(&im.mutual, "mutual", false, "each follow goes both ways")
	flags.BoolVar(&im.topics, "topics", false, "the readers of a new feed follow topics, such as tags, and not users")
	im.input.addFlags(cmd)
	return cmd
}

func (im *importer) run(cmd *cobra.Command, path string, out output) error {
	ctx := cmd.Context()
	var entries []entry
	err := im.withTable(cmd, path, func(t *table.Table, _ *progress) (err error) {
		entries, err = im.readEntries(ctx, t)
		return err
	})
	// An empty file is no error, because it is what a collection with no entries exports.
	if err != nil && !errors.Is(err, table.ErrEmpty) {
		return err
	}
	err = im.withCollection(func(db *engine.DB, collection string) error {
		entries = withoutUnknownCounters(out, statsOf(db, collection), entries)
		// The entries take many transactions, so a failure partway could not be rolled back. A dry run on
		// a copy first finds any entry that would be refused.
		dryRun := func(copied *engine.DB) error { return addEntries(ctx, copied, collection, entries) }
		if err := withTemporaryCopy(db, dryRun); err != nil {
			return err
		}
		return addEntries(context.WithoutCancel(ctx), db, collection, entries)
	}, engine.LossWindow(time.Second)) // closing the database saves any writes that are still in the window
	if err != nil {
		return err
	}
	counts := map[string]int{}
	for _, e := range entries {
		counts[e.Kind]++
	}
	out.printf("Imported %s, %s and %s into %s.\n", plural(counts[followEntry], "follow"), plural(counts[markerEntry], "marker"), plural(counts[linkEntry], "link"), im.path)
	if counts[eventsEntry] > 0 {
		out.printf("Imported the events of %s.\n", plural(counts[eventsEntry], "item"))
	}
	return nil
}

// withoutUnknownCounters leaves out, and names, the counters that a collection does not define. An export has
// those that its last writer lacked too.
func withoutUnknownCounters(out output, c engine.CollectionStats, entries []entry) []entry {
	named := map[string]bool{}
	return slices.DeleteFunc(entries, func(e entry) bool {
		if e.Kind != eventsEntry || slices.ContainsFunc(c.Fields, func(f engine.FieldStats) bool { return f.Name == e.Field }) {
			return false
		}
		if !named[e.Field] {
			named[e.Field] = true
			out.printf("Left out the events of %q, which the collection does not define.\n", e.Field)
		}
		return true
	})
}

// withTemporaryCopy runs use on a copy of a database, and then removes the copy.
func withTemporaryCopy(db *engine.DB, use func(*engine.DB) error) (err error) {
	dir, err := os.MkdirTemp("", "shortlist-import-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	file := target{path: filepath.Join(dir, "copy.db")}
	if err := saveBackup(db, file.path); err != nil {
		return err
	}
	return file.withDB(use, engine.LossWindow(time.Minute))
}

func addEntries(ctx context.Context, db *engine.DB, collection string, entries []entry) error {
	store, err := measure.Named(db, collection)
	if err != nil {
		return err
	}
	byFeed := map[string][]entry{}
	var events []engine.Events
	for _, e := range entries {
		if e.Kind == eventsEntry {
			events = append(events, engine.Events{Counter: e.Field, ID: e.ID, Data: e.Events})
			continue
		}
		if e.Kind != linkEntry {
			byFeed[e.Feed] = append(byFeed[e.Feed], e)
			continue
		}
		if err := ctx.Err(); err != nil {
			return fmt.Errorf("line %d: %w", e.line, err)
		}
		if err := addLinks(store, e.Field, e.From, e.BothWays, e.To); err != nil {
			return fmt.Errorf("line %d: %w", e.line, err)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byFeed)) {
		if line, err := addToFeed(ctx, db, collection, byFeed[name]); err != nil {
			return fmt.Errorf("line %d: %w", line, err)
		}
	}
	if len(events) == 0 {
		return nil
	}
	return db.ImportEvents(collection, events...)
}

// addToFeed adds the entries of one feed. If it fails, it returns the line at fault.
func addToFeed(ctx context.Context, db *engine.DB, collection string, entries []entry) (line int, err error) {
	name := entries[0].Feed
	field := entries[0].Field
	topics := entries[0].Topics
	for _, stored := range statsOf(db, collection).Feeds {
		if stored.Name == name {
			field = stored.Field
			topics = topics || stored.Topics && entries[0].Field == ""
		}
	}
	line = entries[0].line
	if field == "" {
		return line, fmt.Errorf("the feed %q is new; name the field of its authors with --authors", name)
	}
	f, err := openFeed(db, collection, engine.FeedStats{Name: name, Field: field, Topics: topics})
	if err != nil {
		return line, err
	}
	for _, e := range entries {
		if e.Field != "" && e.Field != field {
			return e.line, fmt.Errorf("the authors of the feed %q are in the field %q, not %q", name, field, e.Field)
		}
		if e.Kind != markerEntry {
			continue
		}
		if err := ctx.Err(); err != nil {
			return e.line, err
		}
		if err := f.MarkRead(e.Reader, e.Read); err != nil {
			return e.line, err
		}
	}
	// Load replaces all the follows, so the existing ones are yielded before the new.
	err = f.load(ctx, func(yield func(feed.Follow[string], error) bool) {
		for follow, err := range f.follows() {
			if !yield(follow, err) {
				return
			}
		}
		for _, e := range entries {
			line = e.line
			if e.Kind != followEntry {
				continue
			}
			if !yield(feed.Follow[string]{Reader: e.Reader, Author: e.Author}, nil) {
				return
			}
		}
	})
	return line, err
}
