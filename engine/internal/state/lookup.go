package state

import (
	"fmt"

	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/schema"
)

// Field returns the field that a query means by a name: a declared one, or one that the data has named
// under a prefix. It fails if there is none, or it is not built.
func (v *Version) Field(name string) (field.Field, error) {
	f, found, err := v.Lookup(name)
	if found || err != nil {
		return f, err
	}
	if position, found := v.Schema.Position(name); found && v.Fields[position].EmptyUntilUsed {
		return unusedField(v.Fields[position].Named(name))
	}
	return field.Field{}, v.Schema.Unknown(name, v.namesFromData()...)
}

// Names returns every name that a query can use.
func (v *Version) Names() []string { return append(v.Schema.Names(), v.namesFromData()...) }

func (v *Version) namesFromData() (names []string) {
	for named := range v.NamedFields {
		names = append(names, named.Name)
	}
	return names
}

// unusedField returns a field with no values.
func unusedField(def field.Def) (field.Field, error) {
	if err := schema.CheckName(def.Name); err != nil {
		return field.Field{}, fault.Query("%w", err)
	}
	unused := Field{Def: &def, Index: def.Kind.Empty(&def)}
	return unused.Reader(), nil
}

// Lookup is Field, but finds only a name that is declared or that an item has had. Any other is no error.
func (v *Version) Lookup(name string) (f field.Field, found bool, err error) {
	position, found := v.Schema.Position(name)
	if !found {
		return field.Field{}, false, nil
	}
	declared := &v.Fields[position]
	if declared.Unbuilt && v.Live.Len() > 0 {
		return field.Field{}, false, fmt.Errorf("%w: field %q is new or changed since the last rebuild", fault.ErrNotBuilt, name)
	}
	if group := declared.Group(); group != nil {
		f, found = group.Lookup(name)
		return f, found, nil
	}
	if declared.Kind.Counter && name != declared.Name {
		member := v.Schema.Member(name)
		return field.Field{Def: member, Reader: declared.Counter().Member(member, v.Now)}, true, nil
	}
	return declared.Reader(), true, nil
}

// NamedFields yields the fields that the data has named under a prefix. It leaves out any whose name a
// later definition has taken over.
func (v *Version) NamedFields(yield func(field.Field) bool) {
	for position := range v.Fields {
		group := v.Fields[position].Group()
		if group == nil {
			continue
		}
		for f := range group.All {
			owner, _ := v.Schema.Position(f.Name)
			if owner == position && !yield(f) {
				return
			}
		}
	}
}

// Group returns the fields that the data has named under the field's prefix, or nil if it is not a prefix.
func (f *Field) Group() field.Group {
	if !f.Kind.Prefix {
		return nil
	}
	return f.Index.(field.Group)
}

// Reader returns the field as queries see it. It must not be a prefix.
func (f *Field) Reader() field.Field { return field.Field{Def: f.Def, Reader: f.Index.(field.Reader)} }
