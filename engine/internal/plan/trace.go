package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/expr"
)

// Work counts what a query did.
type Work struct {
	RowsWalked    int // taken from an order to be tested
	RowsProbed    int // tests of one row against one condition
	RowsListed    int // read out of sets
	RowsScored    int // compared by score in a pick
	WordsRead     int // by the fused kernels
	SetsOpened    int // of values, for their size or rows
	BlocksSkipped int // passed over or counted whole
}

// A Trace is the account of one query.
type Trace struct {
	Plan  Plan // the first that ran to its end; Auto if none was needed
	Sets  []SetSize
	Steps []string
	Work
}

// A SetSize is one condition and the size of its set.
type SetSize struct {
	Condition string
	Size      int
}

// Explain runs a query and returns its account.
func (x *Run) Explain(q Query) (*Trace, error) {
	x.trace = new(Trace)
	_, err := x.Find(q)
	x.trace.Work = x.work
	slices.SortStableFunc(x.trace.Sets, func(a, b SetSize) int { return cmp.Compare(a.Size, b.Size) })
	return x.trace, err
}

func (x *Run) traceSet(f *expr.Filter, n *node) {
	if x.trace != nil && x.err == nil {
		// Measuring the node itself would change the plan that is being explained.
		sized, work := n, x.work
		if n.kind == tagged {
			sized = &node{kind: tagged, postings: n.postings, tags: n.tags, unlisted: n.unlisted, numbers: slices.Clone(n.numbers)}
			sized.keys = slices.Clone(n.keys)
		}
		x.estimate(sized)
		x.measure(sized)
		x.work = work
		x.trace.Sets = append(x.trace.Sets, SetSize{Condition: fmt.Sprintf("%.200s", f), Size: sized.size})
	}
}

// note records a step. It takes one plain number so that nothing is allocated when not explaining.
func (x *Run) note(format string, number int) {
	if x.trace != nil {
		x.trace.Steps = append(x.trace.Steps, fmt.Sprintf(format, number))
	}
}

func (x *Run) finished(p Plan) {
	if x.trace != nil && x.trace.Plan == Auto {
		x.trace.Plan = p
	}
}
