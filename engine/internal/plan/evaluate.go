package plan

import (
	"slices"

	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// matches are all the rows of a node: as words, or else as a list in any order.
type matches struct {
	dense *index.Dense
	rows  []uint32
	own   *buffer // where they are held; nil if they belong to a node and must not be changed
}

func (m matches) len() int {
	if m.dense != nil {
		return m.dense.Len()
	}
	return len(m.rows)
}

// settle works out a node's rows and keeps them in it for the rest of the query.
func (x *Run) settle(n *node) {
	if !n.settled() {
		x.hold(n, x.evaluate(n))
		x.note("find all %d matches", n.size)
	}
}

// densify settles a node as words.
func (x *Run) densify(n *node) {
	if !isWords(n) {
		x.settle(n)
		x.hold(n, x.asWords(x.evaluate(n)))
	}
}

func (x *Run) hold(n *node, m matches) {
	n.kind, n.rows, n.dense, n.own, n.estimated = listed, m.rows, m.dense, m.own, false
	if m.dense != nil {
		n.kind = words
	}
	x.estimate(n)
}

// evaluate returns a node's rows. The caller gives back their buffer.
func (x *Run) evaluate(n *node) matches {
	switch {
	case x.stopped():
		return matches{}
	case n.kind == words:
		return matches{dense: n.dense}
	case n.kind == listed:
		return matches{rows: n.rows}
	case n.kind == intersection:
		return x.intersect(n)
	}
	x.measure(n)
	b := x.borrow()
	if x.lists(n) {
		b.rows = x.appendRows(b.rows, n)
		if n.kind == union || n.kind == tagged && n.overlaps() {
			b.rows = x.distinct(b.rows, n.first, n.last)
		}
		x.work.RowsListed += len(b.rows)
		return matches{rows: b.rows, own: b}
	}
	if n.kind == ranged && n.byComplement {
		x.complementRange(&b.words, n)
	} else {
		x.addTo(&b.words, n)
	}
	return matches{dense: b.words.Dense(), own: b}
}

// distinct drops the repeats from rows that lie in [first, last].
func (x *Run) distinct(rows []uint32, first, last uint32) []uint32 {
	if cost(len(rows))*3*sortRow < 4*passCost(first, last) {
		slices.Sort(rows)
		return slices.Compact(rows)
	}
	b := x.borrow()
	defer x.giveBack(b)
	b.words.AddRows(rows)
	return b.words.Dense().AppendRows(rows[:0])
}

// appendRows appends a node's rows, some of them perhaps twice.
func (x *Run) appendRows(dst []uint32, n *node) []uint32 {
	switch n.kind {
	case stored:
		dst = n.set.AppendRows(dst)
	case tagged:
		for _, number := range n.numbers {
			dst = n.postings.Set(number).AppendRows(dst)
		}
	case ranged:
		dst = appendSpan(dst, n.scores.Order(&x.v.IDs), n.span())
	case verified:
		start := len(dst)
		dst = x.v.Live.AppendRows(dst)
		dst = dst[:start+len(x.sift(dst[start:], dst[start:], n, true))]
	case union:
		for _, part := range n.all {
			dst = x.appendRows(dst, part)
		}
	default:
		m := x.asList(x.evaluate(n))
		dst = append(dst, m.rows...)
		x.giveBack(m.own)
	}
	return dst
}

// addTo sets the bits of a node's rows.
func (x *Run) addTo(dst *index.Scratch, n *node) {
	switch {
	case x.stopped():
	case n.kind == stored:
		x.addSet(dst, n.set)
	case n.kind == tagged:
		for _, number := range n.numbers {
			x.addSet(dst, n.postings.Set(number))
		}
	case n.kind == ranged && !n.byComplement:
		x.addScores(dst, n, n.span())
	case n.kind == union:
		for _, part := range n.all {
			x.addTo(dst, part)
		}
	default:
		m := x.evaluate(n)
		if m.dense != nil {
			dst.AddDense(m.dense)
			x.work.WordsRead += wordsBetween(m.dense.Bounds())
		} else {
			dst.AddRows(m.rows)
		}
		x.giveBack(m.own)
	}
}

func (x *Run) addSet(dst *index.Scratch, set index.Set) {
	if dst.Add(set); set.Dense() != nil {
		x.work.WordsRead += wordsBetween(set.Bounds())
	} else {
		x.work.RowsListed += set.Len()
	}
}

// addScores sets the bits of a span's rows, but may leave out any that lie outside the node's bounds.
func (x *Run) addScores(dst *index.Scratch, n *node, span sorted.Span) {
	n.scores.Order(&x.v.IDs).ScanRows(span, false, n.mayHold, func(b sorted.Block) bool {
		if full(b) {
			dst.AddBetween(b.First, b.Last)
			return true
		}
		dst.AddRows(b.Rows)
		x.work.RowsListed += len(b.Rows)
		return !x.stopped()
	})
}

// complementRange finds a range as the scored rows within its bounds, less those on either side of it.
// That is quick when the range is wide, or the scores roughly follow the rows.
func (x *Run) complementRange(dst *index.Scratch, n *node) {
	outside := x.borrow()
	defer x.giveBack(outside)
	for span := range n.outside {
		x.addScores(&outside.words, n, span)
	}
	dst.AddBetween(n.first, n.last)
	dst.Intersect([]*index.Dense{dst.Dense(), n.scores.Members().Dense()}, []*index.Dense{outside.words.Dense()})
	x.work.WordsRead += 3 * wordsBetween(n.first, n.last)
}

func (x *Run) intersect(n *node) matches {
	var m matches
	if n.fused {
		// Probing would turn a listed part into words later, and it would then pass for one of the fused.
		for part := range n.parts {
			if part.kind == listed {
				x.densify(part)
			}
		}
		m.own = x.borrow()
		m.own.words.Intersect(x.denseParts(n))
		m.dense = m.own.words.Dense()
	} else {
		m = x.evaluate(n.all[0])
	}
	for part, want := range n.parts {
		if m.len() > 0 && (n.fused && !isWords(part) || !n.fused && (part != n.all[0] || !want)) {
			m = x.narrow(m, part, want)
		}
	}
	return m
}

// denseParts returns the operands of an intersection's fused pass.
func (x *Run) denseParts(n *node) (all, none []*index.Dense) {
	x.operands = x.operands[:0]
	required := 0
	for part, want := range n.parts {
		if isWords(part) {
			if x.operands = append(x.operands, part.dense); want {
				required++
			}
		}
	}
	x.work.WordsRead += len(x.operands) * wordsBetween(n.first, n.last)
	return x.operands[:required], x.operands[required:]
}

// narrow keeps the matches whose membership of part equals want. By now their number is known, so
// it chooses afresh between probing them and finding all of the part.
func (x *Run) narrow(m matches, part *node, want bool) matches {
	if probing, filling := x.narrowingCosts(m.len(), m.dense != nil, part); probing <= filling {
		m = x.asList(m)
		dst := x.roomFor(&m)
		m.rows = x.sift(dst, m.rows, part, want)
		return m
	}
	other := x.asWords(x.evaluate(part))
	defer x.giveBack(other.own)
	if m.dense == nil {
		x.work.RowsProbed += len(m.rows)
		dst := x.roomFor(&m)
		m.rows = other.dense.Sift(dst, m.rows, want)
		return m
	}
	if m.own == nil {
		m.own = x.borrow()
	}
	x.work.WordsRead += 2 * wordsBetween(m.dense.Bounds())
	if pair := [...]*index.Dense{m.dense, other.dense}; want {
		m.own.words.Intersect(pair[:], nil)
	} else {
		m.own.words.Intersect(pair[:1], pair[1:])
	}
	m.dense = m.own.words.Dense()
	return m
}

// roomFor returns space to sift listed matches into: their own, if they have any.
func (x *Run) roomFor(m *matches) []uint32 {
	if m.own != nil {
		return m.rows
	}
	m.own = x.borrow()
	m.own.rows = slices.Grow(m.own.rows, len(m.rows))
	return m.own.rows
}

func (x *Run) asList(m matches) matches {
	if m.dense == nil {
		return m
	}
	if m.own == nil {
		m.own = x.borrow()
	}
	m.own.rows = m.dense.AppendRows(m.own.rows[:0])
	x.work.RowsListed += len(m.own.rows)
	return matches{rows: m.own.rows, own: m.own}
}

func (x *Run) asWords(m matches) matches {
	if m.dense != nil {
		return m
	}
	if m.own == nil {
		m.own = x.borrow()
	}
	m.own.words.Reset()
	m.own.words.AddRows(m.rows)
	return matches{dense: m.own.words.Dense(), own: m.own}
}
