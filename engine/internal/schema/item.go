package schema

import (
	"fmt"

	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/sorted"
)

// MaxItemValues is the most values that one item has, in all its fields.
const MaxItemValues = 100_000

// IDKey returns the key of an id of the schema's own type.
func (s *Schema) IDKey(id value.Value) (sorted.Key, error) {
	if id.Len() > value.MaxLength {
		return sorted.Key{}, fault.Limit("the id is longer than the limit of %d bytes", value.MaxLength)
	}
	key, _, err := value.ID(s.ID, id)
	return key, err
}

// AppendValue checks a value of the field at a position, and adds it to an operation. It adds nothing
// for a value that means "no value".
func (s *Schema) AppendValue(op *mutation.Op, position int, v value.Value) error {
	key, present, err := s.key(op, position, v)
	if present && err == nil {
		op.Cells = append(op.Cells, mutation.Cell{Field: position, Value: key})
	}
	return err
}

// AppendNamed is AppendValue for a field whose name is a prefix. The name is given without the prefix.
func (s *Schema) AppendNamed(op *mutation.Op, position int, name string, v value.Value) error {
	name = s.Fields[position].Name + name
	key, present, err := s.key(op, position, v)
	if err != nil {
		return fmt.Errorf("under %s: %w", fault.Quote(name), err)
	}
	if !present {
		return nil
	}
	if err := CheckName(name); err != nil {
		return err
	}
	if owner, _ := s.Position(name); owner != position {
		def := &s.Fields[owner]
		return fmt.Errorf("the name %s belongs to the %s field %q", fault.Quote(name), def.Kind, def.Name)
	}
	op.Named = append(op.Named, mutation.NamedCell{Name: name, Cell: mutation.Cell{Field: position, Value: key}})
	return nil
}

// key returns the key of a value that is about to join an operation.
func (s *Schema) key(op *mutation.Op, position int, v value.Value) (key sorted.Key, present bool, err error) {
	def := &s.Fields[position]
	switch {
	case v.Absent():
		return key, false, nil
	case v.Len() > def.Kind.MaxLength:
		return key, false, value.TooLong(v, def.Kind.MaxLength)
	case len(op.Cells)+len(op.Named) == MaxItemValues:
		return key, false, fault.Limit("the item has more than the limit of %d values", MaxItemValues)
	}
	return def.Kind.Key(def, v)
}
