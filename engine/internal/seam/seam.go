// Package seam lets the packages beside engine see inside its types, which nothing else can.
package seam

import (
	"cmp"
	"context"
	"errors"

	"github.com/shortlist/shortlist/engine/internal/plan"
	"github.com/shortlist/shortlist/engine/internal/store"
)

// Sealed is the underlying type of a public type whose insides those packages need. It gives that
// type no exported field or method.
type Sealed[T any] struct {
	inside T
}

// Seal returns what converts to a public type.
func Seal[T any](inside T) Sealed[T] { return Sealed[T]{inside} }

// Open returns the inside of a public type.
func Open[T any, Public ~struct{ inside T }](public Public) T { return Sealed[T](public).inside }

// A View is the inside of an engine.View.
type View struct {
	Collection *store.Collection // nil in the zero View
	store.View
	Force      plan.Plan
	Harmonized bool
}

// ViewOf returns a collection as it is now.
func ViewOf(c *store.Collection) View { return View{Collection: c, View: c.Current()} }

// Usable reports why the view's version cannot be read, if so.
func (v View) Usable() error {
	if v.Collection == nil {
		return errors.New("the zero View belongs to no collection")
	}
	return cmp.Or(v.Collection.DB().Err(), v.Err)
}

// Start returns a run on the view, which the caller closes.
func (v View) Start(ctx context.Context) (*plan.Run, error) {
	if err := v.Usable(); err != nil {
		return nil, err
	}
	return plan.Start(ctx, plan.Target{
		Version: v.Version, Name: v.Collection.Name(), Feeds: v.Collection.Feeds(), Force: v.Force, Harmonized: v.Harmonized,
	}), nil
}

// EachPlan returns, for tests, a view once as it is and once forced to each plan.
func EachPlan[Public ~struct{ inside View }](view Public) map[string]Public {
	views, forced := map[string]Public{"chosen": view}, Open(view)
	for _, forced.Force = range [...]plan.Plan{plan.Walk, plan.Pick, plan.Scan, plan.Head} {
		views[forced.Force.String()] = Public(Seal(forced))
	}
	return views
}
