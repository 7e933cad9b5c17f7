package match

import (
	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/tuning"
	"github.com/shortlist/shortlist/index"
)

// An Estimate is what is known of a condition before its rows are found. It only steers the planner,
// except that First and Last are always true bounds, and Size is true if Exact is set.
type Estimate struct {
	Size  int
	Exact bool
	// No match lies outside [First, Last].
	First, Last uint32

	Form Form
	// Repeats is set if AppendRows may give a row twice.
	Repeats bool

	ProbeCost  tuning.Cost // of testing one row
	FindCost   tuning.Cost // of finding all the matches
	RefineCost tuning.Cost // of replacing a guess with a true estimate; 0 if it is no guess
}

// A Form says whether a condition's matches are cheaper to find as a list or as a bitmap.
type Form uint8

// The forms.
const (
	BySize   Form = iota // a list if they are few
	AsList               // always a list
	AsBitmap             // always a bitmap
)

// Rough reports whether the estimate is a guess that refining would improve.
func (e *Estimate) Rough() bool { return e.RefineCost > 0 }

// Include adds a stored set to the size, bounds and cost of an estimate.
func (e *Estimate) Include(set index.Set) {
	first, last := set.Bounds()
	e.Size += set.Len()
	e.First = min(e.First, first)
	e.Last = max(e.Last, last)
	if set.Dense() != nil {
		e.FindCost += tuning.OpenSet + tuning.StorePasses*passCost(first, last)
	} else {
		e.FindCost += tuning.OpenSet + float64(set.Len())*tuning.ListRow
	}
}

// Words returns how many words one pass over a bitmap reads within the estimate's bounds.
func (e *Estimate) Words() int { return wordsBetween(e.First, e.Last) }

// PassCost returns the cost of reading those words.
func (e *Estimate) PassCost() tuning.Cost { return passCost(e.First, e.Last) }

// StoreCost returns the cost of writing those words.
func (e *Estimate) StoreCost() tuning.Cost { return tuning.StorePasses * e.PassCost() }

func passCost(first, last uint32) tuning.Cost {
	return float64(wordsBetween(first, last)) * tuning.ReadWord
}

func wordsBetween(first, last uint32) int {
	return int(last-min(first, last))/64 + tuning.PartialPageWords
}

// sortingIsCheaper reports whether sorting is the cheaper way to drop the repeats from some rows
// within bounds. The other way is to pass them through a bitmap.
func sortingIsCheaper(rows int, first, last uint32) bool {
	return float64(rows)*tuning.DeduplicateSorts*tuning.SortRow < tuning.CombinePasses*passCost(first, last)
}

// sizeOfShare turns a fraction of all items into a size. It is never 0, which only an exact size may be.
func sizeOfShare(env *exec.Env, share float64) int {
	return max(1, int(share*float64(env.Live.Len())))
}
