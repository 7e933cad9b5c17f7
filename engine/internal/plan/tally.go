package plan

import (
	"cmp"
	"math"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// A valueTally is how many matches have the value with a number.
type valueTally struct {
	number uint32
	count  int
}

// place orders tallies by count, largest first, and then by number.
func (t valueTally) place() uint64 { return uint64(^uint32(t.count))<<32 | uint64(t.number) }

// tally counts a node's rows by their values. The result is in no order, has no zeros, and is valid
// until the next tally. With a limit it may leave out values that cannot be among that many commonest.
func (x *Run) tally(n *node, tags *state.Tags, limit int) []valueTally {
	x.settle(n)
	x.tallies = x.tallies[:0]
	byRows := cost(n.size) * (listRow + probeOf(tags))
	byColumn := cost(n.size)*tallyRow + cost(tags.Values.Rows()) + 2*passCost(n.first, n.last)
	if tags.Many() || !isWords(n) {
		byColumn = math.Inf(1)
	}
	switch {
	case tags.Bare(), x.force == Walk:
	case x.force == Auto && (x.isEverything(n) || tallyBySetsCostsLess(n, tags, min(byRows, byColumn))):
	case x.force == Auto && byColumn < byRows, x.force == Scan && !tags.Many():
		x.tallyByColumn(n, tags)
		return x.tallies
	default:
		x.tallyByRows(n, tags)
		return x.tallies
	}
	b := x.borrow()
	defer x.giveBack(b)
	b.rows = appendSpan(b.rows, tags.Values.Order(), sorted.Span{})
	return x.tallyValues(n, tags, b.rows, limit)
}

func appendSpan(dst []uint32, order sorted.Order, span sorted.Span) []uint32 {
	order.Scan(span, false, func(b sorted.Block) bool {
		dst = append(dst, b.Rows...)
		return true
	})
	return dst
}

// tallyBySetsCostsLess prices testing each value's set against the matches, until it passes the alternative.
func tallyBySetsCostsLess(n *node, tags *state.Tags, alternative cost) bool {
	total := cost(tags.Values.Len()) * openSet
	for number := uint32(0); int(number) < tags.Values.Rows() && total < alternative; number++ {
		if set := tags.Set(number); set.Dense() != nil {
			total += 3 * passCost(n.first, n.last)
		} else {
			total += cost(set.Len()) * (listRow + probeWords) / 2
		}
	}
	return total < alternative
}

// growCounts makes room in x.counts, which is all zeros between tallies, so that only what a tally
// touches needs clearing.
func (x *Run) growCounts(tags *state.Tags) {
	if missing := tags.Values.Rows() + 1 - len(x.counts); missing > 0 {
		x.counts = append(x.counts, make([]int32, missing)...)
	}
}

// tallyByColumn reads the column beside the matches' words: the way for many matches and many values.
func (x *Run) tallyByColumn(n *node, tags *state.Tags) {
	x.densify(n)
	x.growCounts(tags)
	counts := x.counts[:tags.Values.Rows()+1]
	b := x.borrow()
	defer x.giveBack(b)
	rows := x.tallyCommonest(n, tags, counts, b)
	tags.Tally(counts, rows)
	x.work.RowsProbed += rows.Len()
	for number, count := range counts[1:] {
		if count > 0 {
			x.tallies = append(x.tallies, valueTally{uint32(number), int(count)})
		}
	}
	clear(counts)
}

// tallyCommonest counts by their sets the values that hold so many rows that this is quicker than
// reading the column. It returns the rows that have some other value.
func (x *Run) tallyCommonest(n *node, tags *state.Tags, counts []int32, b *buffer) *index.Dense {
	members := tags.Members()
	if members.Dense() == nil {
		return n.dense
	}
	var space [32]*index.Dense
	common, pass, perRow := space[:0], passCost(n.first, n.last), x.share(n)*tallyRow
	for number := range uint32(tags.Values.Rows() * oneIf(tags.Values.Rows() < n.size/64)) {
		if set := tags.Set(number); set.Dense() != nil && cost(set.Len())*perRow > 4*pass {
			counts[number+1], common = int32(x.countIn(n, set, b)), append(common, set.Dense())
		}
	}
	if len(common) == 0 && cost(x.v.Live.Len()-members.Len())*perRow < 4*pass {
		return n.dense
	}
	b.words.Intersect([]*index.Dense{n.dense, members.Dense()}, common)
	x.work.WordsRead += (2 + len(common)) * wordsBetween(n.first, n.last)
	return b.words.Dense()
}

// tallyByRows reads the values of each match: the way for few matches, or very many values.
func (x *Run) tallyByRows(n *node, tags *state.Tags) {
	m := x.asList(x.evaluate(n))
	defer x.giveBack(m.own)
	x.growCounts(tags)
	count := func(numberPlusOne uint32) {
		if x.counts[numberPlusOne]++; x.counts[numberPlusOne] == 1 && numberPlusOne > 0 {
			x.tallies = append(x.tallies, valueTally{number: numberPlusOne - 1})
		}
	}
	for start := 0; start < len(m.rows) && !x.stopped(); start += siftRows {
		batch := m.rows[start:min(start+siftRows, len(m.rows))]
		x.work.RowsProbed += len(batch)
		if !tags.Many() {
			x.gathered = tags.Gather(x.gathered, batch)
			for _, numberPlusOne := range x.gathered {
				count(uint32(numberPlusOne))
			}
			continue
		}
		x.numbers = x.numbers[:0]
		for _, row := range batch {
			x.numbers = tags.AppendNumbers(x.numbers, row)
		}
		for _, number := range x.numbers {
			count(number + 1)
		}
	}
	x.counts[0] = 0
	for i := range x.tallies {
		t := &x.tallies[i]
		t.count, x.counts[t.number+1] = int(x.counts[t.number+1]), 0
	}
}

// tallyValues is tally for the given values, by testing the set of each against the matches.
func (x *Run) tallyValues(n *node, tags *state.Tags, numbers []uint32, limit int) []valueTally {
	x.tallies = x.tallies[:0]
	b := x.borrow()
	defer x.giveBack(b)
	// Large sets first: once limit values have reached a count, no smaller set need be looked at.
	bar, left := 1, x.v.Live.Len()
	if n.exact {
		left = n.size // the matches that no single-valued tag has claimed yet
	}
	for _, dense := range [...]bool{true, false} {
		if dense && limit == 0 && !x.isEverything(n) { // then no dense set can be spared
			left -= x.tallyDense(n, tags, numbers) * oneIf(!tags.Many())
			continue
		}
		for i, number := range numbers {
			if left < bar || i%64 == 0 && x.stopped() {
				break
			}
			if set := tags.Set(number); (set.Dense() != nil) == dense && set.Len() >= bar {
				count := x.countIn(n, set, b)
				if left -= count * oneIf(!tags.Many()); count >= bar {
					x.tallies = append(x.tallies, valueTally{number, count})
				}
				if limit > 0 && len(x.tallies)-limit >= limit/4 {
					x.tallies = commonest(x.tallies, tags, limit)
					bar = x.tallies[limit-1].count
				}
			}
		}
	}
	return x.tallies
}

// tallyDense tallies those of the values whose sets are dense, several in each pass over the
// matches, and returns the sum of their counts.
func (x *Run) tallyDense(n *node, tags *state.Tags, numbers []uint32) (sum int) {
	const perPass = 8
	for len(numbers) > 0 && !x.stopped() {
		var sets [perPass]*index.Dense
		var taken [perPass]uint32
		var counts [perPass]int
		size := 0
		for ; len(numbers) > 0 && size < perPass; numbers = numbers[1:] {
			sets[size], taken[size] = tags.Set(numbers[0]).Dense(), numbers[0]
			size += oneIf(sets[size] != nil)
		}
		if size == 0 {
			break
		}
		x.densify(n)
		n.dense.CountEach(counts[:size], sets[:size])
		x.work.WordsRead += (1 + size) * wordsBetween(n.first, n.last)
		for i, count := range counts[:size] {
			if sum += count; count > 0 {
				x.tallies = append(x.tallies, valueTally{taken[i], count})
			}
		}
	}
	return sum
}

// countIn counts a node's rows that are in a set.
func (x *Run) countIn(n *node, set index.Set, b *buffer) int {
	if x.isEverything(n) {
		return set.Len()
	}
	if x.densify(n); set.Dense() != nil {
		x.work.WordsRead += 2 * wordsBetween(n.first, n.last)
		return b.words.Count([]*index.Dense{n.dense, set.Dense()}, nil)
	}
	// Seeking a band of a sparse set costs more by the row than listing all of it.
	if first, last := set.Bounds(); n.last-n.first < (last-first)/4 {
		b.rows = set.AppendBetween(b.rows[:0], n.first, n.last)
	} else {
		b.rows = set.AppendRows(b.rows[:0])
	}
	x.work.RowsProbed += len(b.rows)
	return n.dense.CountAmong(b.rows)
}

// commonest sorts tallies, largest first and ties by value, and keeps the first limit of them, or all for 0.
func commonest(tallies []valueTally, tags *state.Tags, limit int) []valueTally {
	compare := func(a, b valueTally) int {
		if a.count != b.count {
			return b.count - a.count
		}
		return tags.Values.Compare(a.number, b.number)
	}
	if limit == 0 || limit >= len(tallies) {
		if tags.Values.RanksDiffer() { // then numbers are in the order of values
			slices.SortFunc(tallies, func(a, b valueTally) int { return cmp.Compare(a.place(), b.place()) })
		} else {
			slices.SortFunc(tallies, compare)
		}
		return tallies
	}
	// Sort only the candidates that beat the worst kept so far, a few at a time.
	kept := tallies[:limit]
	slices.SortFunc(kept, compare)
	for _, t := range tallies[limit:] {
		if compare(t, kept[limit-1]) < 0 {
			if kept = append(kept, t); len(kept) >= 2*limit {
				slices.SortFunc(kept, compare)
				kept = kept[:limit]
			}
		}
	}
	slices.SortFunc(kept, compare)
	return kept[:limit]
}
