// Package seam lets the packages beside engine see inside its public types, which no other package can.
package seam

import (
	"context"
	"errors"

	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/link"
	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/engine/internal/query"
	"github.com/shortlist/shortlist/engine/internal/store"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/engine/internal/watch"
	"github.com/shortlist/shortlist/sorted"
)

// Sealed is the underlying type of a public type whose inside those packages need. It gives that type no
// exported field or method.
type Sealed[T any] struct {
	inside T
}

// Seal returns a value that converts to a public type.
func Seal[T any](inside T) Sealed[T] { return Sealed[T]{inside} }

// Open returns the inside of a public type.
func Open[T any, Public ~struct{ inside T }](public Public) T { return Sealed[T](public).inside }

// Embedded is for a public struct that has other fields too. It must be embedded under an unexported
// alias, and then gives the struct no exported field or method.
type Embedded[T any] struct {
	inside T
}

// Embed returns a value to embed.
func Embed[T any](inside T) Embedded[T] { return Embedded[T]{inside} }

func (e Embedded[T]) open() T { return e.inside }

// OpenEmbedded returns what a public struct has embedded.
func OpenEmbedded[T any](public interface{ open() T }) T { return public.open() }

// Items is the inside of an engine.Collection.
type Items[T any] struct {
	Collection *store.Collection
	Watchers   *watch.Hub
	// Read makes op the Put of an item. Its error is an *engine.ItemError.
	Read func(item T, op *mutation.Op) error
}

// Follows is the inside of a feed.Feed or a feed.Topics.
type Follows struct {
	Collection *store.Collection
	Links      link.ID
	Author     field.Def
	Topics     bool
}

// ReaderKey returns the key under which a reader's follows and marker are stored.
func (f *Follows) ReaderKey(id value.Value) (sorted.Key, error) {
	return link.KeyOfReader(id, &f.Author, f.Topics)
}

// A View is the inside of an engine.View.
type View struct {
	Collection *store.Collection // nil in the zero View
	store.View
	Force      exec.Plan
	Harmonized bool
}

// ViewOf returns a collection as it is now.
func ViewOf(c *store.Collection) View { return View{Collection: c, View: c.Current()} }

// Usable returns the reason why the view's version cannot be read, or nil if it can.
func (v View) Usable() error {
	if v.Collection == nil {
		return errors.New("the zero View belongs to no collection")
	}
	if err := v.Collection.DB().Err(); err != nil {
		return err
	}
	return v.Err
}

// Start returns a runner for one query on the view. The caller closes it.
func (v View) Start(ctx context.Context) (*query.Runner, error) {
	if err := v.Usable(); err != nil {
		return nil, err
	}
	return query.Start(ctx, query.Target{
		Version:    v.Version,
		Name:       v.Collection.Name(),
		Feeds:      v.Collection.Feeds(),
		Force:      v.Force,
		Harmonized: v.Harmonized,
	}), nil
}

// EachPlan is for tests. It returns a view under the name "chosen", and forced to each plan under that
// plan's name.
func EachPlan[Public ~struct{ inside View }](view Public) map[string]Public {
	views := map[string]Public{"chosen": view}
	for _, plan := range [...]exec.Plan{exec.Walk, exec.Pick, exec.Scan, exec.Head} {
		forced := Open(view)
		forced.Force = plan
		views[plan.String()] = Public(Seal(forced))
	}
	return views
}
