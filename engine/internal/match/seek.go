package match

import (
	"slices"

	"github.com/shortlist/shortlist/engine/internal/tuning"
)

// This file finds the matches within a range of rows. One node, the source, lists candidates in that
// range, and the rest of the filter is applied to those.

// SeekSource returns the source of candidates: the smallest child of an And, or else the node itself.
// It returns nil if that one cannot list a range of its rows.
func (n *Node) SeekSource() *Node {
	source := n.smallest()
	if source.seeks() || source.materialized {
		return source
	}
	return nil
}

// seeks reports whether the node's condition is a Seeker that can be used. An Or is one only if its children are.
func (n *Node) seeks() bool {
	if or, isOr := n.condition.(*Or); isOr {
		return !slices.ContainsFunc(or.children, func(child *Node) bool { return !child.seeks() })
	}
	_, seeks := n.condition.(Seeker)
	return seeks
}

// SeekCost returns the cost for a source to reach a range that holds a share of its rows. It leaves out
// the cost of listing each row there.
func (n *Node) SeekCost(share float64) tuning.Cost {
	sets := 1
	if n.seeks() {
		sets += n.condition.(Seeker).Sets()
	}
	cost := float64(sets)*tuning.OpenSet + float64(len(n.rows.List))*tuning.ProbeDense
	if n.isBitmap() {
		cost += share * n.StoreCost()
	}
	return cost
}

// ListBetween overwrites dst with the distinct rows of a source that lie in [first, last].
func (n *Node) ListBetween(dst []uint32, first, last uint32) []uint32 {
	dst = n.listBetween(dst, first, last)
	if !n.IsList() {
		n.env.Work.RowsListed += len(dst)
	}
	if n.Repeats {
		dst = deduplicate(n.env, dst, first, last)
	}
	return dst
}

// listBetween is ListBetween, but may give a row twice.
func (n *Node) listBetween(dst []uint32, first, last uint32) []uint32 {
	dst = dst[:0]
	switch {
	case n.IsList():
		for _, row := range n.rows.List {
			if row-first <= last-first {
				dst = append(dst, row)
			}
		}
		return dst
	case n.isBitmap():
		n.env.Work.WordsRead += int(last-first) / 64
		return n.Bitmap().AppendBetween(dst, first, last)
	}
	return n.condition.(Seeker).AppendBetween(n.env, dst, first, last) // SeekSource has checked
}

// FilterFrom keeps, in place, those of a source's rows that match the node.
func (n *Node) FilterFrom(source *Node, rows []uint32) []uint32 {
	if source == n {
		return rows
	}
	required, excluded := n.conjuncts()
	for _, child := range required {
		if child != source {
			rows = child.Filter(rows, rows, true)
		}
	}
	for _, child := range excluded {
		rows = child.Filter(rows, rows, false)
	}
	return rows
}
