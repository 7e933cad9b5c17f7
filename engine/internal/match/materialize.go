package match

import (
	"github.com/shortlist/shortlist/engine/internal/tuning"
	"github.com/shortlist/shortlist/index"
)

// Materialize finds all of the node's rows, and keeps them for the rest of the query.
func (n *Node) Materialize() {
	if n.materialized {
		return
	}
	n.keep(n.find())
	n.env.Note("find all %d matches", n.Size)
}

// MaterializeBitmap is Materialize, and also turns a list into a bitmap. It returns that bitmap.
func (n *Node) MaterializeBitmap() *index.Dense {
	if !n.isBitmap() {
		n.Materialize()
		rows := n.find()
		rows.buffer = n.rows.buffer // the bitmap joins the list, so that Discard frees both
		rows.toBitmap(n.env)
		n.keep(rows)
	}
	return n.rows.Bitmap
}

// List returns all of the node's rows as a list, without keeping them. The caller releases them.
func (n *Node) List() Rows {
	rows := n.find()
	rows.toList(n.env)
	return rows
}

// FindsAsList reports whether the node's rows are cheaper to find as a list than as a bitmap.
func (n *Node) FindsAsList() bool {
	switch {
	case n.Form != BySize:
		return n.Form == AsList
	case n.Repeats || n.and() != nil:
		// Building such a list takes more than copying it, which pays only for very few rows.
		return sortingIsCheaper(n.Size, n.First, n.Last)
	}
	return n.Size <= n.env.IDs.Rows()/tuning.ListDensity
}

func (n *Node) keep(rows Rows) {
	n.env.ReserveBuffer(rows.buffer)
	n.rows = rows
	n.materialized = true
	n.everything = rows.Bitmap != nil && rows.Bitmap.Len() == n.env.Live.Len()
	n.estimate()
}

// find returns all of the node's rows in the cheaper form. The caller releases them.
func (n *Node) find() Rows {
	env := n.env
	if env.Stopped() {
		return Rows{}
	}
	if n.materialized {
		return Rows{Bitmap: n.rows.Bitmap, List: n.rows.List}
	}
	if and := n.and(); and != nil {
		return and.find()
	}
	n.Refine()
	if r, ok := n.condition.(*scoreRange); ok && r.byBins {
		return r.findByBins(env)
	}

	b := env.Borrow()
	if !n.FindsAsList() {
		n.addTo(&b.Bitmap)
		return Rows{Bitmap: b.Bitmap.Dense(), buffer: b}
	}
	b.Rows = n.condition.AppendRows(env, b.Rows)
	if n.Repeats {
		b.Rows = deduplicate(env, b.Rows, n.First, n.Last)
	}
	env.Work.RowsListed += len(b.Rows)
	return Rows{List: b.Rows, buffer: b}
}

// appendRows is [Condition.AppendRows] for a node in any state.
func (n *Node) appendRows(dst []uint32) []uint32 {
	if !n.materialized {
		return n.condition.AppendRows(n.env, dst)
	}
	rows := n.find()
	return rows.moveToList(n.env, dst)
}

// addTo is [Condition.AddTo] for a node in any state.
func (n *Node) addTo(dst *index.Scratch) {
	switch {
	case n.env.Stopped():
	case n.materialized:
		rows := n.find()
		rows.moveTo(n.env, dst)
	default:
		n.condition.AddTo(n.env, dst)
	}
}
