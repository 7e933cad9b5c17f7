package aggregate

import (
	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/engine/internal/tuning"
	"github.com/shortlist/shortlist/index"
)

// countByColumn reads a tag's column at every row of the matches' bitmap.
func (c *Counter) countByColumn(n *match.Node, tags field.Tagged) {
	env := n.Env()
	n.MaterializeBitmap()
	counts := c.zeroedCounts(tags)
	b := env.Borrow()
	defer env.Release(b)

	rest := countCommonValues(n, tags, counts, b)
	tags.Column().Tally(counts, rest)
	env.Work.RowsProbed += rest.Len()
	for code, count := range counts[1:] {
		if count > 0 {
			c.result = append(c.result, codeCount{uint32(code), int(count)})
		}
	}
	clear(counts)
}

// countCommonValues counts by their sets the values that have so many rows that this is quicker than
// reading the column for them. It returns the matches that are left to count, perhaps in the buffer.
func countCommonValues(n *match.Node, tags field.Tagged, counts []int32, b *exec.Buffer) *index.Dense {
	env := n.Env()
	members := tags.Members()
	if members.Dense() == nil {
		return n.Bitmap()
	}
	// Taking some rows out of the matches is worth a few passes if tallying them would cost more.
	costPerRow := n.Share() * tuning.TallyRow
	passes := tuning.CombinePasses * n.PassCost()

	var space [32]*index.Dense // a dense set holds about 1/32 of the rows or more, so these rarely overflow
	common := space[:0]
	values := tags.Postings()
	if fewValues := values.Values.Rows() < n.Size/tuning.CommonValueRows; fewValues {
		for code := range uint32(values.Values.Rows()) {
			set := values.Set(code)
			if set.Dense() != nil && float64(set.Len())*costPerRow > passes {
				counts[code+1] = int32(n.CountIn(set, b))
				common = append(common, set.Dense())
			}
		}
	}
	withoutValue := env.Live.Len() - members.Len()
	if len(common) == 0 && float64(withoutValue)*costPerRow < passes {
		return n.Bitmap()
	}

	required := []*index.Dense{n.Bitmap(), members.Dense()}
	b.Bitmap.Intersect(required, common)
	env.Work.WordsRead += (len(required) + len(common)) * n.Words()
	return b.Bitmap.Dense()
}
