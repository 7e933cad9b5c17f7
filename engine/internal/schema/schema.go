// Package schema describes a collection: the type of its ids and its fields.
package schema

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/field/kinds"
	"github.com/shortlist/shortlist/engine/internal/value"
)

// MaxFields is the most fields in a collection.
const MaxFields = 10_000

var idTypes = []value.Type{value.Int, value.Uint, value.String, value.UUID}

// A Schema is immutable. A field's position is its index in Fields.
type Schema struct {
	ID     value.Type
	Fields []field.Def

	positions map[string]int        // by name, of all but the prefixes
	prefixes  []int                 // the positions of those, longest prefix first
	members   map[string]*field.Def // by name; positions has the field that each belongs to
	counters  bool
}

// New checks a definition and returns its Schema.
func New(id value.Type, fields []field.Def) (*Schema, error) {
	if !slices.Contains(idTypes, id) {
		return nil, errors.New("ids must be integers, strings or UUIDs")
	}
	if len(fields) > MaxFields {
		return nil, fault.Limit("%d fields are more than the limit of %d", len(fields), MaxFields)
	}
	s := &Schema{ID: id, Fields: fields, positions: make(map[string]int, len(fields)), members: map[string]*field.Def{}}
	for position := range fields {
		if err := checkField(&fields[position], position); err != nil {
			return nil, err
		}
		if err := s.register(position); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(s.prefixes, func(a, b int) int { return len(fields[b].Name) - len(fields[a].Name) })
	return s, nil
}

func checkField(def *field.Def, position int) error {
	// A kind that is missing from the table could be saved, but never read back.
	if !slices.Contains(kinds.All, def.Kind) {
		return fmt.Errorf("field %d is of an unknown kind", position+1)
	}
	if emptyPrefix := def.Kind.Prefix && def.Name == ""; !emptyPrefix {
		if err := CheckName(def.Name); err != nil {
			return fmt.Errorf("field %d: %w", position+1, err)
		}
	}
	if !slices.Contains(def.Kind.Types, def.Type) {
		return fmt.Errorf("field %q has a type that its kind cannot hold", def.Name)
	}
	if def.Fold && !def.Kind.Foldable {
		return fmt.Errorf("field %q is a %s field, and Fold is only for tags", def.Name, def.Kind)
	}
	if err := def.CheckParams(); err != nil {
		return fmt.Errorf("field %q: %w", def.Name, err)
	}
	if def.Retained && !def.Kind.Counter {
		return fmt.Errorf("field %q has settings that its kind does not take", def.Name)
	}
	if def.EmptyUntilUsed && !def.Kind.Prefix {
		return fmt.Errorf("field %q is a %s field, and EmptyUntilUsed is only for dynamic fields", def.Name, def.Kind)
	}
	return nil
}

func (s *Schema) register(position int) error {
	name := s.Fields[position].Name
	if s.Fields[position].Kind.Prefix {
		if slices.ContainsFunc(s.prefixes, func(other int) bool { return s.Fields[other].Name == name }) {
			return fmt.Errorf("two dynamic fields have the prefix %q", name)
		}
		s.prefixes = append(s.prefixes, position)
		return nil
	}
	if err := s.name(name, position); err != nil {
		return err
	}
	return s.registerMembers(position)
}

func (s *Schema) name(name string, position int) error {
	if _, taken := s.positions[name]; taken {
		return fmt.Errorf("two fields are named %q", name)
	}
	s.positions[name] = position
	return nil
}

func (s *Schema) registerMembers(position int) error {
	def := &s.Fields[position]
	s.counters = s.counters || def.Kind.Counter
	members, err := def.MemberDefs()
	if err != nil {
		return fmt.Errorf("field %q: %w", def.Name, err)
	}
	for i, member := range members {
		if err := CheckName(member.Name); err != nil {
			return fmt.Errorf("a %s of field %q: %w", member.Kind, def.Name, err)
		}
		if err := s.name(member.Name, position); err != nil {
			return err
		}
		s.members[member.Name] = &members[i]
	}
	return nil
}

// Member returns the definition of a window or a decay by its name, or nil if the name is not one's.
func (s *Schema) Member(name string) *field.Def { return s.members[name] }

// HasCounters reports whether any field is a counter.
func (s *Schema) HasCounters() bool { return s.counters }

// Equal reports whether two schemas define the same fields in the same order.
func (s *Schema) Equal(other *Schema) bool {
	return s == other || s.ID == other.ID && slices.Equal(s.Fields, other.Fields)
}

// Position returns the position of the field that a name belongs to. That is the field of that name, or
// else the one whose name is the longest prefix of it.
func (s *Schema) Position(name string) (position int, found bool) {
	if position, found := s.positions[name]; found {
		return position, true
	}
	if name == "" {
		return 0, false
	}
	for _, position := range s.prefixes {
		if strings.HasPrefix(name, s.Fields[position].Name) {
			return position, true
		}
	}
	return 0, false
}

// Definition returns the definition of the field with a name, which may be one that no item has had yet.
func (s *Schema) Definition(name string) (def field.Def, found bool) {
	position, found := s.Position(name)
	if !found {
		return field.Def{}, false
	}
	if member := s.Member(name); member != nil {
		return *member, true
	}
	return s.Fields[position].Named(name), true
}

// Names returns those of the fields and their members, without prefixes.
func (s *Schema) Names() []string {
	var names []string
	for _, def := range s.Fields {
		if !def.Kind.Prefix {
			names = append(names, def.Name)
		}
	}
	return append(names, slices.Sorted(maps.Keys(s.members))...)
}

// Unknown returns the ErrQuery for a name that is no field's. It suggests the nearest name among the
// schema's and some others, which items have had under a prefix.
func (s *Schema) Unknown(name string, others ...string) error {
	names := append(s.Names(), others...)
	if len(names) == 0 {
		return fault.Query("unknown field %s: the collection has no fields", fault.Quote(name))
	}
	nearest, _ := Nearest(name, names)
	return fault.Query("unknown field %s; the nearest is %s", fault.Quote(name), fault.Quote(nearest))
}
