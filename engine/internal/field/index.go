package field

import (
	"context"

	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/engine/internal/wire"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// An Index is the content of one field in one version. Once its version is published it never changes.
//
// An Index also implements [Reader], or else [Group] if its kind is a prefix. It must be a pointer, because a
// draft tells its own clone from the original by comparing them.
type Index interface {
	// Clone returns a copy that shares all its memory, for a transaction to edit.
	Clone() Index
	// Apply performs a batch of writes on a clone. It changes shared memory only through the edit.
	// After an error the clone is dropped.
	Apply(edit *index.Edit, batch Batch) error
	// Write writes the content for a snapshot. It leaves out whatever is quick to derive, so that the
	// layout in memory stays free to change.
	Write(w *wire.Writer, ids *sorted.Keys)
	// Bytes estimates the heap held by the index.
	Bytes() int
}

// A Batch is some operations of one transaction, as one field sees them.
type Batch struct {
	// Position is the field's, in the schema. Cells name their field by it.
	Position int
	// Writes are the operations that take effect, in order of id.
	Writes []Write
	// Ops are all the operations, even those that a later one undoes.
	Ops []mutation.Op
	// IDs has the id of every row in Writes, including the rows that are being deleted.
	IDs *sorted.Keys
	// Now is the collection's time.
	Now int64
}

// A Write is an operation with its item's row. A Put or a Delete replaces all the row's values with
// those in its cells. A Set changes only the field of its one cell.
type Write struct {
	*mutation.Op
	Row uint32
	// NewRow is set if the item has only now been given the row. It has no values yet, whatever a column
	// may read there.
	NewRow bool
}

// A Builder collects one field's values from all the items of a rebuild, and then indexes them in bulk.
type Builder interface {
	// Add takes the next item. cells are the field's own, and named are those of all fields. It must keep
	// neither slice.
	Add(cells []mutation.Cell, named []mutation.NamedCell) error
	// Build returns the index in which row r has the values of item number items[r]. An item that is
	// not among those was replaced by a later one. The Builder is not used again.
	Build(ctx context.Context, ids *sorted.Keys, items []uint32) (Index, error)
}

// A Group is the Index of a prefix. It holds a field for each name that an item has had.
type Group interface {
	// Len returns the number of names.
	Len() int
	// Cells returns how many values all the items have under all the names.
	Cells() int
	// Lookup returns the field with a name.
	Lookup(name string) (f Field, found bool)
	// All yields every field, in order of name.
	All(yield func(Field) bool)
}
