package wire

import "fmt"

// A Format is a version of all the stored bytes. docs/format.md describes each.
type Format uint64

// These numbers are stored, and what each stands for must never change.
const (
	Format1 Format = 1
	Format2 Format = 2
)

// Current is the format that is written.
const Current = Format2

// FormatNumber reads the number of a format, and refuses one that this release does not know.
func (d *Decoder) FormatNumber() Format {
	found := Format(d.Uint())
	if found < Format1 || found > Current {
		d.Fail(fmt.Errorf("it has format %d, and this release reads only up to format %d; upgrade Shortlist", found, Current))
	}
	return found
}
