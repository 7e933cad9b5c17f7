// Package fault holds the errors that callers test for. Package engine documents and exports them.
package fault

import (
	"errors"
	"fmt"
	"unicode/utf8"
)

// These are the sentinel errors, apart from those about the database file, which package persist has.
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

// Limit returns the error for a write or a definition that passes a limit. It is an ErrQuery, as any input
// past a limit is, but its message does not speak of a query.
func Limit(format string, args ...any) error { return limitError(fmt.Sprintf(format, args...)) }

type limitError string

func (e limitError) Error() string { return string(e) }

func (limitError) Is(target error) bool { return target == ErrQuery }

// Quote quotes a user's text for a message, cut to a readable length.
func Quote(text string) string {
	const (
		maxBytes  = 200
		keptRunes = maxBytes / utf8.UTFMax
	)
	if len(text) > maxBytes {
		return fmt.Sprintf("%.*q…", keptRunes, text)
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
