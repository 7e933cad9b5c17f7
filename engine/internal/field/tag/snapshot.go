package tag

import (
	"context"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/bulk"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/field/postings"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/engine/internal/wire"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// Write writes the values in order, each with its set.
func (x *tagIndex) Write(w *wire.Writer, _ *sorted.Keys) { x.postings.Write(w) }

func (indexer) Read(_ context.Context, def *field.Def, d *wire.Decoder, ids *sorted.Keys) (field.Index, error) {
	values, sets, err := readSets(def, d, ids.Len())
	if err != nil {
		return nil, err
	}
	return load(def, ids.Len(), values, sets)
}

// readSets reads values, and the set of each among so many items.
func readSets(def *field.Def, d *wire.Decoder, items int) (values []sorted.Key, sets []index.Set, err error) {
	values, sets = postings.Read(d, items)
	if d.Format == wire.Format1 && def.Fold && d.Err() == nil {
		values, sets = refold(values, sets)
	}
	return values, sets, d.Err()
}

// refold folds some values again, and merges the rows of those that become equal.
func refold(values []sorted.Key, sets []index.Set) ([]sorted.Key, []index.Set) {
	changes := func(key sorted.Key) bool { return value.FoldTag(key) != key }
	if !slices.ContainsFunc(values, changes) {
		return values, sets
	}
	var folded bulk.Dictionary
	rowsByCode := make([][]uint32, len(values))
	for i, key := range values {
		code := folded.Code(value.FoldTag(key))
		rowsByCode[code] = sets[i].AppendRows(rowsByCode[code])
	}
	values, rows := folded.SortedWithRows(rowsByCode)
	return values, postings.SetsOf(rows)
}
