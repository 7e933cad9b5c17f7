package state

import (
	"fmt"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/schema"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/sorted"
)

// MaxItemValues is the most values that one item has, in all its fields.
const MaxItemValues = 100_000

// A Key is an id or a value as a version stores it.
type Key = sorted.Key

// A Change is a transaction as data. It speaks of ids and values, never of rows, so it means the
// same on any version with the same items: after a restore, or on top of a rebuild.
type Change struct {
	Schema *schema.Schema // if not nil, replaces the schema before the operations
	Ops    []Op
	Links  []LinkOp // items and links do not affect each other, so the two lists need no common order
}

// An OpKind is the form of an operation. The numbers are stored in files.
type OpKind uint8

// The forms. An addition is recorded as the Set of its result.
const (
	Put    OpKind = iota + 1 // the item has exactly these cells
	Delete                   // the item is gone
	Set                      // if the item exists, the score of the one cell is its new one
)

// An Op is one write to one item.
type Op struct {
	Kind    OpKind
	ID      sorted.Key
	Cells   []Cell // in the order of their fields; only a Tags field has more than one
	Answers []Answer
}

// An Answer is one value under one name of a dynamic field.
type Answer struct {
	Name string // with the prefix
	Cell
}

// A Cell is one value of one field. A score is the N of its key, and a text the S.
type Cell struct {
	Field int // a place in the schema
	Value sorted.Key
}

// CheckID returns the key of an id of the schema's own type.
func CheckID(s *schema.Schema, id value.Value) (sorted.Key, error) {
	if id.Len() > value.MaxLength {
		return sorted.Key{}, fmt.Errorf("the id is longer than the limit of %d bytes", value.MaxLength)
	}
	key, _, err := value.ID(s.ID, id)
	return key, err
}

// CheckTag returns the key of a value that is to be linked, as a tag field would hold it.
func CheckTag(f schema.Field, v value.Value) (sorted.Key, error) {
	if v.Len() > value.MaxLength {
		return sorted.Key{}, fmt.Errorf("%s is longer than the limit of %d bytes", fault.Quote(v.String()), value.MaxLength)
	}
	key, present, err := value.Tag(f.Type, f.Fold, v)
	if err == nil && !present {
		err = fmt.Errorf("%q is empty, which is no value", v)
	}
	return key, err
}

// Append checks a value of a field and adds its cell, unless it means "no value".
func (op *Op) Append(s *schema.Schema, field int, v value.Value) error {
	cell, present, err := op.check(s, field, v)
	if present && err == nil {
		op.Cells = append(op.Cells, cell)
	}
	return err
}

// AppendAnswer is Append for a dynamic field, under a name that is given without the prefix.
func (op *Op) AppendAnswer(s *schema.Schema, field int, name string, v value.Value) error {
	name = s.Fields[field].Name + name
	cell, present, err := op.check(s, field, v)
	if err != nil {
		return fmt.Errorf("under %s: %w", fault.Quote(name), err)
	}
	if !present {
		return nil
	}
	if err := schema.CheckName(name); err != nil {
		return err
	}
	if owner, _ := s.Place(name); owner != field {
		return fmt.Errorf("the name %s belongs to the %s field %q", fault.Quote(name), s.Fields[owner].Kind, s.Fields[owner].Name)
	}
	op.Answers = append(op.Answers, Answer{name, cell})
	return nil
}

func (op *Op) check(s *schema.Schema, field int, v value.Value) (cell Cell, present bool, err error) {
	f := &s.Fields[field]
	longest := value.MaxLength
	if f.Kind == schema.Text {
		longest = value.MaxText
	}
	switch cell.Field, present = field, !v.Absent(); {
	case !present:
	case v.Len() > longest:
		err = fmt.Errorf("the value %s is longer than the limit of %d bytes", fault.Quote(v.String()), longest)
	case len(op.Cells)+len(op.Answers) == MaxItemValues:
		err = fmt.Errorf("the item has more than the limit of %d values", MaxItemValues)
	case f.Kind.Scored():
		cell.Value.N, err = value.Score(f.Type, v)
	case f.Kind == schema.Text:
		cell.Value.S = value.Searchable(v.String())
		present = cell.Value.S != ""
	default:
		cell.Value, present, err = value.Tag(f.Type, f.Fold, v)
	}
	return cell, present, err
}

// cut splits off the leading cells that belong to a field.
func cut(cells []Cell, field int) (own, rest []Cell) {
	n := 0
	for n < len(cells) && cells[n].Field == field {
		n++
	}
	return cells[:n], cells[n:]
}

// cellsOf returns the cells that belong to a field.
func cellsOf(cells []Cell, field int) []Cell {
	start, _ := slices.BinarySearchFunc(cells, field, func(c Cell, field int) int { return c.Field - field })
	own, _ := cut(cells[start:], field)
	return own
}

// Empty reports whether the change has no operations.
func (c *Change) Empty() bool { return len(c.Ops) == 0 && len(c.Links) == 0 }

// Weight measures the work of applying the change: one for each operation, one for each of their
// cells, and more for long values, which in a text means many trigrams.
func (c *Change) Weight() int {
	weight := len(c.Ops)
	for i := range c.Ops {
		for _, cell := range c.Ops[i].Cells {
			weight += 1 + len(cell.Value.S)/8
		}
		weight += len(c.Ops[i].Answers)
	}
	for i := range c.Links {
		weight += c.Links[i].weight()
	}
	return weight
}

// Extend adds the operations of a later change.
func (c *Change) Extend(later Change) {
	c.Ops, c.Links = append(c.Ops, later.Ops...), append(c.Links, later.Links...)
}

// Apply returns the version after the operations of a change.
func (v *Version) Apply(c Change) (*Version, error) {
	d := v.Draft()
	if err := d.Apply(c.Ops...); err != nil {
		return nil, err
	}
	d.ApplyLinks(c.Links...)
	return d.Commit(), nil
}
