package schema

import (
	"errors"
	"strings"

	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/value"
)

// Reserved starts the names under which a file holds what is not a collection. It is part of the
// format, and must never change.
const Reserved = "\x00"

// CheckName checks the name of a field or a feed.
func CheckName(name string) error {
	if name == "" {
		return errors.New("the name is empty")
	}
	if len(name) > value.MaxLength {
		return fault.Limit("the name %s is longer than the limit of %d bytes", fault.Quote(name), value.MaxLength)
	}
	return nil
}

// CheckCollection checks the name of a collection.
func CheckCollection(name string) error {
	if strings.HasPrefix(name, Reserved) {
		return errors.New("the name starts with a zero byte")
	}
	return CheckName(name)
}
