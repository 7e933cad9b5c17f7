package plan

import (
	"slices"

	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// emit passes over x.skip of a node's rows in order, then adds x.want of them to the page. What it
// cannot fill is left in those two for whatever comes next.
//
// Only orders by id or by one score are stored. Any other is cut by its first key into groups, each
// of which is a narrower filter with a shorter order, so "featured first, then newest" is two walks.
func (x *Run) emit(n *node, o ordering) {
	if x.want == 0 || n.size == 0 || x.stopped() {
		return
	}
	if len(o.keys) == 0 {
		x.take(n, o)
		return
	}
	k := &o.keys[0]
	fewMatches := n.fill+x.pickCost(n) < 6*splitCost && x.force == Auto
	if k.kind == bySum || k.kind == byShuffle || o.scoreField() == nil && (fewMatches || x.force == Pick) {
		x.pick(n, o)
		return
	}

	startsInMissing := o.after != nil && o.after[0].missing
	members := k.members()
	switch {
	case startsInMissing, x.skipMembers(n, o):
	case o.scoreField() != nil:
		x.take(n, o)
	case k.kind == byPins:
		x.emitPins(n, o)
	case k.kind != byTag:
		x.emitByScore(n, o)
	case !x.emitByTag(n, o):
		x.pick(n, o)
		return
	}
	if x.want > 0 && members.Len() < x.v.Live.Len() && boundOn(n, k.field) == nil {
		x.emitGroup(x.both(n, x.ofSet(members), false), o.rest(startsInMissing))
	}
}

// skipMembers passes over all the matches that have a value for the first key, if the offset does.
// Counting them needs all the matches, but then so would the group that has none.
func (x *Run) skipMembers(n *node, o ordering) (skipped bool) {
	field := o.keys[0].field
	if x.skip == 0 || o.after != nil || field == nil {
		return false
	}
	if share := x.shareWith(n, field); share == 1 || float64(x.skip+x.want) < share*float64(n.size) {
		return false
	}
	x.settle(n)
	return x.passOver(x.countBoth(n, x.ofSet(field.Members())))
}

// passOver skips so many matches, if the offset has that many left. Even the count of a query that has
// been stopped, which may be anything, cannot take the offset below zero.
func (x *Run) passOver(count int) bool {
	if count > x.skip {
		return false
	}
	x.skip -= count
	return true
}

// members returns the rows that have a value.
func (k *key) members() index.Set {
	if k.kind != byPins {
		return k.field.Members()
	}
	rows := make([]uint32, len(k.pinned))
	for i, p := range k.pinned {
		rows[i] = p.row
	}
	return index.Of(rows)
}

// emitGroup is emit for a group that may well lie before the page, in which case counting it is enough.
func (x *Run) emitGroup(group *node, o ordering) {
	if o.after == nil && x.skip > 0 && x.want > 0 && x.passOver(x.total(group, o)) {
		return
	}
	x.emit(group, o)
}

// emitFew sorts a few matches in place, and delivers those after the start.
func (x *Run) emitFew(rows []uint32, o ordering) {
	if o.after != nil {
		rows = slices.DeleteFunc(rows, func(row uint32) bool { return !x.follows(o, row) })
	}
	if len(rows) > x.skip {
		slices.SortFunc(rows, func(a, b uint32) int { return x.compareRows(o, a, b) })
	}
	x.deliver(rows)
}

func (x *Run) emitPins(n *node, o ordering) {
	b := x.borrow()
	defer x.giveBack(b)
	for _, p := range o.keys[0].pinned {
		if o.after == nil || uint64(p.place) > o.after[0].N {
			b.rows = append(b.rows, p.row)
		}
	}
	x.deliver(x.sift(b.rows, b.rows, n, true))
	x.finished(Walk)
}

// emitByScore emits the rows that have the first key's score. It finds the page by that score alone,
// which is right but for the order within ties. Only the first and last score on the page can have
// ties beyond it, so those two become groups and the rows between are sorted.
func (x *Run) emitByScore(n *node, o ordering) {
	k := &o.keys[0]
	scores := &k.field.Scores
	within := func(low, high uint64) *node {
		return x.both(n, x.ofRange(scores, value.Range{Low: low, High: high}), true)
	}
	// beyond returns the matches after a score in the direction of the key, or else those before it.
	beyond := func(score uint64, after bool) *node {
		relation := map[bool]value.Relation{true: value.Above, false: value.Below}[after != k.descending]
		r, _ := value.Compare(value.Uint, relation, value.Of(score)) // a number is always a valid bound
		return within(r.Low, r.High)
	}
	ties := func(score uint64, holdsStart bool) {
		switch {
		case x.want == 0:
		case k.kind == byScore:
			x.emitGroup(within(score, score), o.rest(holdsStart))
		case holdsStart: // a text's score is only its first bytes
			x.pick(within(score, score), o)
		default:
			x.pick(within(score, score), o.fromTheTop())
		}
	}
	if o.after != nil {
		if ties(o.after[0].N, true); x.want == 0 {
			return
		}
		n = beyond(o.after[0].N, true)
	}

	start, skip, want := len(x.page), x.skip, x.want
	x.take(n, ordering{keys: []key{{kind: byScore, field: k.field, descending: k.descending}}, descending: k.descending})
	if len(x.page) == start || x.stopped() {
		return
	}
	b := x.borrow()
	defer x.giveBack(b)
	first, _ := scores.Score(x.page[start])
	last, _ := scores.Score(x.page[len(x.page)-1])
	for _, row := range x.page[start:] {
		if score, _ := scores.Score(row); score != first && score != last {
			b.rows = append(b.rows, row)
		}
	}
	if x.page, x.skip, x.want = x.page[:start], skip, want; skip > 0 {
		x.passOver(x.count(beyond(first, false)))
	}
	if x.stopped() {
		return // a count that was cut short may be any number
	}
	ties(first, false)
	x.emitFew(b.rows, o.fromTheTop())
	if last != first {
		ties(last, false)
	}
}

// emitByTag emits the rows that have a value, one value after another. If that costs more than a
// pick would, it undoes its additions and returns false.
func (x *Run) emitByTag(n *node, o ordering) bool {
	k := &o.keys[0]
	tags := &k.field.Tags
	var span sorted.Span
	if o.after != nil {
		at := sorted.Position{Key: o.after[0].Key}
		if span = span.From(at); k.descending {
			at.Key.S += "\x00"
			span = sorted.Span{}.Before(at)
		}
	}
	start, skip, want := len(x.page), x.skip, x.want
	before, planning, allowed := x.spent(), cost(0), n.fill+x.pickCost(n)
	groups := 0
	// Each group repeats the work on the node's parts, so that is done once when it has become dear.
	affordable := func() bool {
		if x.force != Auto {
			return true
		}
		spent := x.spent() - before + planning
		if price, worthwhile := x.fusingCost(n, 0, n.fill); worthwhile && spent > price/2 {
			x.fuse(n, 0)
			allowed = min(allowed, x.spent()-before+planning+n.fill+x.pickCost(n))
		}
		if !n.settled() && spent > n.fill/2 {
			x.settle(n)
			allowed = x.spent() - before + planning + x.pickCost(n)
		}
		// Near the last value, going on is cheaper whatever has been spent.
		rest := spent / cost(max(1, groups)) * cost(tags.Values.Len()-groups)
		return n.size > 0 && (spent <= allowed/2 || spent <= 2*allowed && rest < n.fill+x.pickCost(n))
	}
	abandoned := false
	b := x.borrow()
	defer x.giveBack(b)
	tags.Values.Order().Scan(span, k.descending, func(block sorted.Block) bool {
		for i := 0; i < len(block.Rows) && x.want > 0; i++ {
			if abandoned = !affordable(); abandoned {
				break
			}
			groups++
			number := block.Rows[i]
			if k.descending {
				number = block.Rows[len(block.Rows)-1-i]
			}
			rest := o.rest(o.after != nil && tags.Values.Key(number) == o.after[0].Key)
			if set := tags.Set(number); set.Len() <= siftRows/4 {
				b.rows = set.AppendRows(b.rows[:0])
				planning += openSet + cost(len(b.rows))*listRow
				x.emitFew(x.sift(b.rows, b.rows, n, true), rest)
				continue
			}
			group := x.both(n, x.ofValue(tags, number), true)
			planning += splitCost
			if x.emitGroup(group, rest); group != n {
				x.discard(group)
			}
		}
		return x.want > 0 && !abandoned && !x.stopped()
	})
	if abandoned {
		x.page, x.skip, x.want = x.page[:start], skip, want
		return false
	}
	x.finished(Walk)
	return true
}
