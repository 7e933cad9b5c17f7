// Package field says what a kind of field must provide. Each kind implements that in a package below
// this one, and package kinds lists them all.
//
// A kind owns everything about itself: how a value becomes a key, its index, building that in bulk,
// editing it in a transaction, its bytes on disk, its conditions and sort key, and its memory use.
// No other package asks which kind a field is. It asks the kind's [Traits], or whether the field
// implements one of the small interfaces here.
package field

import (
	"cmp"
	"context"
	"errors"

	"github.com/shortlist/shortlist/engine/internal/order"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/engine/internal/wire"
	"github.com/shortlist/shortlist/sorted"
)

// A Kind is one way to index a property of items. Kinds are compared by address.
type Kind struct {
	// ID is stored in files and is in the checksums of cursors, so it must never change.
	ID uint8
	// Name is the public constructor's name in lower case. Statistics and messages show it.
	Name string
	Traits

	// Types lists the types of value that a field can have.
	Types []value.Type
	// MaxLength is the most bytes in one value.
	MaxLength int
	// Member is the kind of the fields that the data names, if Prefix is set.
	Member *Kind
	// Plain is set for a kind that answers every query as that one does, and only shows its values otherwise.
	Plain *Kind

	Indexer
}

// Unwrap returns Plain, or else the kind itself.
func (k *Kind) Unwrap() *Kind { return cmp.Or(k.Plain, k) }

func (k *Kind) String() string { return k.Name }

// An Indexer makes the keys and the indexes of one kind of field.
type Indexer interface {
	// Key returns the key that a write stores for a value. The value is neither absent nor too long.
	// If it still comes to mean "no value", present is false.
	Key(def *Def, v value.Value) (key sorted.Key, present bool, err error)
	// CheckKey refuses a key from a log that Key could not have made, if the index relies on that.
	CheckKey(key sorted.Key) error

	// Empty returns an index with no items.
	Empty(def *Def) Index
	// NewBuilder returns a builder with no items, for the field at a position in its schema.
	NewBuilder(def *Def, position int) Builder
	// Read restores what [Index.Write] wrote, for a version in which row i has the i-th lowest of ids.
	// It must refuse whatever would make the index inconsistent, and must not keep the decoder's bytes.
	Read(ctx context.Context, def *Def, d *wire.Decoder, ids *sorted.Keys) (Index, error)
}

// Configurable is an Indexer whose definitions have Params, but no members.
type Configurable interface {
	// CheckParams refuses Params that the kind cannot work with.
	CheckParams(params string) error
}

// A Refolder is an Indexer whose keys may hold folded text, which format 1 folded otherwise.
type Refolder interface {
	// Refold returns today's key for a value, given the key that any release made of it.
	Refold(def *Def, key sorted.Key) (today sorted.Key, present bool)
}

// A Def is all that can be stored of a field's definition.
type Def struct {
	Name        string
	Kind        *Kind
	Type        value.Type
	Fold        bool
	Conditional bool
	Version     int

	// Params are the rest of the definition, in a form that only the kind reads.
	Params string
	// Retained is set for a counter whose events have no other source. No Put, rebuild or change of
	// definition replaces them.
	Retained bool
	// EmptyUntilUsed makes every name under a prefix known to queries.
	EmptyUntilUsed bool
}

// Content returns the definition without the parts that have no bearing on the field's values. Two
// definitions with equal content can share an index.
func (d Def) Content() Def {
	d.EmptyUntilUsed = false
	return d
}

// TakesSetsOf reports whether a write to one item's value under another definition means the same under this one.
func (d *Def) TakesSetsOf(other *Def) bool {
	return *d == *other || d.Retained && other.Retained && d.Name == other.Name
}

// CheckParams refuses Params that the field's kind does not take. A [Composite] checks its own.
func (d *Def) CheckParams() error {
	switch indexer := d.Kind.Indexer.(type) {
	case Configurable:
		return indexer.CheckParams(d.Params)
	case Composite:
		return nil
	}
	if d.Params != "" {
		return errors.New("it has settings that its kind does not take")
	}
	return nil
}

// MemberDefs is [Composite.Members] for a field of any kind.
func (d *Def) MemberDefs() ([]Def, error) {
	if composite, ok := d.Kind.Indexer.(Composite); ok {
		return composite.Members(d)
	}
	return nil, nil
}

// Refold is [Refolder.Refold] for a field of any kind.
func (d *Def) Refold(key sorted.Key) (today sorted.Key, present bool) {
	if refolder, ok := d.Kind.Indexer.(Refolder); ok {
		return refolder.Refold(d, key)
	}
	return key, true
}

// Named returns the definition of the field that a name stands for. For a prefix that is one of the
// fields that the data names. Any other definition stands for itself.
func (d Def) Named(name string) Def {
	if d.Kind.Prefix {
		d.Name = name
		d.Kind = d.Kind.Member
		d.EmptyUntilUsed = false
	}
	return d
}

// ID returns the part of the definition that a cursor is bound to.
func (d *Def) ID() order.FieldID {
	return order.FieldID{Name: d.Name, Kind: d.Kind.Unwrap().ID, Type: d.Type}
}
