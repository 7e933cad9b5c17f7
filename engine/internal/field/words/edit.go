package words

import (
	"maps"
	"math/bits"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/analysis"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/field/postings"
	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/index"
)

func (x *wordIndex) Apply(edit *index.Edit, batch field.Batch) error {
	for _, w := range batch.Writes {
		if w.Kind == mutation.Set {
			continue
		}
		text := ""
		if cells := w.CellsOf(batch.Position); len(cells) > 0 {
			text = cells[0].Value.S
		}
		x.replace(edit, w.Row, text)
	}
	return nil
}

// replace gives a row the words of a folded text, and touches only the sets of those that differ.
func (x *wordIndex) replace(edit *index.Edit, row uint32, text string) {
	var codes []uint32
	length := 0
	for token := range analysis.Tokens(text) {
		codes = append(codes, x.addWord(edit, token.Word))
		if !x.language.IsStopWord(token.Word) {
			length++
		}
	}
	old := x.lists.Get(row)
	list := string(appendList(nil, codes))
	if list == old {
		return
	}

	before := maps.Collect(frequencies(appendCodes(nil, old)))
	for code, frequency := range frequencies(codes) {
		x.setFrequency(edit, code, row, before[code], frequency)
		delete(before, code)
	}
	for _, code := range slices.Sorted(maps.Keys(before)) {
		x.setFrequency(edit, code, row, before[code], 0)
	}

	if old != "" {
		x.totalLength -= int(x.lengths.Get(row))
	}
	x.totalLength += length
	x.lengths.Set(edit, row, uint64(length))
	x.lists.Set(edit, row, list)
	if list == "" {
		x.members.Remove(edit, row)
	} else {
		x.members.Add(edit, row)
	}
}

// setFrequency changes how often a row has a word.
func (x *wordIndex) setFrequency(edit *index.Edit, code, row uint32, before, after int) {
	key := x.postings.Values.Key(code)
	repeats := uint(max(after-1, 0))
	for changed := uint(max(before-1, 0)) ^ repeats; changed != 0; changed &= changed - 1 {
		bit := bits.TrailingZeros(changed)
		for len(x.repeats) <= bit {
			x.repeats = append(x.repeats, postings.Index{})
		}
		slice := &x.repeats[bit]
		sliceCode, _ := slice.Values.Add(edit, key)
		if repeats>>bit&1 == 1 {
			slice.Add(edit, sliceCode, row)
		} else {
			slice.Remove(edit, sliceCode, row)
		}
	}

	switch {
	case before == 0:
		x.postings.Add(edit, code, row)
	case after == 0:
		x.postings.Remove(edit, code, row)
		if x.language != nil && x.postings.Set(code).Len() == 0 {
			x.stems.Remove(edit, x.stemKey(key.S))
		}
	}
}
