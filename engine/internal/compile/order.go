package compile

import (
	"cmp"
	"math"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/order"
	"github.com/shortlist/shortlist/engine/internal/value"
)

// Order returns the ordering for an order, from its start.
func (c *Compiler) Order(given expr.Order) order.Ordering {
	b := order.NewBuilder(c.Env)
	if len(given) > expr.MaxKeys {
		c.Env.Fail(fault.Query("the order has more than the limit of %d keys", expr.MaxKeys))
		return b.Ordering()
	}
	for i := range given {
		key, err := c.key(&given[i])
		c.Env.Fail(err)
		if key.Comparator != nil {
			b.Add(key)
		}
	}
	return b.Ordering()
}

// key returns the zero Key after an error, or if the given one adds nothing to the order.
func (c *Compiler) key(given *expr.Key) (order.Key, error) {
	if given.Spelling != "" {
		if _, isField, _ := c.Version.Lookup(given.Spelling); isField {
			return c.fieldKey(given.Spelling, false)
		}
	}
	switch given.Kind {
	case expr.ByField:
		return c.fieldKey(given.Field, given.Descending)
	case expr.BySetNames:
		return c.setNamesKey(given.Terms)
	case expr.ByWeights:
		return c.weightedKey(given.Terms)
	case expr.ByShuffle:
		return order.OfShuffle(c.Env, given.Seed), nil
	case expr.ByFirst:
		return c.pinsKey(given.IDs)
	case expr.ByRelevance:
		return c.relevanceKey(), nil
	case expr.ByDistance:
		return c.distanceKey(given.Field, given.Centre)
	}
	return order.Key{}, fault.Query("the order has a key of the unknown form %d", given.Kind)
}

func (c *Compiler) fieldKey(name string, descending bool) (order.Key, error) {
	f, err := c.Version.Field(name)
	if err != nil && name != "" && expr.ParseKey(name).Kind != expr.ByField {
		return order.Key{}, fault.Query("the order %s takes no sign: it always puts the best or the nearest first", fault.Quote(name))
	}
	if err != nil {
		return order.Key{}, err
	}
	if f.Kind.Located {
		return order.Key{}, fault.Query("cannot order by %q without a centre: use Nearest, or write %s@LATITUDE,LONGITUDE", name, name)
	}
	if f.Kind.MultiValued {
		return order.Key{}, fault.Query("cannot order by %q, a %s field: an item may have several values", name, f.Kind)
	}
	if !f.Kind.Sortable {
		return order.Key{}, fault.Query("cannot order by %q: the values of a %s field have no order", name, f.Kind)
	}
	key := f.Plain().(field.Sortable).SortKey()
	key.Field = f.ID()
	key.Descending = descending
	return key, nil
}

func (c *Compiler) distanceKey(name string, centre expr.LatLng) (order.Key, error) {
	f, err := c.Version.Field(name)
	if err != nil {
		return order.Key{}, err
	}
	if !f.Kind.Located {
		return order.Key{}, fault.Query("cannot order by the distance to %q, a %s field: only a point has a place", name, f.Kind)
	}
	key, err := f.Reader.(field.Locator).DistanceKey(centre)
	if err != nil {
		return order.Key{}, fault.Query("cannot order by the distance to %q: %w", name, err)
	}
	key.Field = f.ID()
	return key, nil
}

func (c *Compiler) pinsKey(ids []value.Value) (order.Key, error) {
	if len(ids) > expr.MaxValues {
		return order.Key{}, fault.Query("First has more than the limit of %d ids", expr.MaxValues)
	}
	pins := exec.Alloc[order.Pins](c.Env)
	for position, id := range ids {
		if !c.Env.Reserve(exec.ValueBytes + id.Len()) { // a cursor's checksum covers a copy of every id
			break
		}
		row, found, err := c.Row(id)
		if err != nil {
			return order.Key{}, err
		}
		if found {
			pins.Add(row, position)
		}
	}
	return pins.Key(), nil
}

// usualTerms is room for the terms of most sums, which then stay on the stack.
const usualTerms = 4

func (c *Compiler) weightedKey(weights []expr.Term) (order.Key, error) {
	terms := make([]order.Term, 0, usualTerms)
	for _, w := range weights {
		f, err := c.Version.Field(w.Field)
		if err != nil {
			return order.Key{}, err
		}
		if !f.Kind.Scored {
			return order.Key{}, fault.Query("cannot weigh %q, a %s field: only a number or a time has a score", w.Field, f.Kind)
		}
		if math.IsNaN(w.Weight) || math.IsInf(w.Weight, 0) {
			return order.Key{}, fault.Query("the weight of %q is %v", w.Field, w.Weight)
		}
		terms = append(terms, order.Term{Field: f.ID(), Scores: f.Scores(), Weight: w.Weight})
	}
	key := order.OfSum(c.Env, terms)
	key.Descending = true
	return key, nil
}

// setNamesKey returns the key for the names given to Intersect. Those that name scores add up, and a
// negative weight asks for the descending direction. The other names only filter.
func (c *Compiler) setNamesKey(names []expr.Term) (order.Key, error) {
	terms := make([]order.Term, 0, usualTerms)
	descending := false
	for _, name := range names {
		f, err := c.Version.Field(name.Field)
		if err != nil {
			return order.Key{}, err
		}
		minus := name.Weight < 0
		if !f.Kind.Scored {
			if minus {
				return order.Key{}, fault.Query("%q is a %s field, and only a score's name can follow a minus", name.Field, f.Kind)
			}
			continue
		}
		if len(terms) > 0 && minus != descending {
			return order.Key{}, fault.Query("%q and %q add up, so write both with a minus or neither", terms[0].Field.Name, name.Field)
		}
		descending = minus
		terms = append(terms, order.Term{Field: f.ID(), Scores: f.Scores(), Weight: 1})
	}

	switch len(terms) {
	case 0:
		return order.Key{}, nil
	case 1:
		return c.fieldKey(terms[0].Field.Name, descending)
	}
	slices.SortFunc(terms, func(a, b order.Term) int { return cmp.Compare(a.Field.Name, b.Field.Name) })
	key := order.OfSum(c.Env, terms)
	key.Descending = descending
	return key, nil
}
