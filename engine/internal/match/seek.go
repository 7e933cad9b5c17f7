package match

import "github.com/shortlist/shortlist/engine/internal/tuning"

// This file finds the matches within a range of rows. One node, the source, lists candidates in that
// range, and the rest of the filter is applied to those.

// SeekSource returns the source of candidates: the smallest child of an And, or else the node itself.
// It returns nil if that one cannot list a range of its rows.
func (n *Node) SeekSource() *Node {
	source := n.smallest()
	if _, seeks := source.condition.(Seeker); seeks || source.materialized {
		return source
	}
	return nil
}

// SeekCost returns the cost for a source to reach a range that holds a share of its rows. It leaves out
// the cost of listing each row there.
func (n *Node) SeekCost(share float64) tuning.Cost {
	sets := 1
	if seeker, ok := n.condition.(Seeker); ok {
		sets += seeker.Sets()
	}
	cost := float64(sets)*tuning.OpenSet + float64(len(n.rows.List))*tuning.ProbeDense
	if n.isBitmap() {
		cost += share * n.StoreCost()
	}
	return cost
}

// ListBetween overwrites dst with the distinct rows of a source that lie in [first, last].
func (n *Node) ListBetween(dst []uint32, first, last uint32) []uint32 {
	dst = dst[:0]
	if n.IsList() {
		for _, row := range n.rows.List {
			if row-first <= last-first {
				dst = append(dst, row)
			}
		}
		return dst
	}
	if n.isBitmap() {
		dst = n.Bitmap().AppendBetween(dst, first, last)
		n.env.Work.WordsRead += int(last-first) / 64
	} else {
		dst = n.condition.(Seeker).AppendBetween(n.env, dst, first, last) // SeekSource has checked
	}
	n.env.Work.RowsListed += len(dst)
	if n.Repeats {
		dst = deduplicate(n.env, dst, first, last)
	}
	return dst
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
