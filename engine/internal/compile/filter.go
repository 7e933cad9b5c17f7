// Package compile gives the names and values in a query their meaning in one version. It turns a filter
// into nodes, an order into sort keys, and a facet or a cap into the index that it reads.
//
// Every mistake in a query is found here, before any row is read. Errors are recorded in the query's
// [exec.Env], and a result must not be used until that has been checked.
package compile

import (
	"cmp"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/harmony"
	"github.com/shortlist/shortlist/engine/internal/hint"
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/engine/internal/state"
)

// A Compiler compiles the parts of one query.
type Compiler struct {
	Env     *exec.Env
	Version *state.Version
	// Feeds has the authors' field of each feed that the program has declared.
	Feeds map[string]string
	// Sources, unless nil, makes conditions follow the links between values and between measures, and
	// collects what those bring in.
	Sources *harmony.Sources

	whole    *expr.Filter // the filter in hand
	negated  bool         // the condition in hand is under an odd number of NOTs
	searches []search     // the others, for an order by relevance
	// or is the outermost part of the filter that offers alternatives to the condition in hand, or nil.
	or *expr.Filter
}

// Filter returns the prepared node for a filter. A nil filter matches every item.
func (c *Compiler) Filter(f *expr.Filter) *match.Node {
	c.whole = f
	return c.node(f).Prepare()
}

// node visits every condition, even one beside an empty set: a wrong name must fail whatever the data.
func (c *Compiler) node(f *expr.Filter) *match.Node {
	if f == nil {
		return match.Everything(c.Env)
	}
	c.Env.Fail(f.Err)
	if c.Env.Stopped() {
		return match.Nothing(c.Env)
	}
	if isOr := f.Op == expr.OpOr && !c.negated || f.Op == expr.OpAnd && c.negated; isOr && c.or == nil {
		c.or = f
		defer func() { c.or = nil }()
	}
	switch f.Op { //nolint:exhaustive // every other form is a single condition
	case expr.OpAnd:
		and := match.NewAnd(c.Env)
		for part := range f.Parts {
			and.Require(c.node(part))
		}
		return and.Node()
	case expr.OpOr:
		or := match.NewOr(c.Env)
		for part := range f.Parts {
			or.Add(c.node(part))
		}
		return or.Node()
	case expr.OpNot:
		and := match.NewAnd(c.Env)
		c.negated = !c.negated
		for part := range f.Parts {
			and.Exclude(c.node(part))
		}
		c.negated = !c.negated
		return and.Node()
	}

	if !c.Env.Reserve(len(f.Values) * exec.ValueBytes) {
		return match.Nothing(c.Env)
	}
	n, err := c.condition(f)
	if err != nil {
		c.Env.Fail(c.withAdvice(f, err))
		return match.Nothing(c.Env)
	}
	if c.Env.Trace != nil {
		c.trace(f)
	}
	return n
}

// withAdvice returns a better error for a condition that names no field, if there is one.
func (c *Compiler) withAdvice(f *expr.Filter, err error) error {
	if f.Op == expr.OpFeed || !errors.Is(err, fault.ErrQuery) {
		return err
	}
	if _, unknown := c.Version.Field(f.Field); unknown == nil {
		return err
	}
	return cmp.Or(hint.UnknownField(c.Version, c.whole, f), err)
}

// trace records the size of a valid condition. It measures a second node for the condition, and does not
// count that work, because measuring the query's own node would change the plan that is being explained.
func (c *Compiler) trace(f *expr.Filter) {
	work, searches := c.Env.Work, c.searches
	n, _ := c.condition(f) // it has just compiled
	n.Prepare().Refine()
	c.Env.Work, c.searches = work, searches

	const shownRunes = 200
	text := fmt.Sprintf("%.*s", shownRunes, f.Prefix(shownRunes*utf8.UTFMax))
	c.Env.Trace.Sets = append(c.Env.Trace.Sets, exec.SetSize{Condition: text, Size: n.Size})
}
