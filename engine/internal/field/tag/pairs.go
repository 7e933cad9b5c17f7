package tag

import (
	"slices"

	"github.com/shortlist/shortlist/engine/internal/field/postings"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// A pairSet is a forward index whose memory follows the values given. It holds pairs of a row and a code,
// in order of row. The zero pairSet is not in use.
type pairSet struct {
	keys sorted.Keys // the N of each has the row in its upper half, and the code in its lower
	// inUse says that the set has all the pairs of its field, even if that is none.
	inUse bool
}

func pairKey(row, code uint32) sorted.Key { return sorted.Key{N: uint64(row)<<32 | uint64(code)} }

// pairsOf returns the set for the rows of each code.
func pairsOf(p *postings.Index) pairSet {
	var pairs []sorted.Key
	eachBatch(p, func(code uint32, rows []uint32) {
		for _, row := range rows {
			pairs = append(pairs, pairKey(row, code))
		}
	})
	slices.SortFunc(pairs, sorted.Key.Compare)
	keys, _ := sorted.LoadKeys(pairs) // they are distinct, and now ascend
	return pairSet{keys: keys, inUse: true}
}

func (c *pairSet) add(edit *index.Edit, row, code uint32) { c.keys.Add(edit, pairKey(row, code)) }

func (c *pairSet) remove(edit *index.Edit, row, code uint32) { c.keys.Remove(edit, pairKey(row, code)) }

// appendCodes appends the codes of a row, in ascending order.
func (c *pairSet) appendCodes(dst []uint32, row uint32) []uint32 {
	span := sorted.Span{}.From(sorted.Position{Key: pairKey(row, 0)}).Before(sorted.Position{Key: pairKey(row+1, 0)})
	c.keys.Order().Scan(span, false, func(b sorted.Block) bool {
		for _, pair := range b.Rows {
			dst = append(dst, uint32(c.keys.Key(pair).N))
		}
		return true
	})
	return dst
}
