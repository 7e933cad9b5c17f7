package aggregate

import (
	"slices"

	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/engine/internal/tuning"
)

// countByRows reads the values of each match. Its cost does not depend on how many values the field has.
func (c *Counter) countByRows(n *match.Node, tags field.Tagged) {
	env := n.Env()
	rows := n.List()
	defer rows.Release(env)
	counts := c.zeroedCounts(tags)
	// add lists a value in the result when it is first met, so only those counts need to be read back.
	add := func(codePlusOne uint32) {
		counts[codePlusOne]++
		if counts[codePlusOne] == 1 && codePlusOne > 0 {
			c.result = append(c.result, codeCount{code: codePlusOne - 1})
		}
	}

	column := tags.Column()
	for batch := range slices.Chunk(rows.List, tuning.BatchRows) {
		if env.Stopped() {
			break
		}
		env.Work.RowsProbed += len(batch)
		if column != nil {
			env.Values = column.Gather(env.Values, batch)
			for _, codePlusOne := range env.Values {
				add(uint32(codePlusOne))
			}
		} else {
			env.Codes = tags.AppendCodes(env.Codes[:0], batch)
			for _, code := range env.Codes {
				add(code + 1)
			}
		}
	}

	counts[0] = 0
	for i := range c.result {
		counted := &c.result[i]
		counted.count = int(counts[counted.code+1])
		counts[counted.code+1] = 0
	}
}
