package query

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/aggregate"
	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/harmony"
)

func (r *Runner) survey() aggregate.Survey {
	return aggregate.Survey{Counter: &r.counter, Sources: &r.sources}
}

// Sources returns what links have brought into the Runner's results so far, in order.
func (r *Runner) Sources() []harmony.Source { return r.sources.Sorted() }

// measure returns a measure whose answers can be counted, unless the query has already failed.
func (r *Runner) measure(name string) (*harmony.Measure, error) {
	if err := r.env.Err(); err != nil {
		return nil, err
	}
	m, err := harmony.Resolve(r.compiler.Version, name)
	if err != nil {
		return nil, err
	}
	if m.Kind.Scored {
		return nil, fault.Query("cannot count the answers to %s, a %s field: a measure is a tag, a flag or dynamic, and a number or a time can be counted only in bands", fault.Quote(name), m.Kind)
	}
	if !m.Kind.Tagged {
		return nil, fault.Query("cannot count the answers to %s, a %s field: a measure is a tag, a flag or dynamic", fault.Quote(name), m.Kind)
	}
	return m, nil
}

// Distribution counts the matches by their answers to a measure, in the order of tag values. base is how
// many gave any answer.
func (r *Runner) Distribution(where *expr.Filter, name string) (base int, counts []aggregate.ValueCount, err error) {
	n := r.compiler.Filter(where)
	m, err := r.measure(name)
	if err != nil {
		return 0, nil, err
	}
	base, counts = r.survey().Distribution(n, m)
	return base, counts, r.env.Err()
}

// Cross counts the matches by their answers to two measures.
func (r *Runner) Cross(where *expr.Filter, name, by string) (aggregate.Table, error) {
	n := r.compiler.Filter(where)
	first, err := r.measure(name)
	if err != nil {
		return aggregate.Table{}, err
	}
	second, err := r.measure(by)
	if err != nil {
		return aggregate.Table{}, err
	}
	table := r.survey().Cross(n, [2]*harmony.Measure{first, second})
	return table, r.env.Err()
}

// Mean returns how many matches answered a measure or have a number, and the mean of that, or 0 if none did.
func (r *Runner) Mean(where *expr.Filter, name string) (base int, mean float64, err error) {
	if r.isNumber(name) {
		summary, err := r.Summarize(where, name)
		return summary.Count, summary.Mean, err
	}
	n := r.compiler.Filter(where)
	m, err := r.measure(name)
	if err != nil {
		return 0, 0, err
	}
	base, mean = r.survey().Mean(n, m)
	return base, mean, r.env.Err()
}

func (r *Runner) isNumber(name string) bool {
	def, defined := r.compiler.Version.Schema.Definition(name)
	return defined && def.Kind.Scored && !def.Kind.Temporal
}

// Measures returns the fields that the data has named and that any match has answered, in order of name.
// Each has its base as its count.
func (r *Runner) Measures(where *expr.Filter) ([]aggregate.ValueCount, error) {
	v := r.compiler.Version
	n := r.compiler.Filter(where)
	for _, f := range v.Fields {
		if f.Kind.Prefix && f.Unbuilt && v.Live.Len() > 0 {
			r.env.Fail(fmt.Errorf("%w: the %s field %q is new or changed since the last rebuild", fault.ErrNotBuilt, f.Kind, f.Name))
		}
	}
	n.Materialize()

	var answered []aggregate.ValueCount
	for f := range v.NamedFields {
		m, err := harmony.Resolve(v, f.Name)
		r.env.Fail(err)
		if r.env.Stopped() {
			break
		}
		if base := aggregate.Base(n, m); base > 0 {
			answered = append(answered, aggregate.ValueCount{Value: f.Name, Count: base})
		}
	}
	slices.SortFunc(answered, func(a, b aggregate.ValueCount) int { return cmp.Compare(a.Value, b.Value) })
	return answered, r.env.Err()
}
