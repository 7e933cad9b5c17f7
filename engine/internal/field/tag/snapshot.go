package tag

import (
	"context"
	"errors"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/bulk"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/engine/internal/wire"
	"github.com/shortlist/shortlist/sorted"
)

// Write writes the values in order, each with its set.
func (x *tagIndex) Write(w *wire.Writer, _ *sorted.Keys) {
	w.Keys(&x.postings.Values, func(code uint32) { w.Set(x.postings.Set(code)) })
}

func (indexer) Read(_ context.Context, def *field.Def, d *wire.Decoder, ids *sorted.Keys) (field.Index, error) {
	values, rows, err := readSets(def, d, ids.Len())
	if err != nil {
		return nil, err
	}
	return load(def, ids.Len(), values, rows)
}

// readSets reads values, and the rows of each among so many items.
func readSets(def *field.Def, d *wire.Decoder, items int) (values []sorted.Key, rows [][]uint32, err error) {
	values = d.Keys(func() {
		set := d.Set(items)
		if len(set) == 0 {
			d.Fail(errors.New("a value has no items"))
		}
		rows = append(rows, set)
	})
	if d.Format == wire.Format1 && def.Fold && d.Err() == nil {
		values, rows = refold(values, rows)
	}
	return values, rows, d.Err()
}

// refold folds some values again, and merges the rows of those that become equal.
func refold(values []sorted.Key, rows [][]uint32) ([]sorted.Key, [][]uint32) {
	changes := func(key sorted.Key) bool { return value.FoldTag(key) != key }
	if !slices.ContainsFunc(values, changes) {
		return values, rows
	}
	var folded bulk.Dictionary
	rowsByCode := make([][]uint32, len(values))
	for i, key := range values {
		code := folded.Code(value.FoldTag(key))
		rowsByCode[code] = append(rowsByCode[code], rows[i]...)
	}
	for code, merged := range rowsByCode {
		slices.Sort(merged)
		rowsByCode[code] = slices.Compact(merged)
	}
	return folded.SortedWithRows(rowsByCode)
}
