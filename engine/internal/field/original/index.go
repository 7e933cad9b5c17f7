package original

import (
	"context"

	"github.com/shortlist/shortlist/engine/internal/bulk"
	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/engine/internal/wire"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

type originalIndex struct {
	field.Reader // of plain
	plain        field.Index
	originals    index.Texts
	kind         indexer
}

func (x indexer) newIndex(plain field.Index, originals index.Texts) *originalIndex {
	return &originalIndex{Reader: plain.(field.Reader), plain: plain, originals: originals, kind: x}
}

func (x *originalIndex) Unwrap() field.Reader { return x.Reader }

func (x *originalIndex) Clone() field.Index { return x.kind.newIndex(x.plain.Clone(), x.originals) }

func (x *originalIndex) Apply(edit *index.Edit, batch field.Batch) error {
	for _, w := range batch.Writes {
		if w.Kind != mutation.Set {
			x.originals.Set(edit, w.Row, textOf(w.CellsOf(batch.Position)))
		}
	}
	return x.plain.Apply(edit, batch.Translate(x.kind.plainKey))
}

func textOf(cells []mutation.Cell) string {
	if len(cells) == 0 {
		return ""
	}
	return cells[0].Value.S
}

func (x *originalIndex) EachValue(_ *exec.Env, rows []uint32, visit func(row uint32, text string)) {
	for _, row := range rows {
		if text := x.originals.Get(row); text != "" {
			visit(row, text)
		}
	}
}

func (x *originalIndex) Write(w *wire.Writer, ids *sorted.Keys) {
	for row := range bulk.InOrder(ids) {
		w.Text(x.originals.Get(row))
		if !w.Continue() {
			return
		}
	}
	x.plain.Write(w, ids)
}

func (x *originalIndex) Bytes() int { return x.plain.Bytes() + x.originals.Bytes() }

type builder struct {
	kind      indexer
	plain     field.Builder
	originals bulk.List[string] // by item
}

func (x indexer) NewBuilder(def *field.Def, position int) field.Builder {
	return &builder{kind: x, plain: x.plain.NewBuilder(def, position)}
}

func (b *builder) Add(cells []mutation.Cell, _ []mutation.NamedCell) error {
	b.originals.Append(textOf(cells))
	return b.plain.Add(field.TranslateCells(cells, b.kind.plainKey), nil)
}

func (b *builder) Build(ctx context.Context, ids *sorted.Keys, items []uint32) (field.Index, error) {
	originals := index.TextsOf(len(items), func(row uint32) string { return b.originals.At(int(items[row])) })
	b.originals = bulk.List[string]{}
	plain, err := b.plain.Build(ctx, ids, items)
	if err != nil {
		return nil, err
	}
	return b.kind.newIndex(plain, originals), nil
}
