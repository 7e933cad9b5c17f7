package cursor

import (
	"math"

	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/order"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/engine/internal/wire"
)

// A Scope is all that gives a position its meaning. A cursor works only in the scope that it was made in.
type Scope struct {
	Collection string
	IDType     value.Type
	Ordering   order.Ordering
	// Given is the order as it was written. It has the pinned ids, including those of no item.
	Given expr.Order
}

// AppendDescription appends bytes that differ between any two scopes.
func (s *Scope) AppendDescription(b []byte) []byte {
	e := wire.Encoder(b)
	e.Text(s.Collection)
	e = append(e, byte(s.IDType))
	for i := range s.Ordering.Keys {
		describeKey(&e, &s.Ordering.Keys[i])
	}
	for i := range s.Given {
		key := &s.Given[i]
		if key.Kind != expr.ByFirst {
			continue
		}
		for _, id := range key.IDs {
			e.Text(id.String())
		}
		e.Count(len(key.IDs))
	}
	return e
}

func describeKey(e *wire.Encoder, key *order.Key) {
	*e = append(*e, byte(key.Kind))
	e.Bool(key.Descending)
	if key.Field != (order.FieldID{}) {
		describeField(e, key.Field)
	}
	e.Uint(key.Seed)
	e.Count(len(key.Terms))
	for _, term := range key.Terms {
		describeField(e, term.Field)
		e.Uint(math.Float64bits(term.Weight))
	}
}

func describeField(e *wire.Encoder, f order.FieldID) {
	e.Text(f.Name)
	*e = append(*e, f.Kind, byte(f.Type))
}
