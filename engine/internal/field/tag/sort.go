package tag

import (
	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/order"
)

// SortKey is only for a field with one value an item, whose column then gives each row's value.
func (x *tagIndex) SortKey() order.Key {
	return order.Key{Comparator: comparator{x}, Identity: order.Identity{Kind: order.ByTag}}
}

// A comparator orders rows by their tag value. Through the index it implements [order.Grouped] too.
type comparator struct {
	*tagIndex
}

func (c comparator) Value(row uint32) order.Value {
	code, found := c.code(row)
	if !found {
		return order.Value{Missing: true}
	}
	return order.Value{Key: c.postings.Values.Key(code)}
}

func (c comparator) Abbreviation(row uint32, descending bool) uint64 {
	code, found := c.code(row)
	return order.Abbreviate(c.postings.Values.Rank(code), found, descending)
}

func (c comparator) Abbreviations(_ *exec.Env, dst []uint64, rows []uint32, descending bool) {
	for i, plusOne := range c.column.Gather(dst, rows) {
		dst[i] = order.Abbreviate(c.postings.Values.Rank(uint32(plusOne-1)), plusOne != 0, descending)
	}
}

func (c comparator) Exact() bool { return c.postings.Values.RanksDiffer() }

// Stable is false because a value's rank in the dictionary belongs to one version.
func (comparator) Stable() bool { return false }

func (c comparator) Refold(v order.Value) order.Value {
	v.Key, _ = c.def.Refold(v.Key)
	return v
}
