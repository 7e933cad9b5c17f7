package state

import (
	"context"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// Text indexes texts for substring search: it keeps each in its searchable form, and a set of rows
// for each trigram.
//
// A trigram is three characters packed into a number, the first highest. One starts at every
// character, padded at the text's end, so the trigrams that begin with one or two characters lie
// together and their sets hold exactly the texts that contain those.
type Text struct {
	Grams Postings
	texts index.Texts
}

const (
	charBits = 21 // holds a character plus one; 0 is padding
	gramMask = 1<<(3*charBits) - 1
)

// Get returns a row's text, or "".
func (t *Text) Get(row uint32) string { return t.texts.Get(row) }

// Sift keeps rows by whether their text contains a needle, as index.Texts.Sift does.
func (t *Text) Sift(dst, rows []uint32, needle string, want bool) []uint32 {
	return t.texts.Sift(dst, rows, needle, want)
}

// AppendGrams appends the trigram that starts at each character of a text.
func AppendGrams(grams []uint64, text string) []uint64 {
	var gram uint64
	seen := 0
	push := func(char uint64) {
		if gram, seen = (gram<<charBits|char)&gramMask, seen+1; seen >= 3 {
			grams = append(grams, gram)
		}
	}
	for _, char := range text {
		push(uint64(char) + 1)
	}
	push(0)
	push(0)
	return grams
}

// GramsFrom returns the span of the trigrams that begin with the characters, up to three, of a padded one.
func GramsFrom(padded uint64, chars int) sorted.Span {
	end := padded + 1<<((3-chars)*charBits)
	return sorted.Span{}.From(sorted.Position{Key: sorted.Key{N: padded}}).Before(sorted.Position{Key: sorted.Key{N: end}})
}

func distinctGrams(text string) []uint64 {
	grams := AppendGrams(make([]uint64, 0, len(text)), text)
	slices.Sort(grams)
	return slices.Compact(grams)
}

// LoadText fills an empty text field, in which each row of ids has the text that text returns.
// That is called once for each row, in order.
func (f *Field) LoadText(ctx context.Context, ids *sorted.Keys, text func(row uint32) string) (err error) {
	f.Text.texts = index.TextsOf(ids.Len(), text)
	var members []uint32
	var scores, grams []uint64
	found := &gramTable{places: map[uint64]uint32{}}
	for row := range uint32(ids.Len()) {
		if row%4096 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		if text := f.Text.Get(row); text != "" {
			members, scores = append(members, row), append(scores, value.TextScore(text))
			grams = AppendGrams(grams[:0], text)
			found.add(grams, row)
		}
	}
	if f.Scores, err = sorted.Load(ids, members, scores); err != nil {
		return err
	}
	found.flush()
	values, places := inOrder(found.grams)
	rows := make([][]uint32, len(values))
	for i, place := range places {
		rows[i] = found.rows[place]
	}
	return f.Text.Grams.load(values, rows)
}

// assign replaces a row's text, touching only the trigrams that differ.
func (t *Text) assign(e *index.Edit, row uint32, text string) {
	if t.Get(row) == text {
		return
	}
	before, after := distinctGrams(t.Get(row)), distinctGrams(text)
	for _, gram := range after {
		if _, had := slices.BinarySearch(before, gram); !had {
			number, _ := t.Grams.Values.Add(e, sorted.Key{N: gram})
			t.Grams.add(e, number, row)
		}
	}
	for _, gram := range before {
		if _, kept := slices.BinarySearch(after, gram); !kept {
			number, _ := t.Grams.Values.Row(sorted.Key{N: gram})
			t.Grams.remove(e, number, row)
		}
	}
	t.texts.Set(e, row, text)
}

func (t *Text) bytes() int { return t.Grams.bytes() + t.texts.Bytes() }
