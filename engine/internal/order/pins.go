package order

import (
	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// Pins put some items first, in the order of a list of ids. An item's value is its position in that
// list, and all other items have none. The zero Pins has no items.
type Pins struct {
	rows      []uint32 // in the list's order
	positions map[uint32]int
}

// Add pins a row at a position, which is above all earlier ones. A repeated row keeps its first.
func (p *Pins) Add(row uint32, position int) {
	if _, repeated := p.positions[row]; repeated {
		return
	}
	if p.positions == nil {
		p.positions = map[uint32]int{}
	}
	p.positions[row] = position
	p.rows = append(p.rows, row)
}

// Key returns the sort key for the pins.
func (p *Pins) Key() Key { return Key{Comparator: p, Identity: Identity{Kind: ByPins}} }

// Reset implements [exec.Reusable].
func (p *Pins) Reset() { *p = Pins{rows: p.rows[:0]} }

// Value implements [Comparator].
func (p *Pins) Value(row uint32) Value {
	position, found := p.positions[row]
	return Value{Key: sorted.Key{N: uint64(position)}, Missing: !found}
}

// Abbreviation implements [Comparator].
func (p *Pins) Abbreviation(row uint32, descending bool) uint64 {
	position, found := p.positions[row]
	return Abbreviate(uint64(position), found, descending)
}

// Abbreviations implements [Comparator].
func (p *Pins) Abbreviations(_ *exec.Env, dst []uint64, rows []uint32, descending bool) {
	for i, row := range rows {
		dst[i] = p.Abbreviation(row, descending)
	}
}

// Exact implements [Comparator].
func (*Pins) Exact() bool { return true }

// Stable implements [Comparator].
func (*Pins) Stable() bool { return true }

// Members implements [Listed].
func (p *Pins) Members() index.Set { return index.Of(p.rows) }

// AppendAfter implements [Listed].
func (p *Pins) AppendAfter(dst []uint32, after *Value) []uint32 {
	for _, row := range p.rows {
		if after == nil || uint64(p.positions[row]) > after.N {
			dst = append(dst, row)
		}
	}
	return dst
}
