package state

import "github.com/shortlist/shortlist/sorted"

// A Fact is something that a transaction has seen, and may have acted on: that an item exists or
// not, or, if Of has a kind, an edge. A transaction that is applied elsewhere needs its facts to hold there.
type Fact struct {
	Of       LinksID
	From, To sorted.Key // From is the item's id
	Exists   bool
}

// Has reports whether the item or edge of a fact exists.
func (v *Version) Has(f Fact) bool {
	if f.Of.Kind == 0 {
		_, found := v.IDs.Row(f.From)
		return found
	}
	l := v.LinksOf(f.Of)
	if l == nil {
		return false
	}
	start, hasStart := l.Node(f.From)
	end, hasEnd := l.Node(f.To)
	return hasStart && hasEnd && l.Out(start).Contains(end)
}
