package aggregate

import (
	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/field/postings"
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/engine/internal/tuning"
	"github.com/shortlist/shortlist/index"
)

// countBySets is count for the values with some codes. It intersects the set of each with the matches.
// exclusive says that no row is in two sets.
func (c *Counter) countBySets(n *match.Node, values *postings.Index, exclusive bool, codes []uint32, limit int) []codeCount {
	env := n.Env()
	s := setCounter{
		matches:   n,
		values:    values,
		exclusive: exclusive,
		limit:     limit,
		buffer:    env.Borrow(),
		result:    c.result[:0],
		threshold: 1,
		unclaimed: env.Live.Len(),
	}
	defer env.Release(s.buffer)
	if n.Exact {
		s.unclaimed = n.Size
	}

	// The dense sets come first. They are the large ones, so they raise the threshold soonest. With no
	// limit none of them can be left out, and they are counted several at a time.
	if limit == 0 && !n.IsEverything() {
		s.countAllDense(codes)
	} else {
		s.countEach(codes, true)
	}
	s.countEach(codes, false)
	c.result = s.result
	return c.result
}

// A setCounter counts the matches in one set after another, and leaves out the sets that cannot matter.
type setCounter struct {
	matches   *match.Node
	values    *postings.Index
	exclusive bool // no row is in two sets
	limit     int  // 0 for none
	buffer    *exec.Buffer

	result []codeCount
	// threshold is the least count that can still be among the commonest. A smaller set need not be read.
	threshold int
	// unclaimed is the most matches that any set yet to come can hold.
	unclaimed int
}

// countEach counts those of the values whose sets are dense, or else those whose sets are not.
func (s *setCounter) countEach(codes []uint32, dense bool) {
	for i, code := range codes {
		if s.unclaimed < s.threshold || i%tuning.CheckEverySets == 0 && s.matches.Env().Stopped() {
			return
		}
		set := s.values.Set(code)
		if (set.Dense() != nil) == dense && set.Len() >= s.threshold {
			s.add(code, s.matches.CountIn(set, s.buffer))
		}
	}
}

// countAllDense counts every value whose set is dense, several in each pass over the matches.
func (s *setCounter) countAllDense(codes []uint32) {
	env := s.matches.Env()
	for len(codes) > 0 && s.unclaimed > 0 && !env.Stopped() {
		var sets [tuning.SetsPerPass]*index.Dense
		var taken [tuning.SetsPerPass]uint32
		size := 0
		for ; len(codes) > 0 && size < len(sets); codes = codes[1:] {
			if dense := s.values.Set(codes[0]).Dense(); dense != nil {
				sets[size] = dense
				taken[size] = codes[0]
				size++
			}
		}
		if size == 0 {
			return
		}

		var counts [tuning.SetsPerPass]int
		s.matches.MaterializeBitmap().CountEach(counts[:size], sets[:size])
		env.Work.WordsRead += (1 + size) * s.matches.Words()
		for i, count := range counts[:size] {
			s.add(taken[i], count)
		}
	}
}

// add takes one value's count. Once the result is well past the limit, it is cut back to that.
func (s *setCounter) add(code uint32, count int) {
	if s.exclusive {
		s.unclaimed -= count
	}
	if count >= s.threshold {
		s.result = append(s.result, codeCount{code, count})
	}
	if s.limit > 0 && len(s.result)-s.limit >= s.limit/tuning.TrimCountsRatio {
		s.result = commonest(s.result, &s.values.Values, s.limit)
		s.threshold = s.result[s.limit-1].count
	}
}
