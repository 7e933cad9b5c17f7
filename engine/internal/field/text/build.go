package text

import (
	"context"

	"github.com/shortlist/shortlist/engine/internal/bulk"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/engine/internal/tuning"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

type builder struct {
	texts bulk.List[string] // by item
}

func (b *builder) Add(cells []mutation.Cell, _ []mutation.NamedCell) error {
	text := ""
	if len(cells) > 0 {
		text = cells[0].Value.S
	}
	b.texts.Append(text)
	return nil
}

func (b *builder) Build(ctx context.Context, ids *sorted.Keys, items []uint32) (field.Index, error) {
	texts := index.TextsOf(len(items), func(row uint32) string { return b.texts.At(int(items[row])) })
	b.texts = bulk.List[string]{}
	return load(ctx, ids, texts)
}

// load returns the index for the texts of all the rows of ids.
func load(ctx context.Context, ids *sorted.Keys, texts index.Texts) (field.Index, error) {
	x := &textIndex{texts: texts}
	inverter := newInverter()
	var trigrams []uint64
	for row := range uint32(ids.Len()) {
		if row%tuning.CheckEvery == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		trigrams = appendTrigrams(trigrams[:0], x.texts.Get(row))
		inverter.add(row, trigrams)
	}

	x.prefixes = sorted.SetFrom(ids, func(row uint32) (uint64, bool) {
		text := x.texts.Get(row)
		return value.TextScore(text), text != ""
	})

	var err error
	x.trigrams, err = inverter.finish()
	if err != nil {
		return nil, err
	}
	return x, nil
}
