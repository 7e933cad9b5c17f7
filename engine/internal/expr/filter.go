// Package expr holds filters and orders as immutable data, and the text form of filters.
// It knows nothing of any collection: package compile gives names their meaning.
package expr

import (
	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/value"
)

// These are the limits on one filter. They are enforced as it is built, so even a filter that shares
// its parts and would be enormous written out is refused at once.
const (
	MaxDepth      = 100
	MaxConditions = 20_000
	MaxValues     = 1_000_000
	MaxText       = 8 << 20
)

// An Op is the form of a filter.
type Op uint8

// The forms.
const (
	OpAnd      Op = iota // every one of the parts
	OpOr                 // any of the parts
	OpNot                // not the one part
	OpCompare            // Field stands in Relation to one of Values
	OpHas                // Field has a value
	OpName               // Field is a flag that is set, or a score that is there
	OpContains           // Field contains Values[0]
	OpIDs                // the id is one of Values
	OpFeed               // the author is one that Values[0] follows in the feed named Field
	OpMatch              // the item has the words of Search
	OpWithin             // Field is in the circle of Area
	OpInBox              // Field is in the box of Area
	OpInvalid            // Err says why
)

// A Filter is a condition on items.
type Filter struct {
	Op       Op
	Field    string
	Relation value.Relation
	Values   []value.Value
	Topics   bool // of OpFeed: the feed's readers follow topics, and are no values of its field
	Search   *Search
	Area     *Area
	Err      error

	// parts may hold filters with the same Op, whose own parts then stand in their place. See combine.
	parts []*Filter

	// These are totals over the filter and all its parts, for checking the limits.
	depth, conditions, values int
}

// Invalid returns a filter that fails any query it is part of.
func Invalid(err error) *Filter { return &Filter{Op: OpInvalid, Err: err} }

// Compare returns the filter for a field in a relation to any of the values.
func Compare(field string, relation value.Relation, values []value.Value) *Filter {
	return leaf(&Filter{Op: OpCompare, Field: field, Relation: relation, Values: values})
}

// Has returns the filter for a field having any value.
func Has(field string) *Filter { return leaf(&Filter{Op: OpHas, Field: field}) }

// Name returns the filter for a field's name standing alone.
func Name(field string) *Filter { return leaf(&Filter{Op: OpName, Field: field}) }

// Contains returns the filter for a text field holding a substring.
func Contains(field string, text value.Value) *Filter {
	return leaf(&Filter{Op: OpContains, Field: field, Values: []value.Value{text}})
}

// IDs returns the filter for a list of ids.
func IDs(ids []value.Value) *Filter { return leaf(&Filter{Op: OpIDs, Values: ids}) }

// Feed returns the filter for the posts of those whom a reader follows.
func Feed(name string, reader value.Value, topics bool) *Filter {
	return leaf(&Filter{Op: OpFeed, Field: name, Values: []value.Value{reader}, Topics: topics})
}

// leaf completes a filter that has no parts. It returns an invalid filter if f exceeds a limit.
func leaf(f *Filter) *Filter {
	for _, v := range f.Values {
		// The longest value that any field takes is refused here. Most take less, and say so themselves.
		if v.Len() > value.MaxFoldedLength && f.Op != OpContains {
			return Invalid(fault.Query("%w, or %d in a folded tag", value.TooLong(v, value.MaxLength), value.MaxFoldedLength))
		}
	}
	f.conditions = 1
	f.values = len(f.Values)
	if err := f.checkLimits(); err != nil {
		return Invalid(err)
	}
	return f
}

// And returns the filter for all of the parts. A nil part is And().
func And(parts ...*Filter) *Filter { return combine(OpAnd, parts) }

// Or returns the filter for any of the parts.
func Or(parts ...*Filter) *Filter { return combine(OpOr, parts) }

// Not returns the filter for the items that exist and fail part.
func Not(part *Filter) *Filter { return combine(OpNot, []*Filter{part}) }

// maxCopiedParts is the most parts that combine copies out of one filter. Copying them all would make a
// filter that is built up in a loop cost the square of its size.
const maxCopiedParts = 16

// combine returns the filter that applies op to the parts. An AND within an AND, or an OR within an OR,
// adds its parts and no depth, so that a filter can be built up in a loop.
func combine(op Op, parts []*Filter) *Filter {
	if len(parts) == 1 && op != OpNot && parts[0] != nil {
		return parts[0]
	}
	f := &Filter{Op: op, parts: make([]*Filter, 0, len(parts))}
	for _, part := range parts {
		if part == nil {
			part = &Filter{Op: OpAnd}
		}
		if part.Op == OpInvalid {
			return part
		}
		f.add(part)
		if err := f.checkLimits(); err != nil {
			return Invalid(err)
		}
	}
	if len(f.parts) == 1 && op != OpNot {
		return f.parts[0]
	}
	return f
}

func (f *Filter) add(part *Filter) {
	f.values += part.values
	if !f.absorbs(part) {
		f.parts = append(f.parts, part)
		f.depth = max(f.depth, part.depth+1)
		f.conditions += max(part.conditions, 1) // an empty AND or OR counts as a condition
		return
	}
	if len(part.parts) <= maxCopiedParts {
		f.parts = append(f.parts, part.parts...)
	} else {
		f.parts = append(f.parts, part)
	}
	f.depth = max(f.depth, part.depth)
	f.conditions += part.conditions
}

// absorbs reports whether the parts of a part count as the filter's own.
func (f *Filter) absorbs(part *Filter) bool { return part.Op == f.Op && f.Op != OpNot }

// Parts yields the parts of an AND, an OR or a NOT, in order. No part of an AND is an AND, nor of an OR an OR.
func (f *Filter) Parts(yield func(*Filter) bool) { f.eachPart(yield) }

// Conditions returns the single conditions of a filter, which may be nil, in the order in which they are written.
func (f *Filter) Conditions() []*Filter {
	if f == nil {
		return nil
	}
	if f.Op != OpAnd && f.Op != OpOr && f.Op != OpNot {
		return []*Filter{f}
	}
	var all []*Filter
	for part := range f.Parts {
		all = append(all, part.Conditions()...)
	}
	return all
}

func (f *Filter) eachPart(yield func(*Filter) bool) (finished bool) {
	for _, part := range f.parts {
		if f.absorbs(part) {
			finished = part.eachPart(yield)
		} else {
			finished = yield(part)
		}
		if !finished {
			return false
		}
	}
	return true
}

func (f *Filter) checkLimits() error {
	switch {
	case f.depth > MaxDepth:
		return fault.Query("the filter is nested deeper than the limit of %d", MaxDepth)
	case f.conditions > MaxConditions:
		return fault.Query("the filter has more than the limit of %d conditions", MaxConditions)
	case f.values > MaxValues:
		return TooManyValues()
	}
	return nil
}

// TooManyValues returns the error for a filter past MaxValues.
func TooManyValues() error {
	return fault.Query("the filter has more than the limit of %d values", MaxValues)
}
