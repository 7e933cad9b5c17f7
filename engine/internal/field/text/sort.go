package text

import (
	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/fold"
	"github.com/shortlist/shortlist/engine/internal/order"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/sorted"
)

func (x *textIndex) SortKey() order.Key {
	return order.Key{Comparator: comparator{x}, Stored: &x.prefixes, Identity: order.Identity{Kind: order.ByText}}
}

// A comparator orders rows by their text. Its abbreviation is the text's first 8 bytes, which are stored
// as a score, so most comparisons never read a text.
type comparator struct {
	index *textIndex
}

func (c comparator) Value(row uint32) order.Value { return valueOf(c.index.texts.Get(row)) }

func (comparator) Refold(v order.Value) order.Value { return valueOf(fold.Text(v.S)) }

func valueOf(text string) order.Value {
	return order.Value{Key: sorted.Key{N: value.TextScore(text), S: text}, Missing: text == ""}
}

func (c comparator) Abbreviation(row uint32, descending bool) uint64 {
	return order.Scores{Set: &c.index.prefixes}.Abbreviation(row, descending)
}

func (c comparator) Abbreviations(env *exec.Env, dst []uint64, rows []uint32, descending bool) {
	order.Scores{Set: &c.index.prefixes}.Abbreviations(env, dst, rows, descending)
}

func (comparator) Exact() bool { return false }

func (comparator) Stable() bool { return true }
