// Package query answers a query on one version, by taking it through the stages in turn:
//
//	compile    gives names their meaning, and makes nodes and sort keys
//	match      estimates the nodes, and later finds their rows
//	plan       chooses a plan, and runs it into a collector
//	aggregate  counts facets, summaries and survey tables
//	cursor     writes where the page ended
//
// Each stage hands its result to the next and is not called back. They share only an [exec.Env].
package query

import (
	"context"
	"sync"

	"github.com/shortlist/shortlist/engine/internal/aggregate"
	"github.com/shortlist/shortlist/engine/internal/compile"
	"github.com/shortlist/shortlist/engine/internal/cursor"
	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/harmony"
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/engine/internal/state"
)

// A Target is what queries run on.
type Target struct {
	Version *state.Version
	Name    string            // of the collection, which cursors are bound to
	Feeds   map[string]string // the authors' field of each feed that the program has declared
	Force   exec.Plan
	// Harmonized makes conditions follow the links between values and between measures.
	Harmonized bool
}

// A Runner runs one query. Runners are pooled, so a query allocates only its result.
type Runner struct {
	name     string
	env      exec.Env
	compiler compile.Compiler
	counter  aggregate.Counter
	cursors  cursor.Codec
	sources  harmony.Sources
}

var runners = sync.Pool{New: func() any { return new(Runner) }}

// Start returns a Runner on a target. The caller must close it.
func Start(ctx context.Context, t Target) *Runner {
	r := runners.Get().(*Runner)
	r.name = t.Name
	r.env.Begin(ctx, &t.Version.IDs, t.Version.Live)
	r.env.Force = t.Force
	r.compiler = compile.Compiler{Env: &r.env, Version: t.Version, Feeds: t.Feeds}
	if t.Harmonized {
		r.compiler.Sources = &r.sources
	}
	return r
}

// Close gives back the Runner's memory, which then keeps no version alive.
func (r *Runner) Close() {
	r.env.End()
	r.cursors.Reset()
	r.compiler = compile.Compiler{}
	r.sources = harmony.Sources{}
	runners.Put(r)
}

// compiled is a query whose names and values have their meaning.
type compiled struct {
	where   *match.Node
	matches *match.Node // where, narrowed by the facets' choices
	scope   cursor.Scope
	facets  []compile.Facet
	cap     *compile.Cap // nil if there is none
}

func (r *Runner) compile(q *expr.Query) (c compiled, err error) {
	c.where = r.compiler.Filter(q.Where)
	c.scope = cursor.Scope{
		Collection: r.name,
		IDType:     r.compiler.Version.Schema.ID,
		Ordering:   r.compiler.Order(q.Order),
		Given:      q.Order,
	}
	c.cap = r.compiler.Cap(q.Cap, &c.scope.Ordering)
	c.facets = r.compiler.Facets(q.Facets)
	if err := r.env.Err(); err != nil {
		return c, err
	}
	c.matches = compile.Narrow(c.where, c.facets, nil)
	if q.After != "" && r.env.Err() == nil {
		c.scope.Ordering.After, err = r.cursors.Decode(&c.scope, q.After, c.matches)
		r.env.Fail(err)
	}
	return c, r.env.Err()
}
