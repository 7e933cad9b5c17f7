package field

import (
	"errors"

	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/engine/internal/order"
	"github.com/shortlist/shortlist/engine/internal/tuning"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// A Field is a field that queries can use.
type Field struct {
	*Def
	Reader
}

// A Reader answers queries about one field. Its kind's traits say which of [Sortable], [Scored] and
// [Tagged] it implements too.
type Reader interface {
	// Members returns the rows that have a value.
	Members() index.Set
	// Condition returns the node for a condition on the field, or ErrUnsupported. It is never asked
	// whether the field has any value, since Members answers that.
	Condition(env *exec.Env, f *expr.Filter) (*match.Node, error)
	// EachValue visits the values of some ascending rows, as text that a filter reads back. The values of
	// one row come in the field's order.
	EachValue(env *exec.Env, rows []uint32, visit func(row uint32, text string))
}

// A Wrapper is the Reader of a kind that has a Plain one.
type Wrapper interface {
	// Unwrap returns the reader of the plain kind.
	Unwrap() Reader
}

// Plain returns the reader that implements whatever the field's traits promise.
func (f Field) Plain() Reader {
	if wrapper, ok := f.Reader.(Wrapper); ok {
		return wrapper.Unwrap()
	}
	return f.Reader
}

// ErrUnsupported is a form of condition that a field does not offer. The compiler words the message.
var ErrUnsupported = errors.New("the field does not offer this condition")

// Sortable is a Reader by which items can be ordered.
type Sortable interface {
	// SortKey returns the ascending key. The caller fills in which field it reads.
	SortKey() order.Key
}

// A Locator is a Reader by which items can be ordered from a place.
type Locator interface {
	// DistanceKey returns the key that puts the nearest first. The caller fills in which field it reads.
	DistanceKey(centre expr.LatLng) (order.Key, error)
}

// Scored is a Reader that gives each of its members one score, of the field's type.
type Scored interface {
	Scores() *sorted.Set
}

// Tagged is a Reader that holds tag values in a dictionary.
type Tagged interface {
	order.Grouped
	// AnyIn is AnyOf for values whose codes are looked up only if a plan needs them.
	AnyIn(env *exec.Env, values ValueSet) *match.Node

	// MultiValued reports whether a row may have several values.
	MultiValued() bool
	// Column returns the code of each row's value plus one, with 0 for no value. It is nil if the field
	// is multi-valued, or keeps only its sets.
	Column() *index.Column
	// AppendCodes appends the codes of the values of some rows.
	AppendCodes(dst, rows []uint32) []uint32
	// ReadCost returns what AppendCodes costs for each row.
	ReadCost() tuning.Cost
}

// A Suggester is a Tagged that has its own rule for which values start with a prefix.
type Suggester interface {
	// AppendStarting appends the codes of those values.
	AppendStarting(dst []uint32, prefix string) []uint32
}

// A ValueSet is a list of tag values that may be long, such as the authors whom a reader follows.
// A walk that tests a few hundred rows against it ends sooner than looking up all its values would.
type ValueSet interface {
	// Len returns the number of values.
	Len() int
	// Costs returns the cost of finding one value's code, and of testing one row.
	Costs() (lookUp, probe tuning.Cost)
	// AppendCodes appends, in any order, the codes of those values that the field has.
	AppendCodes(env *exec.Env, dst []uint32) []uint32
	// Has reports whether the value with a code is among them.
	Has(env *exec.Env, code uint32) bool
	// Filter is [match.Condition.Filter], given what the field's column holds for each row. It may
	// overwrite that.
	Filter(env *exec.Env, dst, rows []uint32, column []uint64, want bool) []uint32
}

// Scores returns the field's scores, or nil if it is not [Scored].
func (f Field) Scores() *sorted.Set {
	if scored, ok := f.Reader.(Scored); ok {
		return scored.Scores()
	}
	return nil
}

// Tags returns the field's tags, or nil if it is not [Tagged].
func (f Field) Tags() Tagged {
	tags, _ := f.Reader.(Tagged)
	return tags
}

// DistinctValues returns the size of the field's dictionary, or 0 if it has none.
func (f Field) DistinctValues() int {
	if tags := f.Tags(); tags != nil {
		return tags.Postings().Values.Len()
	}
	return 0
}
