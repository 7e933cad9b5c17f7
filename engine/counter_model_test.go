package engine_test

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"iter"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/internal/seam"
)

type event struct {
	at     time.Time
	amount int
}

// A voted is an item with events. One that is bad cannot be indexed.
type voted struct {
	id, topic int
	votes     []event
	bad       bool
}

func votesOf(v voted) iter.Seq2[time.Time, int] {
	return func(yield func(time.Time, int) bool) {
		for _, e := range v.votes {
			if !yield(e.at, e.amount) {
				return
			}
		}
	}
}

type windowModel struct {
	name         string
	length, step time.Duration
}

// The third is no multiple of its step.
var windowModels = []windowModel{{"day", 24 * time.Hour, 10 * time.Minute}, {"week", 168 * time.Hour, time.Hour}, {"odd", 150 * time.Minute, time.Hour}}

const modelHalfLife = 6 * time.Hour

// votedFields has two counters with the same scores: "votes" has a getter, and "views" has none.
func votedFields(withViews bool) []engine.Field[voted] {
	scores := func(counter string) []engine.CounterScore {
		all := []engine.CounterScore{engine.Decay(counter+".hot", modelHalfLife)}
		for _, w := range windowModels {
			all = append(all, engine.Window(counter+"."+w.name, w.length, w.step))
		}
		return all
	}
	fields := []engine.Field[voted]{
		engine.Tag("topic", func(v voted) int { return v.topic }),
		engine.Number("sound", func(v voted) float64 { return map[bool]float64{true: math.NaN()}[v.bad] }),
		engine.Counter("votes", votesOf, scores("votes")...),
	}
	if withViews {
		fields = append(fields, engine.Counter[voted]("views", nil, scores("views")...))
	}
	return fields
}

func defineVoted(t require.TestingT, db *engine.DB, fields ...engine.Field[voted]) *engine.Collection[voted, int] {
	c, err := engine.Define(db, "voted", func(v voted) int { return v.id }, fields...)
	require.NoError(t, err)
	return c
}

// A counterModel is plain lists of events, beside the databases that must agree with them.
type counterModel struct {
	items map[int]voted
	views map[int][]event // also of the items that were left out

	dir     string
	log     *sharedLog // nil for a database of its own
	members []*member
	dbs     []*engine.DB
	all     []*engine.Collection[voted, int]
	stamps  map[string]string // the answer that each stamp was seen with
}

func (m *counterModel) now() time.Time {
	if m.log != nil {
		return time.Now().Add(m.log.skew)
	}
	return time.Now()
}

func (m *counterModel) open(t *rapid.T, withViews bool) {
	if m.log == nil {
		db, err := engine.Open(filepath.Join(m.dir, "0"), engine.LossWindow(time.Hour))
		require.NoError(t, err)
		m.dbs = []*engine.DB{db}
	} else {
		m.members = []*member{m.log.join(t, filepath.Join(m.dir, "0")), m.log.join(t, "")}
		m.dbs = []*engine.DB{m.members[0].db, m.members[1].db}
		m.catchUp(t)
	}
	m.all = nil
	for _, db := range m.dbs {
		m.all = append(m.all, defineVoted(t, db, votedFields(withViews)...))
	}
}

func (m *counterModel) close(t *rapid.T) {
	for _, db := range m.dbs {
		require.NoError(t, db.Close())
	}
}

func (m *counterModel) catchUp(t *rapid.T) {
	synctest.Wait()
	for _, member := range m.members {
		catchUp(t, member)
	}
}

func (m *counterModel) writer(t *rapid.T) *engine.Collection[voted, int] {
	return m.all[rapid.IntRange(0, len(m.all)-1).Draw(t, "writer")]
}

var modelSpans = rapid.SampledFrom([]time.Duration{0, time.Microsecond, 7 * time.Minute, 10 * time.Minute, time.Hour, 150 * time.Minute, 23 * time.Hour, 24 * time.Hour, 167 * time.Hour})

func (m *counterModel) drawEvent(t *rapid.T) event {
	at := m.now().Add(modelSpans.Draw(t, "ahead")/8 - modelSpans.Draw(t, "age")).Truncate(time.Microsecond)
	return event{at: at, amount: rapid.IntRange(-2, 3).Draw(t, "amount")}
}

func (m *counterModel) drawItem(t *rapid.T) voted {
	v := voted{id: rapid.IntRange(0, 5).Draw(t, "id"), topic: rapid.IntRange(0, 2).Draw(t, "topic")}
	for range rapid.IntRange(0, 4).Draw(t, "votes") {
		v.votes = append(v.votes, m.drawEvent(t))
	}
	return v
}

// A counterWrite is one operation, on a transaction and on the model.
type counterWrite struct {
	apply func(*engine.Tx[voted, int]) error
	model func()
	id    int
	// replaces is set if the operation leaves nothing of a rebuild's source for its item.
	replaces, recordsVote bool
}

func (m *counterModel) drawWrite(t *rapid.T) counterWrite {
	v := m.drawItem(t)
	e := m.drawEvent(t)
	record := func(field string) func(*engine.Tx[voted, int]) error {
		return func(tx *engine.Tx[voted, int]) error {
			if err := tx.Record(v.id, field, e.at, e.amount); !errors.Is(err, engine.ErrNotFound) {
				return err
			}
			return nil
		}
	}
	switch rapid.IntRange(0, 6).Draw(t, "operation") {
	case 0, 1:
		return counterWrite{id: v.id, replaces: true, apply: func(tx *engine.Tx[voted, int]) error { return tx.Put(v) }, model: func() { m.items[v.id] = v }}
	case 2:
		return counterWrite{id: v.id, replaces: true, apply: func(tx *engine.Tx[voted, int]) error { return tx.Delete(v.id) }, model: func() {
			delete(m.items, v.id)
			delete(m.views, v.id)
		}}
	case 3, 4:
		return counterWrite{id: v.id, recordsVote: true, apply: record("votes"), model: func() {
			if item, found := m.items[v.id]; found {
				item.votes = append(slices.Clone(item.votes), e)
				m.items[v.id] = item
			}
		}}
	}
	return counterWrite{id: v.id, apply: record("views"), model: func() {
		if _, found := m.items[v.id]; found {
			m.views[v.id] = append(m.views[v.id], e)
		}
	}}
}

func (m *counterModel) write(t *rapid.T, applied func(counterWrite)) {
	var writes []counterWrite
	for range rapid.IntRange(1, 5).Draw(t, "writes") {
		writes = append(writes, m.drawWrite(t))
	}
	require.NoError(t, m.writer(t).Update(func(tx *engine.Tx[voted, int]) error {
		var err error
		for _, w := range writes {
			err = cmp.Or(err, w.apply(tx))
		}
		return err
	}))
	for _, w := range writes {
		w.model()
		applied(w)
	}
}

func (m *counterModel) sleep(t *rapid.T) { time.Sleep(modelSpans.Draw(t, "sleep")) }

// rebuild has a source that lacks some items, has some bad ones, and is written over and outlived meanwhile.
func (m *counterModel) rebuild(t *rapid.T) {
	source := map[int]voted{}
	for range rapid.IntRange(0, 7).Draw(t, "source") {
		v := m.drawItem(t)
		v.bad = rapid.IntRange(0, 4).Draw(t, "bad") == 0
		source[v.id] = v
	}
	replaced := map[int]bool{}
	recorded := map[int]bool{}
	meanwhile := func(engine.Progress) {
		if rapid.Bool().Draw(t, "meanwhile") {
			time.Sleep(20 * time.Second)
			m.write(t, func(w counterWrite) {
				_, exists := m.items[w.id]
				replaced[w.id] = replaced[w.id] || w.replaces
				recorded[w.id] = recorded[w.id] || w.recordsVote && exists
			})
		}
	}
	require.NoError(t, m.writer(t).Rebuild(t.Context(), engine.Slice(slices.Collect(maps.Values(source))), engine.SkipBadItems(nil), engine.OnProgress(meanwhile)))

	for id := range 6 {
		v, inSource := source[id]
		switch {
		case replaced[id]:
		case !inSource:
			delete(m.items, id)
			delete(m.views, id)
		case v.bad:
			delete(m.items, id)
		case recorded[id]:
			v.votes = m.items[id].votes
			m.items[id] = v
		default:
			m.items[id] = v
		}
	}
}

func (m *counterModel) reopen(t *rapid.T) {
	var backup bytes.Buffer
	require.NoError(t, m.dbs[0].Backup(&backup))
	m.close(t)
	if m.log == nil && rapid.Bool().Draw(t, "from a backup") {
		require.NoError(t, os.WriteFile(filepath.Join(m.dir, "0"), backup.Bytes(), 0o600))
	}
	m.sleep(t)
	if rapid.Bool().Draw(t, "a server without the counter writes") {
		m.open(t, false)
		v := m.drawItem(t)
		gone := m.drawItem(t).id
		require.NoError(t, errors.Join(m.writer(t).Put(v), m.writer(t).Delete(gone)))
		m.items[v.id] = v
		delete(m.items, gone)
		delete(m.views, gone)
		m.close(t)
	}
	m.open(t, true)
}

func (w windowModel) sum(events []event, now time.Time) (sum int) {
	since := now.Add(-w.length).Sub(time.Unix(0, 0)).Truncate(w.step)
	for _, e := range events {
		if !e.at.Before(time.Unix(0, 0).Add(since)) {
			sum += e.amount
		}
	}
	return sum
}

// decayed returns the decayed sum of some events, and the sum of its terms' sizes.
func decayed(events []event, now time.Time) (sum, size float64) {
	for _, e := range events {
		term := float64(e.amount) * math.Exp2(-float64(now.Sub(e.at))/float64(modelHalfLife))
		sum += term
		size += math.Abs(term)
	}
	return sum, size
}

func (m *counterModel) check(t *rapid.T) {
	m.catchUp(t)
	ids := slices.Sorted(maps.Keys(m.items))
	for _, c := range m.all {
		for counter, eventsOf := range map[string]func(int) []event{
			"votes": func(id int) []event { return m.items[id].votes },
			"views": func(id int) []event { return m.views[id] },
		} {
			for _, w := range windowModels {
				m.checkWindow(t, c, counter+"."+w.name, ids, func(id int) int { return w.sum(eventsOf(id), m.now()) })
			}
			m.checkDecay(t, c, counter+".hot", ids, eventsOf)
		}
	}
}

func (m *counterModel) checkWindow(t *rapid.T, c *engine.Collection[voted, int], name string, ids []int, score func(int) int) {
	want := append([]int{}, ids...)
	slices.SortStableFunc(want, func(a, b int) int { return score(a) - score(b) })
	for plan, view := range seam.EachPlan(c.View()) {
		require.Equal(t, want, append([]int{}, collect(t, view.All(t.Context(), engine.Query{Order: engine.Asc(name)}))...), "%s by %s", name, plan)
	}
	for _, id := range ids {
		count, err := c.Count(t.Context(), engine.And(engine.IDs(id), engine.Is(name, score(id))))
		require.NoError(t, err)
		require.Equal(t, 1, count, "%s of %d should be %d", name, id, score(id))
		steps, err := c.Steps(id, name)
		require.NoError(t, err)
		sum := 0
		for _, step := range steps {
			sum += step.Count
		}
		require.Equal(t, score(id), sum, "the steps of %s of %d", name, id)
	}

	inTopic := engine.Query{Where: engine.Is("topic", 1), Order: engine.Desc(name)}
	stamp, err := c.Stamp(t.Context(), inTopic)
	require.NoError(t, err)
	var answer string
	for _, id := range ids {
		if m.items[id].topic == 1 {
			answer += fmt.Sprint(id, "=", score(id), " ")
		}
	}
	if earlier, seen := m.stamps[stamp]; seen {
		require.Equal(t, earlier, answer, "the stamp of %s stood still", name)
	}
	m.stamps[stamp] = answer
}

func (m *counterModel) checkDecay(t *rapid.T, c *engine.Collection[voted, int], name string, ids []int, eventsOf func(int) []event) {
	var order []int
	for q := (engine.Query{Order: engine.Asc(name), Limit: 2}); ; {
		page, err := c.Find(t.Context(), q)
		require.NoError(t, err)
		order = append(order, page.IDs...)
		if page.Next == "" {
			break
		}
		q.After = page.Next
	}
	require.ElementsMatch(t, ids, order)
	for i := 1; i < len(order); i++ {
		lower, lowerSize := decayed(eventsOf(order[i-1]), m.now())
		higher, higherSize := decayed(eventsOf(order[i]), m.now())
		require.LessOrEqual(t, lower, higher+1e-9*(lowerSize+higherSize), "%s has %v", name, order)
	}
}

func TestCountersAgreeWithPlainListsOfEvents(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rapid.SyncTest(t, func(t *rapid.T) {
			dir, err := os.MkdirTemp("", "counters")
			require.NoError(t, err)
			defer func() { require.NoError(t, os.RemoveAll(dir)) }()
			m := &counterModel{items: map[int]voted{}, views: map[int][]event{}, dir: dir, stamps: map[string]string{}}
			if rapid.Bool().Draw(t, "replicas") {
				m.log = &sharedLog{skew: rapid.SampledFrom([]time.Duration{0, 95 * time.Minute, -30 * time.Hour}).Draw(t, "skew")}
			}
			m.open(t, true)
			defer m.close(t)
			write := func(t *rapid.T) { m.write(t, func(counterWrite) {}) }
			t.Repeat(map[string]func(*rapid.T){"write": write, "write again": write, "sleep": m.sleep, "rebuild": m.rebuild, "reopen": m.reopen, "": m.check})
		})
	})
}
