package console

import (
	"context"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/internal/seam"
)

// excerptCharacters is about what a cell of the page's table can show.
const excerptCharacters = 56

// excerptsOf returns where a search matches some items, by field and then in the order of the ids. It leaves
// out the fields that hold no words.
func excerptsOf(ctx context.Context, view engine.View[string], search engine.Search, fields, ids []string) (map[string][][]string, error) {
	byField := map[string][][]string{}
	for _, field := range fields {
		definition, _ := seam.Open(view).Version.Schema.Definition(field) // valuesOf has found it
		if search.Text == "" || !definition.Kind.Ranked {
			continue
		}
		highlighter, err := view.Highlighter(ctx, search, field)
		if err != nil {
			return nil, err
		}
		for _, id := range ids {
			values, err := view.Values(ctx, field, id)
			if err != nil {
				return nil, err
			}
			pieces := []string{}
			for _, text := range values[0] {
				pieces = piecesOf(text, highlighter.Excerpt(text, excerptCharacters))
			}
			byField[field] = append(byField[field], pieces)
		}
	}
	return byField, nil
}

// piecesOf cuts an excerpt at the ends of its matches, so every second piece is a match. JavaScript could not
// use the ranges themselves, because it does not count in bytes.
func piecesOf(whole string, excerpt engine.Excerpt) (pieces []string) {
	done := 0
	for _, match := range excerpt.Matches {
		pieces = append(pieces, excerpt.Text[done:match.Start], excerpt.Text[match.Start:match.End])
		done = match.End
	}
	pieces = append(pieces, excerpt.Text[done:])
	if excerpt.Start > 0 {
		pieces[0] = "…" + pieces[0]
	}
	if excerpt.End < len(whole) {
		pieces[len(pieces)-1] += "…"
	}
	return pieces
}
