package aggregate

import (
	"github.com/shortlist/shortlist/engine/internal/compile"
	"github.com/shortlist/shortlist/engine/internal/match"
)

// CappedTotal counts the rows of a node that pass a cap. Which of a group's rows pass depends on the
// order, but how many do does not.
func (c *Counter) CappedTotal(n *match.Node, limit *compile.Cap) int {
	total := n.Count()
	if limit.Tags != nil && limit.Times == nil {
		for _, counted := range c.count(n, limit.Tags, 0) {
			total -= max(0, counted.count-limit.Max)
		}
		return total
	}

	env := n.Env()
	rows := n.List()
	defer rows.Release(env)
	counts := map[compile.Group]int{}
	for i, row := range rows.List {
		if env.StoppedAt(i) {
			break
		}
		group, capped := limit.GroupOf(row)
		if !capped {
			continue
		}
		counts[group]++
		if counts[group] > limit.Max {
			total--
		}
	}
	return total
}
