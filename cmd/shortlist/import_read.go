package main

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"

	"golang.org/x/text/unicode/norm"

	"github.com/shortlist/shortlist/cmd/shortlist/internal/cell"
	"github.com/shortlist/shortlist/cmd/shortlist/internal/table"
)

// entryColumns returns, by column, the key of an entry that it holds. A table with no "kind" column is
// a list of follows.
func (im *importer) entryColumns(t *table.Table) (map[int]string, error) {
	keys := map[int]string{}
	has := map[string]bool{}
	for _, key := range []string{"kind", "feed", "field", "reader", "author", "read", "from", "to", "bothWays", "id", "events", "topics"} {
		columns, _, _ := t.FindAll(key) // it fails only if no column has the key, and most keys are optional
		if (key == "id" || key == "events" || key == "topics") && !has["kind"] {
			continue // A table of follows may have such columns for its own purposes.
		}
		if len(columns) > 1 {
			return nil, t.DuplicateNameError(columns[0], columns[1])
		}
		if len(columns) == 1 {
			keys[columns[0]] = key
			has[key] = true
		}
	}
	listsFollows := has["reader"] && has["author"]
	if !has["kind"] && !listsFollows {
		return nil, fmt.Errorf(`it is no export, and its columns %.60q are not "reader" and "author"; say which is which, as with `+
			`--rename '#1=reader' --rename '#2=author', and give --header-rows 0 if that line is a follow`, t.Names[:min(len(t.Names), 20)])
	}
	// Finding the keys in the header confirms it, unless they may have come from --rename.
	if im.renames != nil {
		return keys, t.AmbiguousHeader
	}
	return keys, nil
}

func (im *importer) readEntries(ctx context.Context, t *table.Table) (entries []entry, err error) {
	keys, err := im.entryColumns(t)
	if err != nil {
		return nil, err
	}
	for record, err := range t.Records(ctx) {
		if err != nil {
			return nil, err
		}
		if record.Err != nil {
			return nil, record.Err
		}
		e, err := im.entryOf(record, keys, t.JSON)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", record.Line, err)
		}
		entries = append(entries, e)
		if im.mutual && e.Kind == followEntry {
			e.Reader, e.Author = e.Author, e.Reader
			entries = append(entries, e)
		}
	}
	return entries, nil
}

// textsByKey returns a record's cells by the keys of their columns. JSON is taken exactly as it is. Other
// text is put in Unicode's composed form, so that authors match the tags that a build made.
func textsByKey(record table.Record, keys map[int]string, isJSON bool) (map[string]string, error) {
	texts := map[string]string{}
	for _, c := range record.Cells {
		key, isKey := keys[c.Column]
		if !isKey {
			continue
		}
		if texts[key] != "" || c.IsObject {
			return nil, fmt.Errorf("%q is not one value", key)
		}
		if !isJSON {
			c.Text = norm.NFC.String(c.Text)
		}
		texts[key] = c.Text
	}
	return texts, nil
}

// requiredKeys lists the keys that each kind of entry must have.
var requiredKeys = map[string][]string{
	followEntry: {"reader", "author"},
	markerEntry: {"reader", "read"},
	linkEntry:   {"from", "to"},
	eventsEntry: {"field", "events"},
}

func (im *importer) entryOf(record table.Record, keys map[int]string, isJSON bool) (entry, error) {
	texts, err := textsByKey(record, keys, isJSON)
	if err != nil {
		return entry{}, err
	}
	e := entry{
		Kind:   cmp.Or(texts["kind"], followEntry),
		Feed:   cmp.Or(im.feed, texts["feed"]),
		Field:  texts["field"],
		Reader: texts["reader"],
		Author: texts["author"],
		From:   texts["from"],
		To:     texts["to"],
		line:   record.Line,
	}
	required, known := requiredKeys[e.Kind]
	if !known {
		return e, fmt.Errorf("the kind %.200q is not follow, marker, link or events", e.Kind)
	}
	for _, key := range required {
		if texts[key] == "" {
			return e, fmt.Errorf("a %s needs %q", e.Kind, key)
		}
	}
	if e.Kind == eventsEntry {
		e.ID = texts["id"]
		e.Events, err = base64.StdEncoding.DecodeString(texts["events"])
		if err != nil {
			return e, fmt.Errorf("its events are not as export printed them: %w", err)
		}
		return e, nil
	}
	if e.Kind == linkEntry {
		e.BothWays, err = cell.ParseFlag(cmp.Or(texts["bothWays"], "false"))
		if err != nil {
			return e, fmt.Errorf("%.200q %w", texts["bothWays"], err)
		}
		return e, nil
	}
	e.Field = cmp.Or(im.authors, e.Field)
	e.Topics = im.topics || texts["topics"] == "true"
	if e.Feed == "" {
		return e, fmt.Errorf("the %s names no feed; give --feed", e.Kind)
	}
	if e.Kind == markerEntry {
		e.Read, err = cell.ParseTime(texts["read"], cell.DateFormat{})
		if err != nil {
			return e, fmt.Errorf("%.200q %w", texts["read"], err)
		}
	}
	return e, nil
}
