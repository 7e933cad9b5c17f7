package cell

import (
	"errors"
	"strings"
)

var errNotFlag = errors.New("is not true, false, yes, no, 1 or 0")

// ParseFlag reads a yes or a no.
func ParseFlag(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "t", "yes", "y", "1", "1.0", "on", "wahr", "vrai", "verdadero":
		return true, nil
	case "false", "f", "no", "n", "0", "0.0", "off", "falsch", "faux", "falso":
		return false, nil
	}
	return false, errNotFlag
}
