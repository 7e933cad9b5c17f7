package mirror

import (
	"context"
	"iter"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/engine/internal/query"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/engine/internal/value"
)

// compareChunk is how many items a check holds in memory at once.
const compareChunk = 4096

func (t *items[T, K]) compare(ctx context.Context, v *state.Version) ([]Difference, error) {
	var found []Difference
	var chunk edit
	inSource := make([]bool, v.IDs.Rows())
	compareChunkNow := func() error {
		for _, op := range chunk.ops {
			if row, exists := v.IDs.Row(op.ID); exists {
				inSource[row] = true
			}
		}
		differences, err := t.differences(ctx, v, edit{ops: lastOfEachItem(chunk.ops)})
		found = append(found, differences...)
		chunk = edit{}
		return err
	}

	all := func() iter.Seq2[T, error] { return t.config.All(ctx) }
	err := each(ctx, "All", all, func(item T) error {
		if err := t.put(&chunk, item); err != nil || len(chunk.ops)+len(chunk.leftOut) < compareChunk {
			return err
		}
		return compareChunkNow()
	})
	if err != nil {
		return nil, err
	}
	if err := compareChunkNow(); err != nil {
		return nil, err
	}
	for _, row := range v.Live.AppendRows(nil) {
		if !inSource[row] {
			found = append(found, Difference{ID: value.OfID(v.Schema.ID, v.IDs.Key(row)).String(), Extra: true})
		}
	}
	return found, nil
}

func (t *items[T, K]) differences(ctx context.Context, v *state.Version, e edit) ([]Difference, error) {
	var found []Difference
	var inBoth []value.Value
	for _, op := range e.ops {
		id := value.OfID(v.Schema.ID, op.ID)
		_, indexed := v.IDs.Row(op.ID)
		inSource := op.Kind == mutation.Put
		if indexed && inSource {
			inBoth = append(inBoth, id)
		} else if indexed != inSource {
			found = append(found, Difference{ID: id.String(), Missing: inSource, Extra: indexed})
		}
	}

	// The source's items get a small index of their own, so that every kind of field compares alike.
	source, err := state.Empty(v.Schema).Apply(state.Change{Ops: e.ops, Now: v.Now})
	if err != nil {
		return nil, err
	}
	fields, err := differingFields(ctx, v, source, inBoth)
	if err != nil {
		return nil, err
	}
	for i, id := range inBoth {
		if len(fields[i]) > 0 {
			found = append(found, Difference{ID: id.String(), Fields: fields[i]})
		}
	}
	return found, nil
}

// differingFields returns, for each id, the fields in which two versions give it different values.
func differingFields(ctx context.Context, a, b *state.Version, ids []value.Value) ([][]string, error) {
	fields := make([][]string, len(ids))
	for _, name := range fieldNames(a, b) {
		inA, err := valuesIn(ctx, a, name, ids)
		if err != nil {
			return nil, err
		}
		inB, err := valuesIn(ctx, b, name, ids)
		if err != nil {
			return nil, err
		}
		for i := range ids {
			if !slices.Equal(inA[i], inB[i]) {
				fields[i] = append(fields[i], name)
			}
		}
	}
	return fields, nil
}

// fieldNames returns, in order, the names of the fields that are declared or used in any of some versions.
// A retained counter has no source to be compared with.
func fieldNames(versions ...*state.Version) []string {
	var names []string
	for _, v := range versions {
		for _, f := range v.Fields {
			if !f.Kind.Prefix && !f.Retained {
				names = append(names, f.Name)
			}
		}
		for f := range v.NamedFields {
			names = append(names, f.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// valuesIn returns each id's values in a field. In a version that lacks the field, none has any.
func valuesIn(ctx context.Context, v *state.Version, name string, ids []value.Value) ([][]string, error) {
	if _, known, err := v.Lookup(name); err != nil || !known {
		return make([][]string, len(ids)), err
	}
	runner := query.Start(ctx, query.Target{Version: v})
	defer runner.Close()
	return runner.Values(name, ids)
}
