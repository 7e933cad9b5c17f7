package engine

import (
	"context"
	"fmt"
	"strings"
)

// An Explanation is the account of one run of a query. Its wording is for people and may change.
type Explanation struct {
	// Plan is how the page was found:
	//   - "walk": by following the order and testing each item;
	//   - "pick": by finding all matches and picking the best;
	//   - "head": by picking from only the matches that can lie near the start of the order;
	//   - "scan": by finding all matches and then following the order, from near the page;
	//   - "none": the page was known to be empty.
	Plan string `json:"plan"`
	// Sets are the filter's conditions, smallest first.
	Sets []SetSize `json:"sets"`
	// Steps are what was done, including any plan that was given up.
	Steps []string `json:"steps"`
	// Work counts all of it.
	Work Work `json:"work"`
}

// A SetSize is one condition and how many items pass it. For several values of a [Tags] field, an
// item counts once for each, and for [Contains] it is an estimate.
type SetSize struct {
	Condition string `json:"condition"`
	Size      int    `json:"size"`
}

// Work counts what a query did. Unlike its time, it is the same on every run.
type Work struct {
	RowsWalked    int `json:"rowsWalked"`    // taken from an order to be tested
	RowsProbed    int `json:"rowsProbed"`    // tests of one item against one condition
	RowsListed    int `json:"rowsListed"`    // read out of sets
	RowsScored    int `json:"rowsScored"`    // compared by score in a pick
	WordsRead     int `json:"wordsRead"`     // of 64 items each, by the vector kernels
	SetsOpened    int `json:"setsOpened"`    // of values, for their size or items
	BlocksSkipped int `json:"blocksSkipped"` // of an order, passed over or counted whole
}

// Explain runs a query and reports how it was answered.
func (v View[K]) Explain(ctx context.Context, q Query) (Explanation, error) {
	request, runner, err := v.startQuery(ctx, &q)
	if err != nil {
		return Explanation{}, err
	}
	defer runner.Close()
	trace, err := runner.Explain(&request)
	if err != nil {
		return Explanation{}, err
	}
	e := Explanation{
		Plan:  trace.Plan.String(),
		Sets:  []SetSize{},
		Steps: append([]string{}, trace.Steps...),
		Work:  Work(trace.Work),
	}
	for _, set := range trace.Sets {
		e.Sets = append(e.Sets, SetSize(set))
	}
	return e, nil
}

// String lays the explanation out in a few lines.
func (e Explanation) String() string {
	var sets []string
	for _, set := range e.Sets {
		sets = append(sets, fmt.Sprintf("%s (%d)", set.Condition, set.Size))
	}
	text := "plan:  " + e.Plan
	addLine := func(label, content string) {
		if content != "" {
			text += "\n" + label + content
		}
	}
	addLine("sets:  ", strings.Join(sets, ", "))
	addLine("steps: ", strings.Join(e.Steps, "; "))
	addLine("work:  ", strings.Join(e.Work.phrases(), ", "))
	return text
}

// phrases describes each count that is above zero.
func (w Work) phrases() []string {
	var phrases []string
	add := func(count int, of string) {
		if count > 0 {
			phrases = append(phrases, fmt.Sprintf("%d %s", count, of))
		}
	}
	add(w.WordsRead, "words read")
	add(w.RowsWalked, "rows walked")
	add(w.RowsProbed, "probes")
	add(w.RowsListed, "rows listed")
	add(w.RowsScored, "rows scored")
	add(w.SetsOpened, "sets opened")
	add(w.BlocksSkipped, "blocks skipped")
	return phrases
}
