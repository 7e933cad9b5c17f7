package main

import (
	"context"

	"github.com/shortlist/shortlist/engine"
)

// A piece is a part of a title. The template marks the matches, and escapes every piece.
type piece struct {
	Text    string
	IsMatch bool
}

// markMatches cuts each card's title at the words that a search matches.
func markMatches(ctx context.Context, view engine.View[int64], search engine.Search, cards []card) error {
	if search.Text == "" {
		return nil
	}
	highlighter, err := view.Highlighter(ctx, search, "title")
	if err != nil {
		return err
	}
	for i := range cards {
		title := cards[i].Petition.Title
		cards[i].Title = piecesOf(title, highlighter.Matches(title))
	}
	return nil
}

func piecesOf(text string, matches []engine.TextRange) (pieces []piece) {
	done := 0
	for _, match := range matches {
		pieces = append(pieces, piece{Text: text[done:match.Start]}, piece{Text: text[match.Start:match.End], IsMatch: true})
		done = match.End
	}
	return append(pieces, piece{Text: text[done:]})
}
