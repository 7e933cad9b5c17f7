// Package fault holds the errors that callers test for. Package engine documents and exports them.
package fault

import (
	"errors"
	"fmt"
)

// The sentinels that do not come from the file.
var (
	ErrQuery    = errors.New("invalid query")
	ErrCursor   = errors.New("invalid cursor")
	ErrNotFound = errors.New("not found")
	ErrNotBuilt = errors.New("rebuild needed")
	ErrClosed   = errors.New("database is closed")
)

// Query returns an ErrQuery with the given cause.
func Query(format string, args ...any) error {
	return fmt.Errorf("%w: %w", ErrQuery, fmt.Errorf(format, args...))
}

// Quote quotes a user's text for a message, cut to a readable length.
func Quote(text string) string {
	const most = 200
	if len(text) > most {
		return fmt.Sprintf("%.*q…", most/4, text)
	}
	return fmt.Sprintf("%q", text)
}

// Panic returns the error for a panic in a caller's function.
func Panic(cause any) error {
	if err, ok := cause.(error); ok {
		return fmt.Errorf("panic: %w", err)
	}
	return fmt.Errorf("panic: %v", cause)
}
