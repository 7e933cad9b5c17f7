package main

import (
	"cmp"
	"context"
	"fmt"

	"golang.org/x/text/unicode/norm"

	"github.com/shortlist/shortlist/cmd/shortlist/internal/cell"
	"github.com/shortlist/shortlist/cmd/shortlist/internal/table"
)

// entryColumns returns the key that each column holds. A table without kinds is a list of follows.
func (im *importer) entryColumns(t *table.Table) (map[int]string, error) {
	keys, has := map[int]string{}, map[string]bool{}
	for _, key := range []string{"kind", "feed", "field", "reader", "author", "read", "from", "to", "bothWays"} {
		if places, _, _ := t.FindAll(key); len(places) > 1 {
			return nil, t.Repeated(places[0], places[1])
		} else if len(places) == 1 {
			keys[places[0]], has[key] = key, true
		}
	}
	if !has["kind"] && (!has["reader"] || !has["author"]) {
		return nil, fmt.Errorf(`it is no export, and its columns %.60q are not "reader" and "author"; say which is which, as with `+
			`--rename '#1=reader' --rename '#2=author', and give --header-rows 0 if that line is a follow`, t.Names[:min(len(t.Names), 20)])
	}
	if im.renames != nil {
		return keys, t.HeaderDoubt
	}
	return keys, nil
}

func (im *importer) readEntries(ctx context.Context, t *table.Table) (entries []entry, err error) {
	keys, err := im.entryColumns(t)
	if err != nil {
		return nil, err
	}
	for record, err := range t.Records(ctx) {
		if err = cmp.Or(err, record.Flaw); err != nil {
			return nil, err
		}
		e, err := im.entryOf(record, keys, t.JSON)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", record.Line, err)
		}
		if entries = append(entries, e); im.mutual && e.Kind == "follow" {
			e.Reader, e.Author = e.Author, e.Reader
			entries = append(entries, e)
		}
	}
	return entries, nil
}

func (im *importer) entryOf(record table.Record, keys map[int]string, exact bool) (e entry, err error) {
	texts := map[string]string{}
	for _, c := range record.Cells {
		if key := keys[c.Column]; key != "" && (texts[key] != "" || c.Object) {
			return e, fmt.Errorf("%q is not one value", key)
		} else if !exact {
			c.Text = norm.NFC.String(c.Text) // as a build has the authors
		}
		texts[keys[c.Column]] = c.Text
	}
	e = entry{
		Kind: cmp.Or(texts["kind"], "follow"), Feed: cmp.Or(im.feed, texts["feed"]), Field: texts["field"],
		Reader: texts["reader"], Author: texts["author"], From: texts["from"], To: texts["to"], line: record.Line,
	}
	needs, known := map[string][]string{"follow": {"reader", "author"}, "marker": {"reader", "read"}, "link": {"from", "to"}}[e.Kind]
	if !known {
		return e, fmt.Errorf("the kind %.200q is not follow, marker or link", e.Kind)
	}
	for _, key := range needs {
		if texts[key] == "" {
			return e, fmt.Errorf("a %s needs %q", e.Kind, key)
		}
	}
	if e.Kind == "link" {
		if e.BothWays, err = cell.ParseFlag(cmp.Or(texts["bothWays"], "false")); err != nil {
			return e, fmt.Errorf("%.200q %w", texts["bothWays"], err)
		}
		return e, nil
	}
	if e.Field = cmp.Or(im.authors, e.Field); e.Feed == "" {
		return e, fmt.Errorf("the %s names no feed; give --feed", e.Kind)
	}
	if e.Kind == "marker" {
		if e.Read, err = cell.ParseTime(texts["read"], cell.Calendar{}); err != nil {
			return e, fmt.Errorf("%.200q %w", texts["read"], err)
		}
	}
	return e, nil
}
