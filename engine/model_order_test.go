package engine_test

import (
	"cmp"
	"time"

	"pgregory.net/rapid"

	"github.com/shortlist/shortlist/engine"
)

// An order is an engine.Order beside the comparison that means the same, ties aside.
type order struct {
	engine.Order
	compare    func(a, b *thing) int
	descending bool // the direction of ties
}

var byID = order{compare: func(_, _ *thing) int { return 0 }}

// byField puts things with no value last in both directions.
func byField[V any](field string, descending bool, compare func(a, b V) int, get func(*thing) (V, bool)) order {
	o := order{Order: engine.Asc(field), descending: descending, compare: func(a, b *thing) int {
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

func drawOrder(t *rapid.T) order {
	descending := rapid.Bool().Draw(t, "descending")
	orders := []order{
		byID,
		byField("score", descending, cmp.Compare, scoreOf),
		byField("slot", descending, cmp.Compare, slotOf),
		byField("rating", descending, cmp.Compare, ratingOf),
		byField("created", descending, time.Time.Compare, createdOf),
	}
	return orders[rapid.IntRange(0, len(orders)-1).Draw(t, "order")]
}
