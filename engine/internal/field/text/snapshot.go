package text

import (
	"context"

	"github.com/shortlist/shortlist/engine/internal/bulk"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/fold"
	"github.com/shortlist/shortlist/engine/internal/wire"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// Write writes the text of every item, in order of id. The trigrams are worked out again on reading.
func (x *textIndex) Write(w *wire.Writer, ids *sorted.Keys) {
	for row := range bulk.InOrder(ids) {
		w.Text(x.texts.Get(row))
		if !w.Continue() {
			return
		}
	}
}

func (indexer) Read(ctx context.Context, _ *field.Def, d *wire.Decoder, ids *sorted.Keys) (field.Index, error) {
	texts := index.TextsOf(ids.Len(), func(uint32) string {
		if d.Format == wire.Format1 {
			return fold.Text(d.Text())
		}
		return d.Text()
	})
	if err := d.Err(); err != nil {
		return nil, err
	}
	return load(ctx, ids, texts)
}
