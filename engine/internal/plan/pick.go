package plan

import (
	"math"
)

// An entry is a candidate for the page, with the leads of its first key and, if that settles the
// first key, of what comes next. Less is better.
type entry struct {
	lead, rank uint64
	row        uint32
}

// A ranking compares entries.
type ranking struct {
	x *Run
	o *ordering
}

func (r ranking) less(a, b *entry) bool {
	return a.lead < b.lead || a.lead == b.lead && r.winsTie(a, b)
}

// winsTie is apart from less so that less can be inlined.
func (r ranking) winsTie(a, b *entry) bool {
	if a.rank != b.rank {
		return a.rank < b.rank
	}
	return r.x.compareRows(*r.o, a.row, b.row) < 0
}

// pick adds to the page the best of a node's rows, in any ordering.
func (x *Run) pick(n *node, o ordering) {
	x.settle(n)
	m := x.asList(x.evaluate(n))
	if o.after != nil {
		dst := x.roomFor(&m)
		m.rows = x.keepFollowing(dst, m.rows, o)
	}
	defer x.giveBack(m.own)
	x.note("pick the best of %d matches", len(m.rows))
	x.finished(Pick)
	x.pickAmong(m.rows, o)
}

// pickAmong adds to the page the best of some rows, which all come after the ordering's start.
//
// It keeps up to twice as many candidates as it needs and then drops the worse half, whose best
// becomes the bar for the rest. That is linear for any input, where a heap is not.
func (x *Run) pickAmong(rows []uint32, o ordering) {
	if len(rows) <= x.skip {
		x.skip -= len(rows)
		return
	}

	r := ranking{x, &o}
	whole := len(o.keys) > 0 && o.keys[0].leadIsWhole()
	need := min(x.skip+x.want, len(rows))
	best, bar, barred := x.entries[:0], uint64(math.MaxUint64), false
	for rest := rows; len(rest) > 0 && !x.stopped(); {
		// Later rows tend to have higher scores and ids. Meeting the best early raises the bar sooner.
		var batch []uint32
		if size := min(siftRows, len(rest)); o.descending {
			rest, batch = rest[:len(rest)-size], rest[len(rest)-size:]
		} else {
			batch, rest = rest[:size], rest[size:]
		}
		for i, first := range x.leads(o, batch) {
			if first > bar {
				continue
			}
			e := entry{lead: first, row: batch[i]}
			// The last lead is that of a missing value, and also of the last possible one, which comes first.
			if whole && (first != math.MaxUint64 || x.valueOf(&o.keys[0], e.row).missing) {
				e.rank = x.leadOf(&o, 1, e.row)
			}
			if first == bar && barred && !r.less(&e, &best[need-1]) {
				continue
			}
			if best = append(best, e); len(best) == 2*need+16 {
				r.arrange(best, need-1, need)
				best, bar, barred = best[:need], best[need-1].lead, true
			}
		}
		x.work.RowsScored += len(batch)
	}
	if x.entries = best; x.stopped() {
		return
	}
	r.arrange(best, x.skip, need)
	for _, e := range best[x.skip:need] {
		x.page = append(x.page, e.row)
	}
	x.skip, x.want = 0, x.want-(need-x.skip)
}

// keepFollowing copies to dst the rows that come after the ordering's start. dst may be rows itself.
func (x *Run) keepFollowing(dst, rows []uint32, o ordering) []uint32 {
	start, known := o.startLead()
	dst = dst[:0]
	for from := 0; from < len(rows) && !x.stopped(); from += siftRows {
		batch := rows[from:min(from+siftRows, len(rows))]
		for i, first := range x.leads(o, batch) {
			if known && first > start || (!known || first == start) && x.follows(o, batch[i]) {
				dst = append(dst, batch[i])
			}
		}
	}
	return dst
}
