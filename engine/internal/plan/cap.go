package plan

import (
	"slices"
	"time"

	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/schema"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/engine/internal/value"
)

// A Cap lets through only the first Max matches with each value of Field, in each Per of a time order.
type Cap struct {
	Field string
	Max   int
	Per   time.Duration
}

// A capper is a Cap resolved against a version.
type capper struct {
	field  *state.Field
	most   int
	times  *state.Field // nil without Per
	micros int64
}

// A share is what a cap counts by: a value, in one period.
type share struct {
	value  uint64 // a tag's number, or a score
	period int64
}

// capper returns nil for the zero Cap.
func (x *Run) capper(c Cap, o ordering) *capper {
	if c == (Cap{}) || x.err != nil {
		return nil
	}
	field, err := x.v.Field(c.Field)
	switch {
	case err != nil:
		x.fail(err)
	case field.Kind == schema.Tags || field.Kind == schema.Text:
		x.fail(fault.Query("cannot cap by %q, a %s field: it takes a field with one value an item", c.Field, field.Kind))
	case c.Max < 1:
		x.fail(fault.Query("the cap on %q has a Max of %d, and it must be at least 1", c.Field, c.Max))
	case c.Per == 0:
		return &capper{field: field, most: c.Max}
	case c.Per < 0 || c.Per%time.Microsecond != 0:
		x.fail(fault.Query("the cap's Per, %s, is not a positive number of microseconds", c.Per))
	case len(o.keys) == 0 || o.keys[0].kind != byScore || o.keys[0].field.Kind != schema.Time:
		x.fail(fault.Query("a cap with Per needs an order that starts with a time field"))
	default:
		return &capper{field: field, most: c.Max, times: o.keys[0].field, micros: c.Per.Microseconds()}
	}
	return nil
}

// shareOf returns what a row counts towards. A row with no value, or no time, is exempt.
func (c *capper) shareOf(row uint32) (s share, counts bool) {
	if c.field.Kind.Scored() {
		s.value, counts = c.field.Scores.Score(row)
	} else {
		number, found := c.field.Tags.Number(row)
		s.value, counts = uint64(number), found
	}
	if c.times == nil || !counts {
		return s, counts
	}
	score, counts := c.times.Scores.Score(row)
	s.period = c.periodOf(score)
	return s, counts
}

func (c *capper) periodOf(score uint64) int64 {
	micros := value.Micros(score)
	return micros/c.micros - int64(oneIf(micros%c.micros < 0))
}

// cappedTotal counts the matches that pass. Which of a share's matches do depends on the order, but
// how many does not.
func (x *Run) cappedTotal(n *node, c *capper) int {
	total := x.count(n)
	if c.times == nil && c.field.Kind.Tagged() {
		for _, t := range x.tally(n, &c.field.Tags, 0) {
			total -= max(0, t.count-c.most)
		}
		return total
	}
	m := x.asList(x.evaluate(n))
	defer x.giveBack(m.own)
	seen := map[share]int{}
	for i, row := range m.rows {
		if i%checkEvery == 0 && x.stopped() {
			break
		}
		if s, counts := c.shareOf(row); counts {
			seen[s]++
			total -= oneIf(seen[s] > c.most)
		}
	}
	return total
}

// eachCapped visits the matches that pass the cap, in order, until visit returns false. It reads
// ahead in growing batches, the first of the given size.
func (x *Run) eachCapped(matches *node, o ordering, c *capper, batch int, visit func(row uint32) bool) {
	seen, n, from := map[share]int{}, matches, o
	var full []share // those that have had all that they may
	for ; !x.stopped(); batch = min(4*batch, 1<<20) {
		x.page, x.skip, x.want = x.page[:0], 0, batch
		x.emit(n, from)
		for _, row := range x.page {
			s, counts := c.shareOf(row)
			earlier, known := seen[s]
			if counts && !known && o.after != nil {
				earlier = x.countBeforeStart(matches, o, c, s)
			}
			if counts {
				seen[s] = earlier + 1
			}
			if counts && (earlier+1 == c.most || !known && earlier >= c.most) {
				full = append(full, s)
			}
			if (!counts || earlier < c.most) && !visit(row) {
				return
			}
		}
		if len(x.page) < batch {
			return
		}
		from.after = x.appendPosition(nil, o, x.page[batch-1])
		if last, counts := c.shareOf(x.page[batch-1]); c.field.Kind.Tagged() && (counts || c.times == nil) {
			// Leaving those out keeps one prolific value from being read to its end.
			full = slices.DeleteFunc(full, func(s share) bool { return s.period != last.period })
			tagged := x.newTagged(&c.field.Tags)
			for _, s := range full {
				tagged.numbers = append(tagged.numbers, uint32(s.value))
			}
			n = x.both(matches, x.inPeriod(x.finishTagged(tagged), c, last.period), false)
		}
	}
}

// inPeriod narrows a node to one period of a cap that has them.
func (x *Run) inPeriod(n *node, c *capper, period int64) *node {
	if c.times == nil {
		return n
	}
	start := period * c.micros
	return x.both(n, x.ofRange(&c.times.Scores, value.Range{Low: value.TimeScore(start), High: value.TimeScore(start + c.micros - 1)}), true)
}

// countBeforeStart counts a share's matches up to the cursor, stopping at the cap. That reads the
// one share's rows, so a deep page need not read all the pages before it.
func (x *Run) countBeforeStart(matches *node, o ordering, c *capper, s share) (count int) {
	if c.times != nil && (o.after[0].missing || c.periodOf(o.after[0].N) != s.period) {
		return 0
	}
	b := x.borrow()
	defer x.giveBack(b)
	switch {
	case c.field.Kind.Scored():
		b.rows = x.appendFirst(b.rows, x.ofRange(&c.field.Scores, value.Range{Low: s.value, High: s.value}), matches, o, c, s)
	case c.field.Tags.Set(uint32(s.value)).Len() > siftRows/4:
		b.rows = x.appendFirst(b.rows, x.ofValue(&c.field.Tags, uint32(s.value)), matches, o, c, s)
	default:
		b.rows = c.field.Tags.Set(uint32(s.value)).AppendRows(b.rows)
		x.work.RowsListed += len(b.rows)
		b.rows = x.sift(b.rows, b.rows, matches, true)
	}
	for _, row := range b.rows {
		other, counts := c.shareOf(row)
		count += oneIf(counts && other == s && !x.follows(o, row))
	}
	return count
}

// appendFirst appends the matches of a share that pass the cap, and leaves the page as it is.
func (x *Run) appendFirst(dst []uint32, sameValue, matches *node, o ordering, c *capper, s share) []uint32 {
	start := len(x.page)
	x.skip, x.want = 0, min(c.most, x.v.Live.Len())
	group := x.inPeriod(x.both(matches, sameValue, true), c, s.period)
	if x.emit(group, o.fromTheTop()); group != matches && group != sameValue {
		x.discard(group)
	}
	dst, x.page = append(dst, x.page[start:]...), x.page[:start]
	return dst
}

// emitCapped is emit under a cap.
func (x *Run) emitCapped(n *node, o ordering, c *capper) {
	skip, want := x.skip, x.want
	b := x.borrow()
	defer x.giveBack(b)
	x.eachCapped(n, o, c, 2*min(skip+want, 1<<16), func(row uint32) bool {
		if skip > 0 {
			skip--
		} else {
			b.rows = append(b.rows, row)
		}
		return len(b.rows) < want
	})
	x.page = append(x.page[:0], b.rows...)
}
