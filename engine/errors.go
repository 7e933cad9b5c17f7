package engine

import (
	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/persist"
)

// Errors to test for with [errors.Is]. The errors that wrap them name the cause.
var (
	// ErrQuery is a query that cannot be answered as written: an unknown field, a field used as the
	// wrong kind, filter text that does not parse, or input past a limit.
	ErrQuery = fault.ErrQuery
	// ErrCursor is a cursor that is damaged, or comes from another order or collection.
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
