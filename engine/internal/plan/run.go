// Package plan answers queries on one version of a collection.
//
// A query passes through these files in turn:
//
//	find.go      is the way in, and shows the whole
//	compile.go   resolves names and values, giving a tree of nodes over sets
//	estimate.go  works out each node's size and the cost of each way to use it
//	list.go      does both for a list of values, which may be too long to look at in full
//	emit.go      cuts an order that is not stored (ordering.go, compare.go) into ones that are
//	choose.go    chooses a plan, and another if that one runs over its budget (budget.go)
//	walk.go      follows an order (route.go), testing rows (sift.go), until the page is full
//	pick.go      takes all matches (evaluate.go) and picks the page from them by score
//	head.go      does so with only the matches that can lie near the start of the order
//
// The survey calls (distribution.go, cross.go, mean.go) count the same nodes, and question.go has their
// conditions follow links.
//
// Estimates only steer. Every plan gives the same answer, which the model tests check by forcing each.
package plan

import (
	"context"
	"sync"

	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/index"
)

// A Plan is a way to find a page.
type Plan uint8

// The plans.
const (
	Auto Plan = iota // the planner's choice
	Walk             // follow the order, testing each row against the filter
	Pick             // find all matches, then pick the best
	Scan             // find all matches as words, then follow the order, skipping or counting whole blocks
	Head             // pick from the matches in the band of rows that the order starts with
)

func (p Plan) String() string { return [...]string{"none", "walk", "pick", "scan", "head"}[p] }

// A Run is the working memory of one query. Runs are pooled, so a query allocates nothing once the
// pool is warm.
//
// Its methods keep the first error in err and go on with empty sets, and the exported ones return it.
type Run struct {
	ctx   context.Context
	v     *state.Version
	name  string
	feeds map[string]string
	err   error
	force Plan
	trace *Trace // nil unless explaining
	work  Work
	// probing is the cost of all the tests of rows so far.
	probing cost

	harmonized bool
	sources    []Source

	page       []uint32
	skip, want int // matches still to pass over, and then to add to page

	nodes           []*node // the first used of them are in use
	used            int
	buffers         []*buffer // all there are
	idle            []*buffer
	operands        []*index.Dense
	hits            []uint32
	gathered        []uint64
	numbers         []uint32
	entries         []entry
	sums            []float64
	keys            []key
	start, position []sortValue
	bytes           []byte
	tallies         []valueTally
	counts          []int32
}

// A buffer holds one intermediate result, in either form.
type buffer struct {
	words index.Scratch
	rows  []uint32
	keys  keySet
}

var runs = sync.Pool{New: func() any { return new(Run) }}

// A Target is what a Run works on.
type Target struct {
	Version *state.Version
	Name    string            // of the collection, which cursors are bound to
	Feeds   map[string]string // the authors' field of each feed that the program has declared
	Force   Plan
	// Harmonized makes conditions follow the links between values and between measures.
	Harmonized bool
}

// Start returns a Run on a version. The caller must close it.
func Start(ctx context.Context, t Target) *Run {
	x := runs.Get().(*Run)
	x.ctx, x.v, x.name, x.feeds, x.force, x.err = ctx, t.Version, t.Name, t.Feeds, t.Force, ctx.Err()
	x.harmonized, x.sources, x.probing = t.Harmonized, nil, 0
	return x
}

// Close gives back the Run's memory, without keeping the version alive.
func (x *Run) Close() {
	for _, n := range x.nodes[:x.used] {
		n.reset()
	}
	clear(x.operands[:cap(x.operands)])
	clear(x.keys)
	clear(x.position)
	x.ctx, x.v, x.trace, x.work, x.used = nil, nil, nil, Work{}, 0
	x.idle = append(x.idle[:0], x.buffers...)
	runs.Put(x)
}

func (x *Run) fail(err error) {
	if x.err == nil {
		x.err = err
	}
}

// stopped reports whether the query has failed or its context has ended.
func (x *Run) stopped() bool {
	if x.err == nil {
		x.err = x.ctx.Err()
	}
	return x.err != nil
}

func (x *Run) borrow() *buffer {
	if len(x.idle) == 0 {
		b := new(buffer)
		x.buffers = append(x.buffers, b)
		return b
	}
	b := x.idle[len(x.idle)-1]
	x.idle = x.idle[:len(x.idle)-1]
	b.words.Reset()
	b.rows = b.rows[:0]
	return b
}

func (x *Run) giveBack(b *buffer) {
	if b != nil {
		x.idle = append(x.idle, b)
	}
}
