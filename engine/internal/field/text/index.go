package text

import (
	"slices"

	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/field/postings"
	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// A textIndex keeps each row's text, the rows of each trigram, and the rows in order of their first bytes.
type textIndex struct {
	texts    index.Texts
	trigrams postings.Index // a trigram is the N of its key
	prefixes sorted.Set     // scored by value.TextScore
}

func (x *textIndex) Clone() field.Index { return new(*x) }

func (x *textIndex) Apply(edit *index.Edit, batch field.Batch) error {
	for _, w := range batch.Writes {
		if w.Kind == mutation.Set {
			continue
		}
		text := ""
		if cells := w.CellsOf(batch.Position); len(cells) > 0 {
			text = cells[0].Value.S
			x.prefixes.Put(edit, batch.IDs, w.Row, value.TextScore(text))
		} else {
			x.prefixes.Remove(edit, batch.IDs, w.Row)
		}
		x.replace(edit, w.Row, text)
	}
	return nil
}

// replace gives a row a text, and touches only the trigrams that differ.
func (x *textIndex) replace(edit *index.Edit, row uint32, text string) {
	old := x.texts.Get(row)
	if old == text {
		return
	}
	before, after := distinctTrigrams(old), distinctTrigrams(text)
	for _, trigram := range after {
		if _, had := slices.BinarySearch(before, trigram); !had {
			code, _ := x.trigrams.Values.Add(edit, sorted.Key{N: trigram})
			x.trigrams.Add(edit, code, row)
		}
	}
	for _, trigram := range before {
		if _, kept := slices.BinarySearch(after, trigram); kept {
			continue
		}
		if code, found := x.trigrams.Values.Row(sorted.Key{N: trigram}); found {
			x.trigrams.Remove(edit, code, row)
		}
	}
	x.texts.Set(edit, row, text)
}

func (x *textIndex) Members() index.Set { return x.prefixes.Members() }

// Postings returns the rows of each trigram.
func (x *textIndex) Postings() *postings.Index { return &x.trigrams }

func (x *textIndex) EachValue(_ *exec.Env, rows []uint32, visit func(row uint32, text string)) {
	for _, row := range rows {
		if text := x.texts.Get(row); text != "" {
			visit(row, text)
		}
	}
}

func (x *textIndex) Bytes() int { return x.texts.Bytes() + x.trigrams.Bytes() + x.prefixes.Bytes() }
