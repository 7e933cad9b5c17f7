package query

import (
	"cmp"
	"maps"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/aggregate"
	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/value"
)

// This file has the queries that are about one field.

// field returns the field with a name, unless the query has already failed.
func (r *Runner) field(name string) (field.Field, error) {
	if err := r.env.Err(); err != nil {
		return field.Field{}, err
	}
	return r.compiler.Version.Field(name)
}

// Suggest returns the commonest values of a tag, or words of a field, that start with a prefix, among the matches.
func (r *Runner) Suggest(where *expr.Filter, name, prefix string, limit int) ([]aggregate.ValueCount, error) {
	n := r.compiler.Filter(where)
	f, err := r.field(name)
	switch {
	case err != nil:
		return nil, err
	case !f.Kind.Tagged && !f.Kind.Ranked:
		return nil, fault.Query("cannot suggest values of %q, a %s field: it takes a tag or a words field", name, f.Kind)
	case limit < 0:
		return nil, fault.Query("the limit %d is negative", limit)
	}
	if err := f.CheckLength(value.Of(prefix)); err != nil {
		return nil, fault.Query("the prefix: %w", err)
	}
	counts := r.counter.Suggest(n, f, prefix, limit)
	return counts, r.env.Err()
}

// Summarize describes a field's scores among the matches.
func (r *Runner) Summarize(where *expr.Filter, name string) (aggregate.Summary, error) {
	n := r.compiler.Filter(where)
	f, err := r.summarized(name)
	if err != nil {
		return aggregate.Summary{}, err
	}
	summary := aggregate.Summarize(n, f)
	if err := r.env.Err(); err != nil {
		return aggregate.Summary{}, err
	}
	return summary, nil
}

// SummarizeBy is Summarize for each value of a tag.
func (r *Runner) SummarizeBy(where *expr.Filter, name, by string) ([]aggregate.ValueSummary, error) {
	n := r.compiler.Filter(where)
	f, err := r.summarized(name)
	if err != nil {
		return nil, err
	}
	groups, err := r.field(by)
	if err != nil {
		return nil, err
	}
	if !groups.Kind.Tagged {
		return nil, fault.Query("cannot summarize by %q, a %s field: it takes a tag or a flag", by, groups.Kind)
	}
	summaries := aggregate.SummarizeBy(n, f, groups.Tags())
	return summaries, r.env.Err()
}

func (r *Runner) summarized(name string) (field.Field, error) {
	f, err := r.field(name)
	if err == nil && !f.Kind.Scored {
		err = fault.Query("cannot summarize %q, a %s field: it takes a number or a time", name, f.Kind)
	}
	return f, err
}

// Values returns, for each id, the text of its values in a field.
func (r *Runner) Values(name string, ids []value.Value) ([][]string, error) {
	f, err := r.field(name)
	if err != nil {
		return nil, err
	}
	values := make([][]string, len(ids))
	askedAt := map[uint32][]int{} // for each row, the indexes at which its id was given
	for i, id := range ids {
		values[i] = []string{}
		row, found, err := r.compiler.Row(id)
		if err != nil {
			return nil, err
		}
		if found {
			askedAt[row] = append(askedAt[row], i)
		}
	}
	f.EachValue(&r.env, slices.Sorted(maps.Keys(askedAt)), func(row uint32, text string) {
		const stringBytes = 16
		if !r.env.Reserve(stringBytes * (len(askedAt[row]) - 1)) { // each repeat of an id has its values again
			return
		}
		for _, i := range askedAt[row] {
			values[i] = append(values[i], text)
		}
	})
	return values, r.env.Err()
}

// SearchedFields returns the fields that a search looks in.
func (r *Runner) SearchedFields(s *expr.Search) ([]field.Field, error) {
	if err := cmp.Or(r.env.Err(), s.Check()); err != nil {
		return nil, err
	}
	fields, _, err := r.compiler.SearchedFields(s)
	return fields, err
}
