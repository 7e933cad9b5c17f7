package counter

import (
	"math"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// A counterIndex implements [field.Counter].
type counterIndex struct {
	layout   *layout
	retained bool

	histories index.Texts
	// absent has, by id, the histories of items that are left out of the index. Only a retained counter has
	// any. They are few, so a transaction that changes it copies it once, and is then its owner.
	absent      map[sorted.Key]string
	absentOwner *index.Edit

	// scores has a set for each window of the layout, and then for each decay. Every item is in each.
	scores []sorted.Set
	// expiries has the time at which a row's score next changes in any window. It may be too early, if an
	// event has been undone. A row is not in it if that never happens.
	expiries sorted.Set
	// firstExpiry is at most the least of those times.
	firstExpiry int64
}

const never = math.MaxInt64

func newIndex(l *layout, retained bool) *counterIndex {
	return &counterIndex{layout: l, retained: retained, scores: make([]sorted.Set, len(l.windows)+len(l.halfLives)), firstExpiry: never}
}

func (x *counterIndex) Clone() field.Index {
	clone := *x
	clone.scores = slices.Clone(x.scores)
	return &clone
}

func (x *counterIndex) Bytes() int {
	const bytesPerEntry = 64
	bytes := x.histories.Bytes() + x.expiries.Bytes()
	for i := range x.scores {
		bytes += x.scores[i].Bytes()
	}
	for id, text := range x.absent {
		bytes += bytesPerEntry + len(id.S) + len(text)
	}
	return bytes
}

// Members returns every row, since an item with no events scores 0.
func (x *counterIndex) Members() index.Set { return x.scores[0].Members() }

func intScore(n int64) uint64 { return value.TimeScore(n) } // Times and integers are encoded alike.

// appendScores appends a trimmed history's score for each set, and returns its next expiry too.
func (x *counterIndex) appendScores(scores []uint64, h *history, now int64) (_ []uint64, expiry int64) {
	l := x.layout
	expiry = never
	for _, w := range l.windows {
		buckets := within(h.series[l.seriesOf(w.step)], w, now)
		var sum int64
		for _, b := range buckets {
			sum += b.sum
		}
		scores = append(scores, intScore(sum))
		if len(buckets) > 0 {
			expiry = min(expiry, w.expiry(buckets[len(buckets)-1].step))
		}
	}
	for i, halfLife := range l.halfLives {
		scores = append(scores, h.decays[i].score(halfLife))
	}
	return scores, expiry
}

func (x *counterIndex) NextExpiry() (at int64, found bool) {
	return x.firstExpiry, x.firstExpiry != never
}

func (x *counterIndex) AppendExpiring(rows []uint32, ids *sorted.Keys, now int64) []uint32 {
	if x.firstExpiry > now {
		return rows
	}
	x.expiries.Order(ids).Scan(dueBy(now), false, func(b sorted.Block) bool {
		rows = append(rows, b.Rows...)
		return true
	})
	return rows
}

func dueBy(now int64) sorted.Span {
	return sorted.Span{}.Before(sorted.Position{Score: intScore(now + 1)})
}

func (x *counterIndex) CountExpiring(ids *sorted.Keys, now int64) int {
	return x.expiries.Order(ids).Summarize(dueBy(now)).Rows
}

func (x *counterIndex) CatchUp(edit *index.Edit, from *sorted.Keys, later field.Counter, to field.Items, written []sorted.Key) {
	// A sorted set needs the ids of its rows. So the old rows all leave before any row has its new id.
	e := editor{counterIndex: x, edit: edit, ids: from, now: to.Now}
	for _, id := range written {
		oldRow, existed := from.Row(id)
		if newRow, exists := to.IDs.Row(id); existed && (!exists || newRow != oldRow) {
			e.remove(oldRow)
		}
	}
	e.ids = to.IDs
	source := later.(*counterIndex)
	for _, id := range written {
		if row, exists := to.IDs.Row(id); exists {
			e.setHistory(row, source.histories.Get(row))
		}
	}
	x.absent = source.absent
	x.absentOwner = nil
	x.findFirstExpiry(to.IDs)
}

func (x *counterIndex) Expire(edit *index.Edit, ids *sorted.Keys, rows []uint32, now int64) {
	e := editor{counterIndex: x, edit: edit, ids: ids, now: now}
	for _, row := range rows {
		e.setHistory(row, x.histories.Get(row))
	}
	x.findFirstExpiry(ids)
}

func (x *counterIndex) findFirstExpiry(ids *sorted.Keys) {
	x.firstExpiry = never
	x.expiries.Order(ids).Scan(sorted.Span{}, false, func(b sorted.Block) bool {
		score, _ := x.expiries.Score(b.Rows[0])
		x.firstExpiry = value.Micros(score)
		return false
	})
}

func (x *counterIndex) History(ids *sorted.Keys, id sorted.Key) (key sorted.Key, found bool) {
	text := x.historyOf(ids, id)
	return x.layout.key(text), text != ""
}

func (x *counterIndex) historyOf(ids *sorted.Keys, id sorted.Key) string {
	if row, found := ids.Row(id); found {
		return x.histories.Get(row)
	}
	return x.absent[id]
}
