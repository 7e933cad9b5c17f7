package words

import (
	"context"
	"errors"
	"math"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"

	"github.com/shortlist/shortlist/engine/internal/analysis"
	"github.com/shortlist/shortlist/engine/internal/bulk"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/field/postings"
	"github.com/shortlist/shortlist/engine/internal/wire"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// maxRepeatBits is more than the number of repeats in any text needs.
const maxRepeatBits = 24

// Write writes the words, the list of every item, the rows of each word, and their repeats. Only the stems are
// left to be worked out again, so that a new stemmer needs no rebuild.
func (x *wordIndex) Write(w *wire.Writer, ids *sorted.Keys) {
	positions := make([]uint32, x.postings.Values.Rows())
	w.Count(x.postings.Values.Len())
	next := uint32(0)
	for code := range bulk.InOrder(&x.postings.Values) {
		w.Text(x.word(code))
		positions[code] = next
		next++
	}

	start := w.Offset()
	var codes []uint32
	var list []byte
	for row := range bulk.InOrder(ids) {
		codes = appendCodes(codes[:0], x.lists.Get(row))
		for i, code := range codes {
			codes[i] = positions[code]
		}
		list = appendList(list[:0], codes)
		w.Bytes(list)
		if !w.Continue() {
			return
		}
	}
	var size wire.Encoder
	size.Count(w.Offset() - start)

	for code := range bulk.InOrder(&x.postings.Values) {
		w.Set(x.postings.Set(code))
		if !w.Continue() {
			return
		}
	}
	used := len(x.repeats)
	for used > 0 && x.repeats[used-1].Values.Len() == 0 {
		used--
	}
	w.Count(used)
	for i := range used {
		x.repeats[i].Write(w)
	}
	w.Trailer(size)
}

// Read cannot check the sets against the lists, which would cost as much as making them. The checksums of
// the file stand in for that.
func (indexer) Read(_ context.Context, def *field.Def, d *wire.Decoder, ids *sorted.Keys) (field.Index, error) {
	size := d.Trailer()
	words := make([]sorted.Key, d.Count())
	for i := range words {
		words[i] = keyOf(d.Text())
		if word := words[i].S; word == "" || len(word) > analysis.MaxWordBytes || !utf8.ValidString(word) {
			d.Fail(errors.New("a word is malformed"))
		}
	}
	lists := d.Section(size.Below(math.MaxInt))
	d.Fail(size.End())
	if err := d.Err(); err != nil {
		return nil, err
	}

	x := newIndex(def)
	var parts errgroup.Group
	parts.Go(func() error { return x.readLists(lists, ids.Len(), words) })
	parts.Go(func() error { return x.readSets(d, ids.Len(), words) })
	parts.Go(func() error { return x.loadDictionary(words) })
	if err := parts.Wait(); err != nil {
		return nil, err
	}
	return x, nil
}

func (x *wordIndex) readLists(d *wire.Decoder, items int, words []sorted.Key) error {
	if valid := x.loadLists(items, words, func(uint32) string { return d.BorrowText() }); !valid {
		d.Fail(errors.New("an item has a word that does not exist"))
	}
	return d.End()
}

func (x *wordIndex) readSets(d *wire.Decoder, items int, words []sorted.Key) (err error) {
	sets := make([]index.Set, len(words))
	for i := range sets {
		sets[i] = d.Set(items)
		if sets[i].Len() == 0 {
			d.Fail(errors.New("a word has no items"))
		}
	}
	x.postings, err = postings.Load(words, sets)
	d.Fail(err)

	x.repeats = make([]postings.Index, d.Below(maxRepeatBits))
	for i := range x.repeats {
		keys, sets := postings.Read(d, items)
		if d.Err() == nil {
			x.repeats[i], err = postings.Load(keys, sets)
			d.Fail(err)
		}
	}
	return d.Err()
}
