package words

import (
	"slices"
	"unsafe"

	"github.com/shortlist/shortlist/engine/internal/analysis"
	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/order"
	"github.com/shortlist/shortlist/engine/internal/tuning"
	"github.com/shortlist/shortlist/index"
)

// A setScorer scores many rows at once, from the sets of one term after another. It keeps its memory for
// later queries.
type setScorer struct {
	// slots has, by row, the row's index in candidates plus one. It is 0 for every other row.
	slots      []uint32
	candidates []candidate
	rows       []uint32 // of the candidates

	// These list the candidates that have the term in hand, and those that have it in the field and tier in hand.
	inTerm, inField []uint32
	space, kept     []uint32
}

type candidate struct {
	score order.Score
	// The rest are about the term in hand.
	weighed     float64
	occurrences uint32
	tier        analysis.Tier
	hasTerm     bool
}

// bytesFor returns how much more memory scoring so many rows takes.
func (c *setScorer) bytesFor(env *exec.Env, rows int) int {
	const rowBytes, listsOfRows = 4, 3
	perCandidate := int(unsafe.Sizeof(candidate{})) + listsOfRows*rowBytes
	return rowBytes*max(0, env.IDs.Rows()-len(c.slots)) + perCandidate*max(0, rows-cap(c.candidates))
}

// forget drops the scores.
func (c *setScorer) forget() {
	for _, row := range c.rows {
		c.slots[row] = 0
	}
	c.rows = c.rows[:0]
}

// scoreOf returns nil for a row that is no candidate.
func (c *setScorer) scoreOf(row uint32) *order.Score {
	if int(row) >= len(c.slots) || c.slots[row] == 0 {
		return nil
	}
	return &c.candidates[c.slots[row]-1].score
}

// scoreAll replaces the scores with those of some rows. The search must have no phrase that an item may have.
func (c *setScorer) scoreAll(s *search, f *formula, rows []uint32) {
	c.forget()
	s.env.Reserve(c.bytesFor(s.env, len(rows)))
	c.slots = append(c.slots, make([]uint32, max(0, s.env.IDs.Rows()-len(c.slots)))...)
	c.candidates = append(c.candidates[:0], make([]candidate, len(rows))...)
	c.rows = append(c.rows, rows...)
	for i, row := range rows {
		c.slots[row] = uint32(i) + 1
	}

	for term := range s.wanted {
		for tier := range analysis.Tiers {
			for field, x := range s.fields {
				for _, code := range s.wanted[term].words[0][field].byTier[tier] {
					c.countWord(s.env, x, code)
				}
				c.endField(s.env, f, x, field, tier)
			}
		}
		c.endTerm(f, term)
	}
}

// countWord adds a word's occurrences to those of the candidates.
func (c *setScorer) countWord(env *exec.Env, x *wordIndex, code uint32) {
	if env.Stopped() {
		return
	}
	c.count(env, x.postings.Set(code), 1)
	// Bit i of a row's number of repeats is in repeats[i].
	key := x.postings.Values.Key(code)
	for bit := range x.repeats {
		if sliceCode, found := x.repeats[bit].Values.Row(key); found {
			c.count(env, x.repeats[bit].Set(sliceCode), 1<<bit)
		}
	}
}

func (c *setScorer) count(env *exec.Env, set index.Set, occurrences uint32) {
	env.Work.SetsOpened++
	env.Work.RowsListed += set.Len()
	for rows := range set.Batches(&c.space) {
		for _, row := range c.candidatesAmong(rows) {
			found := &c.candidates[c.slots[row]-1]
			if found.occurrences == 0 {
				c.inField = append(c.inField, row)
			}
			found.occurrences += occurrences
		}
	}
}

// candidatesAmong returns those of some rows that are candidates. It has no branch, which would be
// unpredictable: every row is stored, and only a candidate is kept.
func (c *setScorer) candidatesAmong(rows []uint32) []uint32 {
	kept := slices.Grow(c.kept[:0], len(rows))[:len(rows)]
	c.kept = kept
	n := uint32(0)
	for _, row := range rows {
		kept[n] = row
		n += min(1, c.slots[row])
	}
	return kept[:n]
}

// endField weighs the occurrences that have been counted, unless a candidate has the term in a better tier.
func (c *setScorer) endField(env *exec.Env, f *formula, x *wordIndex, field int, tier analysis.Tier) {
	for rows := range slices.Chunk(c.inField, tuning.BatchRows) {
		env.Values = x.lengths.Gather(env.Values, rows)
		for i, row := range rows {
			slot := c.slots[row] - 1
			found := &c.candidates[slot]
			if !found.hasTerm {
				found.hasTerm = true
				found.tier = tier
				c.inTerm = append(c.inTerm, slot)
			}
			if found.tier == tier {
				found.weighed += f.weigh(field, found.occurrences, env.Values[i])
			}
			found.occurrences = 0
		}
	}
	c.inField = c.inField[:0]
}

func (c *setScorer) endTerm(f *formula, term int) {
	for _, slot := range c.inTerm {
		found := &c.candidates[slot]
		f.add(&found.score, term, found.tier, found.weighed)
		found.weighed = 0
		found.hasTerm = false
	}
	c.inTerm = c.inTerm[:0]
}
