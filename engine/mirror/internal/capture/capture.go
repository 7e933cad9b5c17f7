// Package capture says what a source of changes must provide to a mirror, and has what the sources share.
//
// A source only says which ids may have changed. It may repeat an id, or name one that has not changed,
// but it must never leave one out. If it cannot name them, it says that any may have.
package capture

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"time"
)

// A Source is a database's changes to some tables. It holds no connection, and several readers may use it.
type Source interface {
	// Open sets up what the source needs, and returns a reader's stream. A reader with no position starts
	// now: the stream has every change that a query begun after Open returns might not see. For a position
	// that the stream cannot go on from, the error is ErrLost.
	Open(ctx context.Context, r Reader) (Stream, error)
	// Release frees whatever the database keeps for a reader. An unknown id is no error.
	Release(ctx context.Context, readerID string) error

	// Statements returns the SQL that Open would run to set up a database that has none of it.
	Statements(ctx context.Context) ([]string, error)
	// Remove undoes the setup, and releases every reader.
	Remove(ctx context.Context) error
}

// A Reader is one index's use of a source.
type Reader struct {
	// ID has only lower-case letters and digits. An index takes a new one whenever it has lost its position.
	ID string
	// Position is that of the last batch that the index applied, or "".
	Position string
	// Temporary is set if the position will not outlive the process. Closing its stream releases such a reader.
	Temporary bool
	// MaxIDs returns the most ids that are worth naming in one batch. Any goroutine may call it.
	MaxIDs func() int
	// Waiting says that the source has begun a wait that may be long. It returns what to call at its end.
	Waiting func(what string) (done func())
}

// A Stream gives one reader its changes. It is for one goroutine. After an error it must be closed.
type Stream interface {
	// Ready receives when a Read may have something new.
	Ready() <-chan struct{}
	// Mark notes all that has been committed by now. See [Batch.Marked].
	Mark(ctx context.Context) error
	// Read returns what has changed since the last Read, which may be nothing. It returns only changes that
	// every new query of the database sees.
	Read(ctx context.Context) (Batch, error)
	// Confirm says that the index has durably saved a batch's position, so earlier changes may be forgotten.
	Confirm(ctx context.Context, position string) error
	Close()
}

// A Batch is the merged changes of any number of transactions.
type Batch struct {
	Changes
	// Position stands for this batch and all before it.
	Position string
	// Marked is set if this batch and those before it have all that was committed before the last Mark.
	Marked bool
}

const (
	// QueryTimeout ends a source's own query, so that a connection that has gone silent is replaced.
	QueryTimeout = 30 * time.Second
	// CloseTimeout bounds each step of tidying up, which must not hold up a server's shutdown.
	CloseTimeout = 2 * time.Second
)

// ErrLost means that changes since a reader's position may be missing, so its index must be loaded again.
var ErrLost = errors.New("the index must be loaded again")

// Lost returns an ErrLost with its reason.
func Lost(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrLost, fmt.Sprintf(format, args...))
}

// A SetupError is a fault that no retry will mend, such as a missing table, setting or right.
type SetupError struct{ error }

// Setup returns a SetupError. Its text should say what to do.
func Setup(format string, args ...any) error { return SetupError{fmt.Errorf(format, args...)} }

func (e SetupError) Unwrap() error { return e.error }

// A Table is one whose changes are captured. It converts from mirror.Table, which documents it.
type Table struct {
	Name  string
	ID    string
	Items string
}

// validName leaves room for a suffix within PostgreSQL's 63 bytes, and needs no quotes in any SQL.
var validName = regexp.MustCompile(`^[a-z][a-z0-9_]{0,39}$`)

// Check refuses a source's name or tables.
func Check(name string, tables []Table) error {
	if !validName.MatchString(name) {
		return Setup("the name %q must be 1 to 40 lower-case letters, digits or underscores, and start with a letter", name)
	}
	if len(tables) == 0 {
		return Setup("no table is listed")
	}
	for _, t := range tables {
		if t.Name == "" || t.ID == "" {
			return Setup("the table %q needs both a Name and an ID column", t.Name)
		}
	}
	return nil
}
