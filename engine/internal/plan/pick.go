package plan

import (
	"github.com/shortlist/shortlist/engine/internal/collect"
	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/engine/internal/order"
)

// pick finds all of a node's rows, and gives a collector the best of them. It works for any ordering.
func pick(out *collect.Collector, n *match.Node, o *order.Ordering) {
	env := n.Env()
	n.Materialize()
	rows := n.List()
	if len(o.Keys) > 0 {
		if preparer, ok := o.Keys[0].Comparator.(order.Preparer); ok {
			preparer.Prepare(rows.List)
		}
	}
	if o.After != nil {
		space := rows.Space(env)
		rows.List = o.KeepAfter(env, space, rows.List)
	}
	env.Note("pick the best of %d matches", len(rows.List))
	env.Finished(exec.Pick)
	out.AddBest(env, rows.List, o)
	rows.Release(env)
}
