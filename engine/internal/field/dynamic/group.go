package dynamic

import (
	"unsafe"

	"github.com/shortlist/shortlist/engine/internal/bulk"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/field/tag"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// A group is the index of a dynamic field: a sparse tag field for each name that an item has had.
// A name outlives its last value, until a rebuild, so that deleting items never makes a query invalid.
type group struct {
	def     *field.Def
	names   sorted.Keys          // a name is the S of its key
	members index.Array[*member] // by row of names
	cells   int                  // the values of all items under all names

	// These let a write visit only the names that it concerns.
	byRow      rowNames
	withColumn index.Set // the numbers of the names that have a column, which must be told of new rows
}

// A member is the field with one name.
type member struct {
	def  *field.Def
	tags tag.Sparse
	// owner is the edit that made this copy, and so may change it in place.
	owner *index.Edit
}

func (g *group) newMember(name string, owner *index.Edit) *member {
	def := new(g.def.Named(name))
	return &member{def: def, tags: tag.NewSparse(def), owner: owner}
}

func (m *member) field() field.Field { return field.Field{Def: m.def, Reader: &m.tags} }

func (g *group) Len() int { return g.names.Len() }

func (g *group) Cells() int { return g.cells }

func (g *group) Lookup(name string) (field.Field, bool) {
	number, found := g.names.Row(sorted.Key{S: name})
	if !found {
		return field.Field{}, false
	}
	return g.members.Get(number).field(), true
}

func (g *group) All(yield func(field.Field) bool) {
	for number := range bulk.InOrder(&g.names) {
		if !yield(g.members.Get(number).field()) {
			return
		}
	}
}

func (g *group) Bytes() int {
	return g.names.Bytes() + g.byRow.bytes() + g.withColumn.Bytes() + g.members.Bytes(func(slot **member) int {
		m := *slot
		if m == nil {
			return 0
		}
		return int(unsafe.Sizeof(*m)+unsafe.Sizeof(*m.def)) + m.tags.Bytes()
	})
}

// load returns the index for so many items with some names, which ascend. It calls fill for each in turn, to load the
// values under that name and return how many there are.
func load(def *field.Def, items int, names []sorted.Key, fill func(name string, tags *tag.Sparse) (int, error)) (field.Index, error) {
	if len(names) > MaxNames {
		return nil, errTooManyNames
	}
	g := &group{def: def}
	edit := new(index.Edit)
	defer edit.Done()
	rowsByName := make([]index.Set, len(names))
	for number, name := range names {
		m := g.newMember(name.S, edit)
		cells, err := fill(name.S, &m.tags)
		if err != nil {
			return nil, err
		}
		*g.members.Edit(edit, uint32(number)) = m
		g.cells += cells
		rowsByName[number] = m.tags.Members()
		if m.tags.HasColumn() {
			g.withColumn.Add(edit, uint32(number))
		}
	}
	g.byRow = rowNamesOf(items, rowsByName)
	var err error
	g.names, err = sorted.LoadKeys(names)
	if err != nil {
		return nil, err
	}
	return g, nil
}
