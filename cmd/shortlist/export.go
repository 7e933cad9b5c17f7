package main

import (
	"fmt"
	"time"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/measure"
)

// The values of an entry's Kind.
const (
	followEntry = "follow"
	markerEntry = "marker"
	linkEntry   = "link"
	eventsEntry = "events"
)

// An entry is one line of an export: a follow, a marker, a link, or an item's events.
type entry struct {
	Kind     string    `json:"kind"`
	Feed     string    `json:"feed,omitempty"`
	Field    string    `json:"field,omitempty"`  // of a feed's authors, of a link's values, or a counter
	Topics   bool      `json:"topics,omitempty"` // the feed is one of topics
	Reader   string    `json:"reader,omitempty"`
	Author   string    `json:"author,omitempty"`
	Read     time.Time `json:"read,omitzero"`
	From     string    `json:"from,omitempty"`
	To       string    `json:"to,omitempty"`
	BothWays bool      `json:"bothWays,omitempty"`
	ID       string    `json:"id,omitempty"`
	Events   []byte    `json:"events,omitempty"`

	line int // in the file that it is imported from
}

func exportCommand() *cobra.Command {
	var t target
	cmd := &cobra.Command{
		Use:   "export --db X.db",
		Short: "Print the follows, read markers, links and recorded events",
		Long: `Print what a rebuild cannot bring back: a collection's follows, read markers and links, and the events of
counters that have no getter, as JSON Lines that "import" reads.`,
		Example: `  shortlist export --db index.db --collection posts >follows.jsonl`,
		Args:    cobra.NoArgs,
		RunE: withOutput(func(_ *cobra.Command, _ []string, out output) error {
			return t.withCollection(func(db *engine.DB, collection string) error {
				for _, f := range statsOf(db, collection).Feeds {
					if err := exportFeed(out, db, collection, f); err != nil {
						return err
					}
				}
				if err := exportLinks(out, db, collection); err != nil {
					return err
				}
				return exportEvents(out, db, collection)
			}, engine.ReadOnly())
		}),
	}
	t.addFlags(cmd)
	return cmd
}

func (e entry) print(out output) error {
	for _, text := range [...]string{e.Feed, e.Field, e.Reader, e.Author, e.From, e.To, e.ID} {
		if !utf8.ValidString(text) {
			return fmt.Errorf("a %s has %q, which is not UTF-8, so JSON cannot hold it; a backup can", e.Kind, text)
		}
	}
	return printJSON(out, e)
}

func exportFeed(out output, db *engine.DB, collection string, stats engine.FeedStats) error {
	f, err := openFeed(db, collection, stats)
	if err != nil {
		return err
	}
	for follow, err := range f.follows() {
		if err != nil {
			return err
		}
		e := entry{Kind: followEntry, Feed: stats.Name, Field: stats.Field, Topics: stats.Topics, Reader: follow.Reader, Author: follow.Author}
		if err := e.print(out); err != nil {
			return err
		}
	}
	for marker, err := range f.Markers() {
		if err != nil {
			return err
		}
		e := entry{Kind: markerEntry, Feed: stats.Name, Field: stats.Field, Topics: stats.Topics, Reader: marker.Reader, Read: marker.Read}
		if err := e.print(out); err != nil {
			return err
		}
	}
	return nil
}

func exportLinks(out output, db *engine.DB, collection string) error {
	store, err := measure.Named(db, collection)
	if err != nil {
		return err
	}
	links, err := store.Links()
	if err != nil {
		return err
	}
	for _, l := range links {
		e := entry{Kind: linkEntry, Field: l.Field, From: l.From, To: l.To, BothWays: l.BothWays}
		if err := e.print(out); err != nil {
			return err
		}
	}
	return nil
}

func exportEvents(out output, db *engine.DB, collection string) error {
	for events, err := range db.ExportEvents(collection) {
		if err != nil {
			return err
		}
		e := entry{Kind: eventsEntry, Field: events.Counter, ID: events.ID, Events: events.Data}
		if err := e.print(out); err != nil {
			return err
		}
	}
	return nil
}
