package state

import (
	"github.com/shortlist/shortlist/engine/internal/link"
	"github.com/shortlist/shortlist/sorted"
)

// A Precondition is something that a transaction has seen, and may have acted on: whether an item
// exists, or whether an edge does. The transaction may be applied to another version only if all its
// preconditions hold there.
type Precondition struct {
	Of       link.ID    // the zero ID for an item
	From, To sorted.Key // From is the item's id
	Exists   bool
}

// Has reports whether the item or the edge of a precondition exists.
func (v *Version) Has(p Precondition) bool {
	if p.Of.Kind == 0 {
		_, found := v.IDs.Row(p.From)
		return found
	}
	set := v.LinksOf(p.Of)
	return set != nil && set.Has(p.From, p.To)
}
