package exec

import "fmt"

// A Plan is a way to find a page.
type Plan uint8

// The plans.
const (
	Auto Plan = iota // the planner's choice
	Walk             // follow the order, testing each row against the filter
	Pick             // find all matches, then pick the best
	Scan             // find all matches as a bitmap, then follow the order, skipping or counting whole blocks
	Head             // pick from the matches in the range of rows that the order starts with
)

func (p Plan) String() string { return [...]string{"none", "walk", "pick", "scan", "head"}[p] }

// Work counts what a query did.
type Work struct {
	RowsWalked    int // taken from an order to be tested
	RowsProbed    int // tests of one row against one condition
	RowsListed    int // read out of sets
	RowsScored    int // compared by score in a pick
	WordsRead     int // of bitmaps, by the vector kernels
	SetsOpened    int // of values, for their size or rows
	BlocksSkipped int // of an order, passed over or counted whole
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

// Note adds a step to the trace, if there is one. It takes one plain number, so that nothing is
// allocated when there is not.
func (e *Env) Note(format string, number int) {
	if e.Trace != nil {
		e.Trace.Steps = append(e.Trace.Steps, fmt.Sprintf(format, number))
	}
}

// Finished records that a plan ran to its end.
func (e *Env) Finished(p Plan) {
	if e.Trace != nil && e.Trace.Plan == Auto {
		e.Trace.Plan = p
	}
}
