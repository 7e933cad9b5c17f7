package tag

import (
	"context"
	"errors"

	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/wire"
	"github.com/shortlist/shortlist/sorted"
)

// Write writes the values in order, each with its set.
func (x *tagIndex) Write(w *wire.Writer, _ *sorted.Keys) {
	w.Keys(&x.postings.Values, func(code uint32) { w.Set(x.postings.Set(code)) })
}

func (indexer) Read(_ context.Context, def *field.Def, d *wire.Decoder, ids *sorted.Keys) (field.Index, error) {
	values, rows, err := readSets(d, ids.Len())
	if err != nil {
		return nil, err
	}
	return load(def, ids.Len(), values, rows)
}

// readSets reads values, and the rows of each among so many items.
func readSets(d *wire.Decoder, items int) (values []sorted.Key, rows [][]uint32, err error) {
	values = d.Keys(func() {
		set := d.Set(items)
		if len(set) == 0 {
			d.Fail(errors.New("a value has no items"))
		}
		rows = append(rows, set)
	})
	return values, rows, d.Err()
}
