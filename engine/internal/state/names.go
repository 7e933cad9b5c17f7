package state

import (
	"fmt"
	"unsafe"

	"github.com/shortlist/shortlist/engine/internal/schema"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// MaxNames is the most names in one dynamic field.
const MaxNames = 100_000

var errNames = fmt.Errorf("a dynamic field has more than the limit of %d names", MaxNames)

// Names are the content of a dynamic field: a tags field for each name that an item has had. A name
// outlives its last answer, until a rebuild, so that deleting items never makes a query invalid.
//
// Memory follows the answers given, so nothing leads from a row to its names: a write that replaces
// or deletes items looks for them under every name, once a batch.
type Names struct {
	names   sorted.Keys
	fields  index.Array[*named] // by row of names
	answers int
}

type named struct {
	Field
	owner *index.Edit
}

func newNamed(e *index.Edit, def schema.Field, name string) *named {
	return &named{Field: Field{Field: def.Named(name), Tags: Tags{bare: true}}, owner: e}
}

// Len returns the number of names.
func (n *Names) Len() int { return n.names.Len() }

// All yields the field of each name, in order of name.
func (n *Names) All(yield func(*Field) bool) {
	for number := range InOrder(&n.names) {
		if !yield(&n.fields.Get(number).Field) {
			return
		}
	}
}

func (n *Names) field(name string) *Field {
	if number, found := n.names.Row(sorted.Key{S: name}); found {
		return &n.fields.Get(number).Field
	}
	return nil
}

// LoadNames fills an empty dynamic field for rows below total. Names ascend, and content gives the
// values of each in turn, as Tags.Load takes them.
func (f *Field) LoadNames(total int, names []sorted.Key, content func(name string) ([]sorted.Key, [][]uint32)) (err error) {
	n, e := &f.Names, new(index.Edit)
	if len(names) > MaxNames {
		return errNames
	}
	for number, name := range names {
		field := newNamed(e, f.Field, name.S)
		values, rows := content(name.S)
		t := &field.Tags
		pairs, err := t.loadSets(values, rows)
		if err != nil {
			return err
		}
		if t.many = pairs > t.members.Len(); t.wantsColumn(total) {
			t.bare, t.one = false, numbersByRow(total, rows)
		}
		*n.fields.Edit(e, uint32(number)), n.answers = field, n.answers+pairs
	}
	n.names, err = sorted.LoadKeys(names)
	return err
}

// wantsColumn reports whether a name's answers, such as ages, are worth a column: one that is at least
// a quarter full is cheap by the answer, and is counted far faster than many sparse sets. As with
// forms of set, the threshold for going back is half that.
func (t *Tags) wantsColumn(rows int) bool {
	share, values := 4, 16
	if !t.bare {
		share, values = 8, 8
	}
	return !t.many && t.members.Len() >= rows/share && t.Values.Len() > values
}

func (n *Names) bytes() int {
	return n.names.Bytes() + n.fields.Bytes(func(f **named) int {
		if *f == nil {
			return 0
		}
		return int(unsafe.Sizeof(**f)) + (*f).Bytes()
	})
}
