package plan

import (
	"math"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/sorted"
)

// A sortValue is what one key makes of an item. It speaks of values and never of rows or value
// numbers, so it keeps its meaning in any other version.
type sortValue struct {
	sorted.Key
	missing bool
}

func compareValues(a, b sortValue, descending bool) int {
	switch {
	case a.missing || b.missing:
		return oneIf(a.missing) - oneIf(b.missing)
	case descending:
		return b.Compare(a.Key)
	}
	return a.Compare(b.Key)
}

func (x *Run) valueOf(k *key, row uint32) (v sortValue) {
	found := true
	switch k.kind {
	case byScore:
		v.N, found = k.field.Scores.Score(row)
	case byText:
		v.S = k.field.Text.Get(row)
		v.N, found = value.TextScore(v.S), v.S != ""
	case byTag:
		var number uint32
		if number, found = k.field.Tags.Number(row); found {
			v.Key = k.field.Tags.Values.Key(number)
		}
	case byPins:
		var place int
		place, found = k.places[row]
		v.N = uint64(place)
	case byShuffle:
		v.N = shuffled(k.seed, x.v.IDs.Key(row))
	case bySum:
		v.N = k.sum(row)
	}
	v.missing = !found
	return v
}

func (k *key) sum(row uint32) uint64 {
	sum := 0.0
	for _, t := range k.terms {
		if score, found := t.field.Scores.Score(row); found {
			sum += t.of(score)
		}
	}
	return value.SumScore(sum)
}

// of returns a score's part in a sum. The conversion forbids a fused multiply-add, which would round
// differently by processor.
func (t term) of(score uint64) float64 {
	return float64(t.weight * value.Approximate(t.field.Type, score))
}

// sumLeads is key.sum for many rows, a term at a time.
func (x *Run) sumLeads(k *key, rows []uint32) []uint64 {
	x.sums = slices.Grow(x.sums[:0], len(rows))[:len(rows)]
	clear(x.sums)
	for _, t := range k.terms {
		members := t.field.Members()
		all := members.Len() == x.v.Live.Len()
		x.gathered = t.field.Scores.Gather(x.gathered, rows)
		for i, score := range x.gathered {
			if all || members.Contains(rows[i]) {
				x.sums[i] += t.of(score)
			}
		}
	}
	x.gathered = x.gathered[:0]
	for _, sum := range x.sums {
		x.gathered = append(x.gathered, lead(value.SumScore(sum), true, k.descending))
	}
	return x.gathered
}

// shuffled is the hash behind Shuffle. It is frozen: cursors and users' pages depend on it.
func shuffled(seed uint64, id sorted.Key) uint64 {
	mix := func(h uint64) uint64 { // the finalizer of SplitMix64
		h = (h ^ h>>30) * 0xbf58476d1ce4e5b9
		h = (h ^ h>>27) * 0x94d049bb133111eb
		return h ^ h>>31
	}
	h := mix(mix(seed+0x9e3779b97f4a7c15) ^ id.N)
	for rest := id.S; rest != ""; rest = rest[min(8, len(rest)):] {
		h = mix(h+uint64(len(rest))) ^ value.TextScore(rest)
	}
	return mix(h)
}

// appendPosition appends a row's value for each key, and its id.
func (x *Run) appendPosition(dst []sortValue, o ordering, row uint32) []sortValue {
	for i := range o.keys {
		dst = append(dst, x.valueOf(&o.keys[i], row))
	}
	return append(dst, sortValue{Key: x.v.IDs.Key(row)})
}

// compareRows is the definition of an ordering. Everything else is a faster way to the same result.
func (x *Run) compareRows(o ordering, a, b uint32) int {
	for i := range o.keys {
		k := &o.keys[i]
		if c := compareValues(x.valueOf(k, a), x.valueOf(k, b), k.descending); c != 0 {
			return c
		}
	}
	if o.descending {
		a, b = b, a
	}
	return x.v.IDs.Compare(a, b)
}

// follows reports whether a row comes after the ordering's start, which it must have.
func (x *Run) follows(o ordering, row uint32) bool {
	for i := range o.keys {
		k := &o.keys[i]
		if c := compareValues(x.valueOf(k, row), o.after[i], k.descending); c != 0 {
			return c > 0
		}
	}
	return compareValues(sortValue{Key: x.v.IDs.Key(row)}, o.after[len(o.keys)], o.descending) > 0
}

// leads returns a number for each row such that a lower one comes earlier. Rows with the same
// number need a full comparison.
func (x *Run) leads(o ordering, rows []uint32) []uint64 {
	if len(o.keys) > 0 && o.keys[0].kind == byScore && o.keys[0].field.Members().Len() == x.v.Live.Len() {
		x.gathered = o.keys[0].field.Scores.Gather(x.gathered, rows)
		if o.keys[0].descending {
			for i := range x.gathered {
				x.gathered[i] = ^x.gathered[i]
			}
		}
		return x.gathered
	}
	if len(o.keys) > 0 && o.keys[0].kind == bySum {
		return x.sumLeads(&o.keys[0], rows)
	}
	x.gathered = slices.Grow(x.gathered[:0], len(rows))[:len(rows)]
	for i, row := range rows {
		x.gathered[i] = x.leadOf(&o, 0, row)
	}
	return x.gathered
}

// leadOf returns a row's lead for one of an ordering's keys, or beyond them for its id.
func (x *Run) leadOf(o *ordering, place int, row uint32) uint64 {
	if place == len(o.keys) {
		return lead(x.v.IDs.Rank(row), true, o.descending)
	}
	switch k := &o.keys[place]; k.kind {
	case byTag:
		number, found := k.field.Tags.Number(row)
		return lead(k.field.Tags.Values.Rank(number), found, k.descending)
	case byScore, byText: // a text's score spares a read of it
		score, found := k.field.Scores.Score(row)
		return lead(score, found, k.descending)
	default:
		v := x.valueOf(k, row)
		return lead(v.N, !v.missing, k.descending)
	}
}

// leadIsWhole reports whether rows with the same lead have the same value.
func (k *key) leadIsWhole() bool {
	return k.kind != byText && (k.kind != byTag || k.field.Tags.Values.RanksDiffer())
}

func lead(n uint64, found, descending bool) uint64 {
	switch {
	case !found:
		return math.MaxUint64
	case descending:
		return ^n
	}
	return n
}

// startLead returns the lead of the ordering's start. Ranks of ids and tags belong to one version,
// so there a start has none.
func (o ordering) startLead() (_ uint64, known bool) {
	if len(o.keys) == 0 || o.keys[0].kind == byTag {
		return 0, false
	}
	return lead(o.after[0].N, !o.after[0].missing, o.keys[0].descending), true
}
