// Package schema describes a collection: the type of its ids and its fields.
package schema

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/value"
)

// MaxFields is the most fields in a collection.
const MaxFields = 10_000

// A Kind says how a field is indexed. The numbers are stored in files.
type Kind uint8

// The kinds.
const (
	Tag Kind = iota + 1
	Tags
	Flag
	Number
	Time
	Text
	Dynamic // stands for any number of Tags fields; its name is the prefix of theirs
)

func (k Kind) String() string {
	return [...]string{"", "tag", "tags", "flag", "number", "time", "text", "dynamic"}[k]
}

// Tagged reports whether fields of this kind hold tag values.
func (k Kind) Tagged() bool { return k == Tag || k == Tags || k == Flag }

// Scored reports whether fields of this kind hold a score.
func (k Kind) Scored() bool { return k == Number || k == Time }

func (k Kind) takes(t value.Type) bool {
	switch k {
	case Tag, Tags, Dynamic:
		return t.Valid() && t != value.Float && t != value.Time
	case Flag:
		return t == value.Bool
	case Number:
		return t == value.Int || t == value.Uint || t == value.Float
	case Time:
		return t == value.Time
	case Text:
		return t == value.String
	}
	return false
}

// A Field is all that can be stored of a field's definition. If any part changes, so may the values.
type Field struct {
	Name        string
	Kind        Kind
	Type        value.Type
	Fold        bool
	Conditional bool
	Version     int
}

// A Schema is immutable.
type Schema struct {
	ID      value.Type
	Fields  []Field
	places  map[string]int // of all but the dynamic fields
	dynamic []int          // the places of those, longest prefix first
}

// New checks a definition and returns its Schema.
func New(id value.Type, fields []Field) (*Schema, error) {
	if !slices.Contains([]value.Type{value.Int, value.Uint, value.String, value.UUID}, id) {
		return nil, errors.New("ids must be integers, strings or UUIDs")
	}
	if len(fields) > MaxFields {
		return nil, fmt.Errorf("%d fields are more than the limit of %d", len(fields), MaxFields)
	}
	s := &Schema{ID: id, Fields: fields, places: make(map[string]int, len(fields))}
	for i, f := range fields {
		if err := CheckName(f.Name); err != nil && (f.Kind != Dynamic || f.Name != "") {
			return nil, fmt.Errorf("field %d: %w", i+1, err)
		}
		if !f.Kind.takes(f.Type) {
			return nil, fmt.Errorf("field %q has a type that its kind cannot hold", f.Name)
		}
		if f.Fold && f.Kind != Tag && f.Kind != Tags && f.Kind != Text && f.Kind != Dynamic {
			return nil, fmt.Errorf("field %q is a %s field, and Fold is only for tags", f.Name, f.Kind)
		}
		if err := s.register(i); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(s.dynamic, func(a, b int) int { return len(fields[b].Name) - len(fields[a].Name) })
	return s, nil
}

func (s *Schema) register(place int) error {
	name := s.Fields[place].Name
	if s.Fields[place].Kind == Dynamic {
		if slices.ContainsFunc(s.dynamic, func(other int) bool { return s.Fields[other].Name == name }) {
			return fmt.Errorf("two dynamic fields have the prefix %q", name)
		}
		s.dynamic = append(s.dynamic, place)
		return nil
	}
	if _, taken := s.places[name]; taken {
		return fmt.Errorf("two fields are named %q", name)
	}
	s.places[name] = place
	return nil
}

// CheckName checks the name of a field or a feed.
func CheckName(name string) error {
	if name == "" {
		return errors.New("the name is empty")
	}
	if len(name) > value.MaxLength {
		return fmt.Errorf("the name %s is longer than the limit of %d bytes", fault.Quote(name), value.MaxLength)
	}
	return nil
}

// Reserved starts the names under which a file holds what is no collection.
const Reserved = "\x00"

// CheckCollection checks the name of a collection.
func CheckCollection(name string) error {
	if strings.HasPrefix(name, Reserved) {
		return errors.New("the name starts with a zero byte")
	}
	return CheckName(name)
}

// Equal reports whether two schemas define the same fields in the same order.
func (s *Schema) Equal(other *Schema) bool {
	return s == other || s.ID == other.ID && slices.Equal(s.Fields, other.Fields)
}

// Place returns the position of the field that a name belongs to: the one of that name, or else the
// dynamic field with the longest prefix of it.
func (s *Schema) Place(name string) (place int, found bool) {
	if place, found = s.places[name]; found || name == "" {
		return place, found
	}
	for _, place := range s.dynamic {
		if strings.HasPrefix(name, s.Fields[place].Name) {
			return place, true
		}
	}
	return 0, false
}

// Definition returns the definition of the field with a name, which may be one that no item has had yet.
func (s *Schema) Definition(name string) (Field, bool) {
	if place, found := s.Place(name); found {
		return s.Fields[place].Named(name), true
	}
	return Field{}, false
}

// Named returns the field that a name of a dynamic field stands for. Any other field stands for itself.
func (f Field) Named(name string) Field {
	if f.Kind == Dynamic {
		f.Name, f.Kind = name, Tags
	}
	return f
}

// Unknown returns the ErrQuery for a name that is no field's. Items have had the given dynamic names.
func (s *Schema) Unknown(name string, dynamic ...string) error {
	var names []string
	for _, f := range s.Fields {
		if f.Kind != Dynamic {
			names = append(names, f.Name)
		}
	}
	if names = append(names, dynamic...); len(names) == 0 {
		return fault.Query("unknown field %s: the collection has no fields", fault.Quote(name))
	}
	return fault.Query("unknown field %s; the nearest is %s", fault.Quote(name), fault.Quote(Nearest(name, names)))
}
