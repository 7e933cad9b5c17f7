package engine

import (
	"errors"
	"iter"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/field/collated"
	"github.com/shortlist/shortlist/engine/internal/field/dynamic"
	"github.com/shortlist/shortlist/engine/internal/field/original"
	"github.com/shortlist/shortlist/engine/internal/field/score"
	"github.com/shortlist/shortlist/engine/internal/field/tag"
	"github.com/shortlist/shortlist/engine/internal/field/text"
	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/engine/internal/schema"
	"github.com/shortlist/shortlist/engine/internal/store"
	"github.com/shortlist/shortlist/engine/internal/value"
)

type integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
}

// ID is the types that can identify an item: integers, strings and UUIDs. Ids are kept exactly, and
// zero, negative and empty ones are ids like any other.
type ID interface {
	integer | ~string | ~[16]byte
}

// TagValue is the types that a tag can hold. A value is its text, so 7 and "7" are one.
type TagValue interface{ ID | ~bool }

// Numeric is the types that a number can hold.
type Numeric interface{ integer | ~float32 | ~float64 }

// Value is the types that a filter can compare a field with.
type Value interface {
	TagValue | Numeric | time.Time
}

// A Field says how to index one property of items of type T.
//
// Its getter may be called from several goroutines at once. If it panics, the write fails with an
// error and changes nothing.
type Field[T any] struct {
	def        field.Def
	conditions []func(T) bool
	// read adds an item's values to an operation, as the field that it is in a collection. It is nil if
	// the getter was.
	read func(item T, op *mutation.Op, to target) error

	// getText is the getter of a Text or of Words, and otherwise nil.
	getText func(T) string
	// misuse is set by an option that the field cannot take. Define reports it.
	misuse error
}

// A target is a field's place in one collection.
type target struct {
	collection *store.Collection
	schema     *schema.Schema
	position   int
}

// Tag indexes at most one value an item, for [Is]. The empty string is no value.
func Tag[T any, V TagValue](name string, get func(T) V) Field[T] {
	return single(name, tag.One, get)
}

// Tags indexes any number of values an item, for [Is]. Repeats and empty strings are left out.
func Tags[T any, V TagValue](name string, get func(T) []V) Field[T] {
	f := Field[T]{def: field.Def{Name: name, Kind: tag.Many, Type: value.TypeFor[V]()}}
	if get != nil {
		f.read = func(item T, op *mutation.Op, to target) error {
			for _, v := range get(item) {
				if err := to.schema.AppendValue(op, to.position, value.Of(v)); err != nil {
					return err
				}
			}
			return nil
		}
	}
	return f
}

// Dynamic indexes tag fields that the data names, such as the questions of thousands of surveys. Each
// name and value that get yields puts the value in the field prefix + name, as [Tags] would. Memory
// follows the values given, so a field that few items have costs little.
//
// The prefix may be empty. A name is known to queries once an item has had it, and until a rebuild in
// which none has; but see [Field.EmptyUntilUsed]. There can be 100,000. Yielding one that belongs to a
// declared field, or to a dynamic field with a longer prefix, fails the write.
func Dynamic[T any, V TagValue](prefix string, get func(T) iter.Seq2[string, V]) Field[T] {
	f := Field[T]{def: field.Def{Name: prefix, Kind: dynamic.Kind, Type: value.TypeFor[V]()}}
	if get != nil {
		f.read = func(item T, op *mutation.Op, to target) error {
			answers := get(item)
			if answers == nil {
				return nil
			}
			for name, v := range answers {
				if err := to.schema.AppendNamed(op, to.position, name, value.Of(v)); err != nil {
					return err
				}
			}
			return nil
		}
	}
	return f
}

// Flag indexes a yes or no, for [Is] with true or false.
func Flag[T any](name string, get func(T) bool) Field[T] { return single(name, tag.Flag, get) }

// Number indexes a score, for ranges and orders. Integers are exact in all 64 bits. NaN is an error.
func Number[T any, N Numeric](name string, get func(T) N) Field[T] {
	return single(name, score.Number, get)
}

// Time indexes a moment in the years 1 to 9999, to the microsecond, for ranges and orders.
// The zero time is no value.
func Time[T any](name string, get func(T) time.Time) Field[T] { return single(name, score.Time, get) }

// Text indexes up to 256 KiB of text for [Contains], and for orders. Both ignore case, accents, invisible
// characters, and the style of apostrophes and quotes. The empty string is no value.
func Text[T any](name string, get func(T) string) Field[T] {
	f := single(name, text.Kind, get)
	f.getText = get
	return f
}

// single returns a field with at most one value an item.
func single[T any, V Value](name string, kind *field.Kind, get func(T) V) Field[T] {
	f := Field[T]{def: field.Def{Name: name, Kind: kind, Type: value.TypeFor[V]()}}
	if get != nil {
		f.read = func(item T, op *mutation.Op, to target) error {
			return to.schema.AppendValue(op, to.position, value.Of(get(item)))
		}
	}
	return f
}

// If gives the field a value only for the items that pass the condition, which runs before the getter.
func (f Field[T]) If(condition func(T) bool) Field[T] {
	if f.def.Retained {
		f.misuse = errors.New("a Counter with no getter takes no If")
	}
	f.def.Conditional = true
	f.conditions = append(slices.Clip(f.conditions), condition)
	return f
}

// Fold makes a tag ignore case, Unicode form and outer spaces, in items and in filters alike.
func (f Field[T]) Fold() Field[T] {
	f.def.Fold = true
	return f
}

// Collate makes a [Tag] of strings, or a [Text], order its values as a language does, with runs of digits in
// numeric order. The code is such as "de" or "sv-SE", or "und" for no language in particular. [View.Suggest] then
// ignores case and accents. Which items match a filter does not change.
func (f Field[T]) Collate(code string) Field[T] {
	switch {
	case f.def.Type == value.String && (f.def.Kind == tag.One || f.def.Kind == collated.Tag):
		f.def.Kind = collated.Tag
	case f.def.Kind == text.Kind || f.def.Kind == collated.Text:
		f.def.Kind = collated.Text
	case f.def.Kind == original.Text || f.def.Kind == original.CollatedText:
		f.def.Kind = original.CollatedText
	default:
		f.misuse = errors.New("only a Tag of strings or a Text takes Collate")
		return f
	}
	f.def.Params = collated.Params(code)
	return f
}

// KeepOriginal makes a [Text] or [Words] field also keep each value as it was written, which [View.Values]
// and the console then show. It takes as much memory again as the texts have. No query's answer changes.
func (f Field[T]) KeepOriginal() Field[T] {
	if f.getText == nil {
		f.misuse = errors.New("only a Text or Words field takes KeepOriginal")
		return f
	}
	f.def.Kind = original.Of(f.def.Kind.Unwrap())
	return f
}

// Truncate makes a [Text] or [Words] index the first 256 KiB of a longer text, which would otherwise fail its write.
// Adding it needs no rebuild.
func (f Field[T]) Truncate() Field[T] {
	get := f.getText
	if get == nil {
		f.misuse = errors.New("only a Text or Words field takes Truncate")
		return f
	}
	f.read = single(f.def.Name, f.def.Kind, func(item T) string { return truncate(get(item), f.def.Kind.MaxLength) }).read
	return f
}

// truncate cuts a text to at most so many bytes, without splitting a character.
func truncate(text string, bytes int) string {
	if len(text) <= bytes {
		return text
	}
	end := bytes
	for end > bytes-utf8.UTFMax+1 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end]
}

// EmptyUntilUsed makes a [Dynamic] field know every name under its prefix. One that no item has had is then
// a field with no values, and not an error. Adding it needs no rebuild.
func (f Field[T]) EmptyUntilUsed() Field[T] {
	f.def.EmptyUntilUsed = true
	return f
}

// Version marks a change that the definition does not show, such as a getter that now means
// something else. When n differs from the stored one, the field answers [ErrNotBuilt] until the
// next rebuild. A field without a version has 0.
func (f Field[T]) Version(n int) Field[T] {
	f.def.Version = n
	return f
}

// hasNilFunction reports whether the getter or any condition is nil.
func (f *Field[T]) hasNilFunction() bool {
	isNil := func(condition func(T) bool) bool { return condition == nil }
	return f.read == nil || slices.ContainsFunc(f.conditions, isNil)
}

// applies reports whether an item passes the field's conditions.
func (f *Field[T]) applies(item T) bool {
	for _, condition := range f.conditions {
		if !condition(item) {
			return false
		}
	}
	return true
}
