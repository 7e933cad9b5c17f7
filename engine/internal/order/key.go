// Package order compares rows by a list of sort keys.
//
// A kind of field offers a sort key by implementing [Comparator]. This package has the comparators
// that belong to no one kind: a stored score, a weighted sum, a shuffle and a list of pinned items.
package order

import (
	"math"

	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/field/postings"
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/engine/internal/tuning"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// A Value is what one sort key makes of an item. It never holds a row or a dictionary code, so it keeps
// its meaning in any other version, and a cursor can carry it.
type Value struct {
	sorted.Key
	Missing bool
}

// compare orders two values of one key. Missing values come last in both directions.
func (v Value) compare(other Value, descending bool) int {
	switch {
	case v.Missing && other.Missing:
		return 0
	case v.Missing:
		return 1
	case other.Missing:
		return -1
	case descending:
		return other.Compare(v.Key)
	}
	return v.Compare(other.Key)
}

// A Comparator gives the rows their values for one sort key.
//
// Comparing whole values is slow, so each also has an abbreviation: a number that is lower for a row
// that comes earlier. Rows with equal abbreviations need a full comparison. See [Abbreviate].
type Comparator interface {
	// Value returns a row's value.
	Value(row uint32) Value
	// Abbreviation returns a row's abbreviation.
	Abbreviation(row uint32, descending bool) uint64
	// Abbreviations sets dst[i] to the abbreviation of rows[i].
	Abbreviations(env *exec.Env, dst []uint64, rows []uint32, descending bool)
	// Exact reports whether rows that have a value, and equal abbreviations, have equal values.
	Exact() bool
	// Stable reports whether an abbreviation is made from its value's N. It can then be worked out for
	// a value that no row has any more, such as a cursor's.
	Stable() bool
}

// Last is the abbreviation of a missing value. The last possible value has it too.
const Last = math.MaxUint64

// Abbreviate returns the abbreviation for a number that ascends as its values do.
func Abbreviate(n uint64, found, descending bool) uint64 {
	switch {
	case !found:
		return Last
	case descending:
		return ^n
	}
	return n
}

// Grouped is a Comparator whose values are those of a dictionary, so that a planner can take the rows
// of one value after another.
type Grouped interface {
	// Members returns the rows that have a value.
	Members() index.Set
	// Postings returns the values and their rows.
	Postings() *postings.Index
	// AnyOf returns the node for the rows that have any of the values with some codes.
	AnyOf(env *exec.Env, codes []uint32) *match.Node
}

// Listed is a Comparator whose few rows can simply be listed in order. No two have the same value.
type Listed interface {
	// Members returns the rows that have a value.
	Members() index.Set
	// AppendAfter appends in order the rows that come after a value, or all of them if it is nil.
	AppendAfter(dst []uint32, after *Value) []uint32
}

// Incremental is an ascending Comparator that can give its rows in batches that are roughly in order, as a
// spatial index does. Its abbreviations are [Comparator.Stable].
type Incremental interface {
	// Members returns the rows that have a value.
	Members() index.Set
	// RowCost returns what one abbreviation costs.
	RowCost() tuning.Cost
	// Batches visits each member once, until visit returns false. No row of a batch, or of any later one, has
	// an abbreviation below the batch's floor. Rows below from may be left out.
	//
	// Each visit stands for one step of a search, and may have no rows. visit may overwrite them.
	Batches(env *exec.Env, from uint64, visit func(floor uint64, rows []uint32) bool)
}

// Refolder is a Comparator whose values may be folded text, which format 1 folded otherwise.
type Refolder interface {
	// Refold returns today's form of a value that is not missing, and that any release gave a row.
	Refold(Value) Value
}

// Numeric is a Comparator whose values are numbers that no field holds.
type Numeric interface {
	// Number returns the number for a value that is not missing.
	Number(Value) float64
}

// Preparer is a Comparator that works out the values of many rows faster together than one by one.
type Preparer interface {
	// Prepare says that the values of some distinct rows are about to be asked for. It does not keep the slice.
	Prepare(rows []uint32)
}

// Statistical is a Comparator whose values depend on statistics of the whole collection. Any write may
// therefore change every value. A cursor carries the statistics, so that later pages use the same.
type Statistical interface {
	// AppendStatistics appends the statistics in use.
	AppendStatistics(dst []byte) []byte
	// UseStatistics takes them from the start of some bytes instead, before any value is asked for.
	UseStatistics(b []byte) (rest []byte, ok bool)
}

// A Key is one level of an ordering.
type Key struct {
	Comparator
	Descending bool
	// Stored, unless nil, holds the rows that have a value in the order of their abbreviations.
	Stored *sorted.Set

	Identity
}

// An Identity is all that gives a key's values their meaning. A cursor is bound to it.
type Identity struct {
	Kind  KeyKind
	Field FieldID // the zero FieldID, unless the key reads exactly one field
	Seed  uint64  // whatever else the values depend on: a shuffle's seed, a search's digest or a centre
	Terms []Term
}

// A FieldID is the part of a field's definition that decides what its values mean.
type FieldID struct {
	Name string
	Kind uint8
	Type value.Type
}

// A KeyKind says how a key makes its values.
type KeyKind uint8

// These numbers are in the checksums of cursors, and must never change.
const (
	ByScore     KeyKind = 0
	ByTag       KeyKind = 1
	ByText      KeyKind = 2
	BySum       KeyKind = 3
	ByShuffle   KeyKind = 4
	ByPins      KeyKind = 5
	ByRelevance KeyKind = 6
	ByDistance  KeyKind = 7
)
