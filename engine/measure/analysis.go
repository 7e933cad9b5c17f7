package measure

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/internal/estimate"
	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/query"
	"github.com/shortlist/shortlist/engine/internal/weighted"
)

const (
	defaultConfidence = 0.95
	maxNets           = 1000
)

// An Analysis is a [Scope] whose results have weighted figures, intervals and tests beside their counts.
// It is immutable, and each call reads the collection as it is then. An argument that is not valid makes
// every result an [engine.ErrQuery].
type Analysis[K engine.ID] struct {
	scope      Scope[K]
	settings   query.Analysis
	confidence float64 // 0 for the default
	err        error
}

// Weighted returns the analysis of the scope by the weights in an [engine.Number] field.
//
// A respondent with a weight of 0 is counted, and adds nothing. If anyone in a result's base has no weight,
// or one that is negative or infinite, the result is an [engine.ErrQuery].
func (s Scope[K]) Weighted(field string) Analysis[K] {
	a := Analysis[K]{scope: s, settings: query.Analysis{Weight: field}}
	if field == "" {
		return a.failing(fault.Query("the weight has no field"))
	}
	return a
}

// Unweighted returns the analysis in which every respondent weighs 1.
func (s Scope[K]) Unweighted() Analysis[K] { return Analysis[K]{scope: s} }

func (a Analysis[K]) failing(err error) Analysis[K] {
	a.err = cmp.Or(a.err, err)
	return a
}

// Scoped returns the same analysis of those of its respondents who pass all the filters.
func (a Analysis[K]) Scoped(filters ...engine.Filter) Analysis[K] {
	a.scope = a.scope.Scoped(filters...)
	return a
}

// Confidence returns the analysis with another level for its intervals and tests. The default is 0.95.
func (a Analysis[K]) Confidence(level float64) Analysis[K] {
	if valid := level >= 0.5 && level <= 0.9999; !valid {
		return a.failing(fault.Query("the confidence %g is not from 0.5 to 0.9999", level))
	}
	a.confidence = level
	return a
}

// Net returns the analysis with one more line for a measure, after its values. The line counts those who
// gave any of some answers, such as the top two of a scale. It follows links, and counts nobody twice.
func (a Analysis[K]) Net(measure, name string, values ...string) Analysis[K] {
	nets := a.settings.Nets[measure]
	switch {
	case name == "" || len(values) == 0:
		return a.failing(fault.Query("a net of %s needs a name and some values", fault.Quote(measure)))
	case len(values) > expr.MaxValues:
		return a.failing(expr.TooManyValues())
	case len(nets) == maxNets:
		return a.failing(fault.Query("%s has more than the limit of %d nets", fault.Quote(measure), maxNets))
	}
	nets = append(slices.Clip(nets), weighted.Net{Name: name, Values: slices.Clone(values)})
	a.settings.Nets = withEntry(a.settings.Nets, measure, nets)
	return a
}

// NetPromoter returns the analysis with net promoter scores in place of means. Answers are from 0 to 10, and
// the score is the percentage who gave 9 or 10 less the percentage who gave 6 or below.
func (a Analysis[K]) NetPromoter() Analysis[K] {
	a.settings.NetPromoter = true
	return a
}

// Banded returns the analysis in which a number or a time is counted like a measure, by its bands.
// They come in ascending order, without those that count nobody.
func (a Analysis[K]) Banded(bands Bands) Analysis[K] {
	a.settings.Bands = withEntry(a.settings.Bands, bands.field, bands.banding)
	return a
}

func withEntry[V any](entries map[string]V, name string, entry V) map[string]V {
	copied := map[string]V{}
	maps.Copy(copied, entries)
	copied[name] = entry
	return copied
}

func (a Analysis[K]) estimator() estimate.Estimator {
	return estimate.New(cmp.Or(a.confidence, defaultConfidence))
}

// ask runs one query on the analysis's respondents, and returns what links brought into it.
func (a Analysis[K]) ask(ctx context.Context, question func(*query.Runner, *expr.Filter) error) ([]Source, error) {
	if a.err != nil {
		return nil, a.err
	}
	return ask(ctx, a.scope.store.current(), a.scope.where, question)
}
