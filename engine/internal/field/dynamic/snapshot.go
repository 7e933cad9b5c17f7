package dynamic

import (
	"context"
	"errors"
	"strings"

	"github.com/shortlist/shortlist/engine/internal/bulk"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/field/tag"
	"github.com/shortlist/shortlist/engine/internal/wire"
	"github.com/shortlist/shortlist/sorted"
)

// Write writes all the names in order, and then the values under each as a tag field does.
func (g *group) Write(w *wire.Writer, ids *sorted.Keys) {
	w.Count(g.Len())
	for f := range g.All {
		w.Text(f.Name)
	}
	for number := range bulk.InOrder(&g.names) {
		g.members.Get(number).tags.Write(w, ids)
		if !w.Continue() {
			return
		}
	}
}

func (indexer) Read(_ context.Context, def *field.Def, d *wire.Decoder, ids *sorted.Keys) (field.Index, error) {
	names := make([]sorted.Key, d.Count())
	for i := range names {
		names[i].S = d.Text()
		if !strings.HasPrefix(names[i].S, def.Name) {
			d.Fail(errors.New("a name lacks its field's prefix"))
		}
	}
	if err := d.Err(); err != nil {
		return nil, err
	}
	return load(def, ids.Len(), names, func(_ string, tags *tag.Sparse) (int, error) { return tags.Read(d, ids.Len()) })
}
