package engine_test

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"pgregory.net/rapid"

	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
)

// An order is an engine.Order beside the comparison that means the same, ties aside.
type order struct {
	engine.Order
	compare    func(a, b *thing) int
	descending bool // the direction of ties
	keys       int
}

var byID = order{compare: func(_, _ *thing) int { return 0 }}

// byField puts things with no value last in both directions.
func byField[V any](field string, descending bool, compare func(a, b V) int, get func(*thing) (V, bool)) order {
	o := order{Order: engine.Asc(field), keys: 1, descending: descending, compare: func(a, b *thing) int {
		x, hasX := get(a)
		y, hasY := get(b)
		switch {
		case hasX && hasY:
			return directed(compare(x, y), descending)
		case hasX:
			return -1
		case hasY:
			return 1
		}
		return 0
	}}
	if descending {
		o.Order = engine.Desc(field)
	}
	return o
}

func (o order) then(next order) order {
	if next.keys == 0 {
		return o
	}
	return order{Order: o.Then(next.Order), keys: o.keys + next.keys, descending: next.descending, compare: func(a, b *thing) int {
		return cmp.Or(o.compare(a, b), next.compare(a, b))
	}}
}

func slotAsFloat(t *thing) (float64, bool) {
	slot, has := slotOf(t)
	return float64(slot), has
}

func drawOrder[K engine.ID](t *rapid.T, m *maker, ids idKind[K]) order {
	o := byID
	for range rapid.SampledFrom([]int{1, 1, 2, 2, 3, 0}).Draw(t, "keys") {
		o = o.then(drawKey(t, m, ids))
	}
	return o
}

func drawKey[K engine.ID](t *rapid.T, m *maker, ids idKind[K]) order {
	descending := rapid.Bool().Draw(t, "descending")
	var key order
	switch name := rapid.SampledFrom([]string{"score", "slot", "rating", "created", "color", "size", "active", "title", "first", "weighted", "shuffle"}).Draw(t, "key"); name {
	case "score":
		return byField(name, descending, cmp.Compare, scoreOf)
	case "slot":
		return byField(name, descending, cmp.Compare, slotOf)
	case "rating":
		return byField(name, descending, cmp.Compare, ratingOf)
	case "created":
		return byField(name, descending, time.Time.Compare, createdOf)
	case "title":
		return byField(name, descending, cmp.Compare, func(t *thing) (string, bool) { return t.Searchable, t.Searchable != "" })
	case "first":
		pins := several(t, func() int { return m.IntN(m.span) })
		key = byField("", false, cmp.Compare, func(t *thing) (int, bool) { return slices.Index(pins, t.N), slices.Contains(pins, t.N) })
		key.Order = engine.First(model[K]{idKind: ids}.ids(pins)...)
	case "weighted":
		key = byField("", true, cmp.Compare, func(t *thing) (float64, bool) {
			slot, _ := slotAsFloat(t)
			return float64(0.1*t.Rating) + float64(-0.3*slot), true
		})
		key.Order = engine.Weighted(map[string]float64{"slot": -0.3, "rating": 0.1})
	case "shuffle":
		return shuffle(t, ids, m.span, m.Uint64())
	default:
		return byField(name, descending, compareTags, func(t *thing) (string, bool) {
			values := tagsOf[name](t)
			return strings.Join(values, ""), len(values) > 0
		})
	}
	return key
}

// shuffle depends on the seed and the ids alone, so a collection of bare ids models it.
func shuffle[K engine.ID](t *rapid.T, ids idKind[K], span int, seed uint64) order {
	bare, err := engine.Define(engine.OpenMemory(), "bare", ids.of)
	require.NoError(t, err)
	require.NoError(t, bare.Rebuild(t.Context(), engine.Slice(rand.New(rand.NewPCG(1, 1)).Perm(span))))
	places := map[K]int{}
	for place, id := range collect(t, bare.All(t.Context(), engine.Query{Order: engine.Shuffle(seed), Limit: span})) {
		places[id] = place
	}
	key := byField("", false, cmp.Compare, func(t *thing) (int, bool) { return places[ids.of(t.N)], true })
	key.Order = engine.Shuffle(seed)
	return key
}
