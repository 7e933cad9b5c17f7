package engine

import (
	"fmt"

	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/persist"
)

// An ItemError is the reason why one item cannot be indexed or written. Find it with [errors.As].
type ItemError struct {
	// ID is the item's id as text, as filter text has it. It is also empty if the id function panicked.
	ID string
	// Field is the field's name, or a dynamic field's prefix. It is empty if the id is at fault.
	Field string
	// Err is the cause.
	Err error
}

func (e *ItemError) Error() string {
	switch {
	case e.Field != "":
		return fmt.Sprintf("item %s, field %q: %v", fault.Quote(e.ID), e.Field, e.Err)
	case e.ID != "":
		return fmt.Sprintf("item %s: %v", fault.Quote(e.ID), e.Err)
	}
	return fmt.Sprintf("an item: %v", e.Err)
}

func (e *ItemError) Unwrap() error { return e.Err }

// Errors to test for with [errors.Is]. The errors that wrap them name the cause.
var (
	// ErrQuery is a query that cannot be answered as written: an unknown field, a field used as the
	// wrong kind, or filter text that does not parse. Input past a limit is one too, even in a write.
	ErrQuery = fault.ErrQuery
	// ErrCursor is a cursor that is damaged, or comes from another order or collection. It is also one
	// whose place is lost: no item has its sort value any more, and another shares the first 1,024 bytes.
	ErrCursor = fault.ErrCursor
	// ErrNotFound is an item or a collection that does not exist.
	ErrNotFound = fault.ErrNotFound
	// ErrNotBuilt is the use of a field that is new or changed since the last rebuild.
	ErrNotBuilt = fault.ErrNotBuilt
	// ErrLocked is a file that is open elsewhere, in this process or another.
	ErrLocked = persist.ErrLocked
	// ErrCorrupt is a damaged file. It is left as it was.
	ErrCorrupt = persist.ErrCorrupt
	// ErrClosed is any use of a database, or of its collections and views, after Close.
	ErrClosed = fault.ErrClosed
)
