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
	column bulk.Column[string]
}

func (b *builder) Add(cells []mutation.Cell, _ []mutation.NamedCell) error {
	for i := range cells {
		b.column.Values.Append(cells[i].Value.S)
	}
	b.column.EndItem()
	return nil
}

func (b *builder) Build(ctx context.Context, ids *sorted.Keys, items []uint32) (field.Index, error) {
	texts := index.TextsOf(len(items), func(row uint32) string {
		text, _ := b.column.First(items[row])
		return text
	})
	return load(ctx, ids, texts)
}

// load returns the index for the texts of all the rows of ids.
func load(ctx context.Context, ids *sorted.Keys, texts index.Texts) (field.Index, error) {
	x := &textIndex{texts: texts}
	inverter := newInverter()
	var members []uint32
	var prefixes, trigrams []uint64
	for row := range uint32(ids.Len()) {
		if row%tuning.CheckEvery == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		text := x.texts.Get(row)
		if text == "" {
			continue
		}
		members = append(members, row)
		prefixes = append(prefixes, value.TextScore(text))
		trigrams = appendTrigrams(trigrams[:0], text)
		inverter.add(row, trigrams)
	}

	var err error
	x.prefixes, err = sorted.Load(ids, members, prefixes)
	if err != nil {
		return nil, err
	}
	x.trigrams, err = inverter.finish()
	if err != nil {
		return nil, err
	}
	return x, nil
}
