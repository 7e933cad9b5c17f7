package engine

import (
	"maps"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/seam"
)

// An Order says which items come first. The zero Order is by ascending id.
//
// Every order is total, and the same after a restart or a rebuild: ties are in order of id, in the
// direction of the last key. Ordering never filters: items with no value come last in both directions.
type Order seam.Sealed[expr.Order]

func orderOf(keys ...expr.Key) Order { return Order(seam.Seal(expr.Order(keys))) }

// Asc orders by a field that has one value per item, lowest first. Tags that are whole numbers come in
// numeric order, before the others in order of their bytes; false comes before true.
func Asc(field string) Order { return orderOf(expr.Key{Field: field}) }

// Desc is [Asc] from the highest down.
func Desc(field string) Order { return orderOf(expr.Key{Field: field, Descending: true}) }

// ParseOrder returns the order that some keys spell, such as "-rating" and "title". A key is the
// name of a field: descending after "-", and ascending after "+" or no sign. Only one sign is
// removed, so "+-x" ascends by the field "-x". Empty keys are ignored. The key "@relevance" is
// [Relevance], and one such as "at@48.85,2.35" is [Nearest], unless a field has that very name. As with [Asc],
// the names are checked when a query runs.
func ParseOrder(keys ...string) Order {
	var order Order
	for _, key := range keys {
		if key != "" {
			order = order.Then(orderOf(expr.ParseKey(key)))
		}
	}
	return order
}

// First puts these items before all others, in the order given. It never adds an item that the
// filter leaves out. [Order.Then] orders the rest.
func First[K ID](ids ...K) Order {
	// One id past the limit is enough for the query to be refused, so the rest are not copied.
	kept := ids[:min(len(ids), expr.MaxValues+1)]
	return orderOf(expr.Key{Kind: expr.ByFirst, IDs: valuesOf(kept)})
}

// Shuffle is an order that looks random and depends only on the seed and the ids, on every machine
// and in every release, so it can be paged.
func Shuffle[S integer](seed S) Order {
	return orderOf(expr.Key{Kind: expr.ByShuffle, Seed: uint64(seed)})
}

// Weighted orders by the sum of each field's score times its weight, highest first. The terms are
// added as floats in order of name. A missing score is 0, and a time counts as seconds since 1970.
func Weighted(weights map[string]float64) Order {
	key := expr.Key{Kind: expr.ByWeights}
	for _, field := range slices.Sorted(maps.Keys(weights)) {
		key.Terms = append(key.Terms, expr.Term{Field: field, Weight: weights[field]})
	}
	return orderOf(key)
}

// Then orders the ties of o by next, up to 16 keys in all. A zero Order on either side adds nothing.
func (o Order) Then(next Order) Order {
	keys := slices.Concat(seam.Open(o), seam.Open(next))
	// One key past the limit is enough for the query to be refused, so the rest are dropped.
	kept := keys[:min(len(keys), expr.MaxKeys+1)]
	return orderOf(kept...)
}
