package text

import (
	"context"
	"errors"
	"math"

	"golang.org/x/sync/errgroup"

	"github.com/shortlist/shortlist/engine/internal/bulk"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/field/postings"
	"github.com/shortlist/shortlist/engine/internal/fold"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/engine/internal/wire"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// Write writes the text of every item, the items in order of their first bytes, and the rows of each trigram.
// The last two follow from the texts, but would take most of a restore to work out again.
func (x *textIndex) Write(w *wire.Writer, ids *sorted.Keys) {
	start := w.Offset()
	for row := range bulk.InOrder(ids) {
		w.Text(x.texts.Get(row))
		if !w.Continue() {
			return
		}
	}
	w.Count(x.prefixes.Members().Len())
	x.prefixes.Order(ids).Scan(sorted.Span{}, false, func(b sorted.Block) bool {
		for _, row := range b.Rows {
			w.Uint(uint64(w.Row(row)))
		}
		return w.Continue()
	})
	var size wire.Encoder
	size.Count(w.Offset() - start)
	x.trigrams.Write(w)
	w.Trailer(size)
}

func (indexer) Read(ctx context.Context, _ *field.Def, d *wire.Decoder, ids *sorted.Keys) (field.Index, error) {
	if d.Format == wire.Format1 {
		return readFormat1(ctx, d, ids)
	}
	size := d.Trailer()
	texts := d.Section(size.Below(math.MaxInt))
	d.Fail(size.End())

	x := new(textIndex)
	var both errgroup.Group
	both.Go(func() error { return x.readTexts(texts, ids) })
	both.Go(func() error { return x.readTrigrams(d, ids.Len()) })
	if err := both.Wait(); err != nil {
		return nil, err
	}
	return x, nil
}

// readTexts reads the texts and their order.
func (x *textIndex) readTexts(d *wire.Decoder, ids *sorted.Keys) (err error) {
	byRow := make([]uint64, ids.Len())
	x.texts = index.TextsOf(ids.Len(), func(row uint32) string {
		text := d.BorrowText() // TextsOf copies it.
		byRow[row] = value.TextScore(text)
		return text
	})

	rows := make([]uint32, d.Count())
	for i := range rows {
		rows[i] = uint32(d.Below(len(byRow)))
	}
	if err := d.End(); err != nil {
		return err
	}
	prefixes := make([]uint64, len(rows))
	for i, row := range rows {
		prefixes[i] = byRow[row]
	}
	x.prefixes, err = sorted.Load(ids, rows, prefixes)
	if err != nil {
		return err
	}
	for row := range uint32(ids.Len()) {
		if (x.texts.Get(row) != "") != x.prefixes.Members().Contains(row) {
			return errors.New("the order of the texts does not list them")
		}
	}
	return nil
}

// readTrigrams cannot check the sets against the texts, which would cost as much as making them. The
// checksums of the file stand in for that.
func (x *textIndex) readTrigrams(d *wire.Decoder, items int) (err error) {
	trigrams, sets := postings.Read(d, items)
	if err := d.Err(); err != nil {
		return err
	}
	x.trigrams, err = postings.Load(trigrams, sets)
	return err
}

// readFormat1 reads the texts, which are all that the format has.
func readFormat1(ctx context.Context, d *wire.Decoder, ids *sorted.Keys) (field.Index, error) {
	texts := index.TextsOf(ids.Len(), func(uint32) string { return fold.Text(d.Text()) })
	if err := d.Err(); err != nil {
		return nil, err
	}
	return load(ctx, ids, texts)
}
