package engine

import "github.com/shortlist/shortlist/engine/internal/field/kinds"

// Traits say what a field can do. A program that tests these instead of [FieldStats.Kind] also works
// with the kinds of field that later releases add.
type Traits struct {
	// Scored is set for a field that [Buckets] and [View.Summarize] take. So does [Tx.Add], unless it is Derived.
	Scored bool
	// Temporal is set if its values are times.
	Temporal bool
	// Searchable is set for a field that [Contains] takes.
	Searchable bool
	// Ranked is set for a field that [Match] takes.
	Ranked bool
	// Located is set for a field that [Within], [InBox] and [Nearest] take.
	Located bool
	// Prefix is set if its name is only a prefix, and the data names the fields that queries use.
	Prefix bool
	// Counter is set if it holds events. Queries use its windows and decays, which are Derived.
	Counter bool
	Derived bool
}

// Traits returns what the field can do. No trait is set if its Kind is unknown.
func (f FieldStats) Traits() Traits {
	kind := kinds.ByName(f.Kind)
	if kind == nil {
		return Traits{}
	}
	return Traits{
		Scored: kind.Scored, Temporal: kind.Temporal, Searchable: kind.Searchable, Ranked: kind.Ranked,
		Located: kind.Located, Prefix: kind.Prefix, Counter: kind.Counter, Derived: kind.Derived,
	}
}
