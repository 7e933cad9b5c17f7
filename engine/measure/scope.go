package measure

import (
	"context"
	"math"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/internal/aggregate"
	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/query"
	"github.com/shortlist/shortlist/engine/internal/seam"
	"github.com/shortlist/shortlist/engine/internal/tabulate"
)

// A Scope is a description of some respondents. It is immutable, and each call reads the collection
// as it is then. An unknown measure is an [engine.ErrQuery] with the nearest name.
type Scope[K engine.ID] struct {
	store *Store[K]
	where engine.Filter
}

// A Source is a stored answer that counted only because of a link, and what it counted for. The
// values are empty where any answer to the measure did.
type Source struct {
	// Field and Value are the answer as it is stored.
	Field string `json:"field"`
	Value string `json:"value"`
	// ForField and ForValue are what was asked for.
	ForField string `json:"forField"`
	ForValue string `json:"forValue"`
}

// Scoped returns a narrower scope: the respondents in this one who also pass all the filters.
func (s Scope[K]) Scoped(filters ...engine.Filter) Scope[K] {
	return s.store.Scoped(s.where, engine.And(filters...))
}

func (s Scope[K]) view() engine.View[K] { return engine.View[K](seam.Seal(s.store.current())) }

// Count returns how many respondents are in the scope.
func (s Scope[K]) Count(ctx context.Context) (int, error) { return s.view().Count(ctx, s.where) }

// IDs returns the ids of the respondents in the scope, in ascending order.
func (s Scope[K]) IDs(ctx context.Context) ([]K, error) {
	page, err := s.view().Find(ctx, engine.Query{Where: s.where, Limit: math.MaxInt, SkipTotal: true})
	return page.IDs, err
}

// Sources returns what links add to the scope's filters, and so to Count and IDs.
func (s Scope[K]) Sources(ctx context.Context) ([]Source, error) {
	return ask(ctx, s.store.current(), s.where, func(runner *query.Runner, where *expr.Filter) error {
		_, err := runner.Find(&expr.Query{Where: where, SkipTotal: true})
		return err
	})
}

// ask runs one query on a view, and returns what links brought into it.
func ask(ctx context.Context, view seam.View, where engine.Filter, question func(*query.Runner, *expr.Filter) error) (sources []Source, err error) {
	runner, err := view.Start(ctx)
	if err != nil {
		return nil, err
	}
	defer runner.Close()
	if err := question(runner, seam.Open(where)); err != nil {
		return nil, err
	}
	for _, source := range runner.Sources() {
		sources = append(sources, Source(source))
	}
	return sources, nil
}

// Measures returns the names of the dynamic fields that anyone in the scope has answered, in natural
// order, each with its base as the count.
func (s Scope[K]) Measures(ctx context.Context) ([]engine.ValueCount, error) {
	var asked []aggregate.ValueCount
	_, err := ask(ctx, s.store.current(), s.where, func(runner *query.Runner, where *expr.Filter) (err error) {
		asked, err = runner.Measures(where)
		return err
	})
	if err != nil {
		return nil, err
	}
	return converted(tabulate.Natural(asked)), nil
}

// An Average is the mean answer to a measure.
type Average struct {
	// Base is how many respondents answered. If none did, Mean is 0.
	Base int
	Mean float64
	// Sources lists what links added, to the scope and to the answers.
	Sources []Source
}

// Mean averages a measure, or an [engine.Number] field. Each respondent counts once: one who gave
// several numbers counts with their mean. An answer that is equated with a number counts as that
// number, and any other that is not one is an [engine.ErrQuery] that shows it.
func (s Scope[K]) Mean(ctx context.Context, measure string) (a Average, err error) {
	a.Sources, err = ask(ctx, s.store.current(), s.where, func(runner *query.Runner, where *expr.Filter) (err error) {
		a.Base, a.Mean, err = runner.Mean(where, measure)
		return err
	})
	if err != nil {
		return Average{}, err
	}
	return a, nil
}
