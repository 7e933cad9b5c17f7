package plan

import (
	"github.com/shortlist/shortlist/engine/internal/collect"
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/engine/internal/order"
	"github.com/shortlist/shortlist/engine/internal/tuning"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// A path is the access path of a search: the stretch of a stored order in which all the matches lie.
type path struct {
	order      sorted.Order
	span       sorted.Span
	descending bool
	length     int     // the rows in the span, at most
	binRows    float64 // the rows in each bin of the order, about
	share      float64 // of the matches, that are expected to have a place in the order

	// bound is the range of scores in the filter that the span stands for, or nil.
	bound *match.Node
	// residual is the filter without that range. It is nil until it is needed.
	residual *match.Node

	wasted tuning.Cost // by the walks that were given up
}

// newPath returns the path for a node's rows in an ordering, which must be by id or stored.
func newPath(n *match.Node, o *order.Ordering) path {
	p := path{order: o.IDs.Order(), descending: o.Descending, length: n.Env().Live.Len(), share: 1}
	scores := o.Stored()
	if scores != nil {
		p.order = scores.Order(o.IDs)
		p.length = scores.Members().Len()
	}
	p.binRows = float64(p.length) / float64(p.order.Bins().Len())
	if scores != nil {
		p.share = shareAmong(n, scores.Members(), scores)
		if bound, within := n.RangeOn(scores); bound != nil {
			p.bound = bound
			p.span = match.SpanOf(within)
			p.length = bound.Size
		}
		p.span = n.TrimSpan(p.span, scores)
	}
	if o.After != nil {
		start := sorted.Position{Key: o.After[len(o.Keys)].Key}
		if scores != nil {
			start.Score = o.After[0].N
		}
		p.span = p.beyond(start)
	}
	return p
}

// shareAmong returns the share of a node's rows that are expected among the members of a sort key.
// scores is the key's stored order, or nil.
func shareAmong(n *match.Node, members index.Set, scores *sorted.Set) float64 {
	env := n.Env()
	if env.Covers(members) {
		return 1
	}
	if bound, _ := n.RangeOn(scores); bound != nil || n.SeemsToRequire(members) {
		return 1
	}
	return env.Share(members.Len())
}

// beyond returns the part of the span that comes after a position, in the path's direction.
func (p *path) beyond(position sorted.Position) sorted.Span {
	if p.descending {
		return p.span.Before(position)
	}
	return p.span.After(position)
}

// filter returns what a row on the path must pass to be one of a node's.
func (p *path) filter(n *match.Node) *match.Node {
	if p.bound == nil || n.Materialized() {
		return n
	}
	if p.residual == nil {
		p.residual = n.Residual(p.bound)
	}
	return p.residual
}

// expectedMatches returns how many of a node's rows are expected on the path.
func (p *path) expectedMatches(n *match.Node) float64 { return max(1, p.share*float64(n.Size)) }

// expectedRows returns how many rows a walk would pass to fill a collector, if a node's rows were
// spread evenly along the path.
func (p *path) expectedRows(n *match.Node, out *collect.Collector) float64 {
	return float64(p.length) * min(1, out.Needed()/p.expectedMatches(n))
}
