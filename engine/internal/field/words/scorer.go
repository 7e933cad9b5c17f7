package words

import (
	"slices"

	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/order"
	"github.com/shortlist/shortlist/engine/internal/tuning"
)

// A scorer scores rows in one of two ways. It reads each row's list if they are few, and otherwise the sets
// of the words, a term at a time.
type scorer struct {
	*search
	stats   *statistics // nil until needed, as are the next two
	formula *formula
	byList  *listScorer

	bySets setScorer
}

func (c *scorer) Reset() {
	c.bySets.forget()
	*c = scorer{bySets: c.bySets}
}

// AddScores implements [order.Scorer].
func (c *scorer) AddScores(dst []order.Score, rows []uint32) {
	for i, row := range rows {
		if prepared := c.bySets.scoreOf(row); prepared != nil {
			dst[i].Add(*prepared)
		} else {
			dst[i].Add(c.scoreByList(row))
		}
	}
}

func (c *scorer) scoreByList(row uint32) order.Score {
	if c.byList == nil {
		c.prepareFormula()
		c.byList = newListScorer(c.search, c.formula)
	}
	return c.byList.score(row)
}

// Prepare implements [order.Preparer].
func (c *scorer) Prepare(rows []uint32) {
	if c.setsAreCheaper(len(rows)) {
		c.prepareFormula()
		c.bySets.scoreAll(c.search, c.formula, rows)
	}
}

// setsAreCheaper chooses the way to score so many rows. Forcing a plan forces a way too, so that the model
// tests check each.
func (c *scorer) setsAreCheaper(rows int) bool {
	isPhrase := func(t term) bool { return t.isPossiblePhrase() }
	if slices.ContainsFunc(c.wanted, isPhrase) || !c.env.Affords(c.bySets.bytesFor(c.env, rows)) {
		return false // The sets do not know where in a text a word stands.
	}
	if c.env.Force != exec.Auto {
		return c.env.Force == exec.Scan
	}
	byLists, bySets := 0.0, 0.0
	for f, x := range c.fields {
		byLists += float64(rows) * (x.listCost() + tuning.ScoreRow)
		for _, t := range c.wanted {
			for _, code := range t.words[0][f].all {
				bySets += tuning.FindValue + float64(x.postings.Set(code).Len())*tuning.ScorePosting
			}
		}
	}
	return bySets < byLists
}
