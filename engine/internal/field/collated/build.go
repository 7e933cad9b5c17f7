package collated

import (
	"context"

	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/field/tag"
	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/sorted"
)

type builder struct {
	kind        indexer
	def         *field.Def
	collator    *collator
	plain, keys field.Builder
	// known has the collation keys of a tag's values, which repeat.
	known map[sorted.Key]sorted.Key
}

func (x indexer) NewBuilder(def *field.Def, position int) field.Builder {
	return &builder{
		kind:     x,
		def:      def,
		collator: collatorsFor(def.Params).Get().(*collator),
		plain:    x.plain.NewBuilder(def, position),
		keys:     tag.One.NewBuilder(keysDef, position),
		known:    map[sorted.Key]sorted.Key{},
	}
}

func (b *builder) Add(cells []mutation.Cell, _ []mutation.NamedCell) error {
	if err := b.plain.Add(field.TranslateCells(cells, b.kind.plainKey), nil); err != nil {
		return err
	}
	return b.keys.Add(field.TranslateCells(cells, b.collationKey), nil)
}

func (b *builder) collationKey(key sorted.Key) sorted.Key {
	collated, found := b.known[key]
	if !found {
		collated = b.collator.keyOf(b.kind.textOf(key))
	}
	if !found && b.def.Kind.Tagged {
		b.known[key] = collated
	}
	return collated
}

func (b *builder) Build(ctx context.Context, ids *sorted.Keys, items []uint32) (field.Index, error) {
	plain, err := b.plain.Build(ctx, ids, items)
	if err != nil {
		return nil, err
	}
	keys, err := b.keys.Build(ctx, ids, items)
	if err != nil {
		return nil, err
	}
	return b.kind.newIndex(b.def, plain, keys), nil
}
