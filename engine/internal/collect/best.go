package collect

import (
	"slices"

	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/order"
	"github.com/shortlist/shortlist/engine/internal/tuning"
)

// AddSorted takes a few matches in any order, and sorts them in place. It leaves out those that do not
// come after the ordering's start.
func (c *Collector) AddSorted(rows []uint32, o *order.Ordering) {
	if o.After != nil {
		rows = slices.DeleteFunc(rows, func(row uint32) bool { return !o.IsAfter(row) })
	}
	if !c.Skip(len(rows)) {
		slices.SortFunc(rows, o.Compare)
		c.Add(rows)
	}
}

// AddBest takes any number of matches in any order, which all come after the ordering's start. It has
// the effect of sorting them and calling Add, but sorts only what the page needs.
func (c *Collector) AddBest(env *exec.Env, rows []uint32, o *order.Ordering) {
	if c.Skip(len(rows)) {
		return
	}
	needed := min(c.skip+c.want, len(rows))
	c.candidates = findCandidates(env, c.candidates[:0], rows, needed, o)
	if env.Stopped() {
		return
	}
	sorter{o}.sortWindow(c.candidates, c.skip, needed)
	for _, best := range c.candidates[c.skip:needed] {
		c.rows = append(c.rows, best.row)
	}
	c.want -= needed - c.skip
	c.skip = 0
}

// findCandidates appends to an empty list some of the rows, among which are the needed best ones.
//
// It keeps up to twice as many as it needs, and then drops the worse half. The worst that remains
// becomes the threshold for the rows to come. That takes linear time on any input, which a heap does not.
func findCandidates(env *exec.Env, best []candidate, rows []uint32, needed int, o *order.Ordering) []candidate {
	s := sorter{o}
	firstIsExact := len(o.Keys) > 0 && o.Keys[0].Exact()
	threshold := uint64(order.Last) // the first abbreviation of best[needed-1], once trimmed
	trimmed := false
	for len(rows) > 0 && !env.Stopped() {
		// Later rows tend to have higher scores and ids. Meeting the best first tightens the threshold sooner.
		var batch []uint32
		batch, rows = CutBatch(rows, tuning.BatchRows, o.Descending)
		for i, first := range o.Abbreviations(env, batch) {
			if first > threshold {
				continue
			}
			next := candidate{first: first, row: batch[i]}
			// A row with the last possible value shares its abbreviation with those that have none, and must
			// come before them. Its second abbreviation stays 0.
			if firstIsExact && (first != order.Last || o.Keys[0].Value(next.row).Missing) {
				next.second = o.SecondAbbreviation(next.row)
			}
			if trimmed && first == threshold && !s.less(&next, &best[needed-1]) {
				continue
			}
			best = append(best, next)
			if len(best) == 2*needed+tuning.TopKSlack {
				s.sortWindow(best, needed-1, needed)
				best = best[:needed]
				threshold = best[needed-1].first
				trimmed = true
			}
		}
		env.Work.RowsScored += len(batch)
	}
	return best
}

// CutBatch splits up to size rows off the start of a list, or off its end.
func CutBatch(rows []uint32, size int, fromEnd bool) (batch, rest []uint32) {
	size = min(size, len(rows))
	if fromEnd {
		return rows[len(rows)-size:], rows[:len(rows)-size]
	}
	return rows[:size], rows[size:]
}
