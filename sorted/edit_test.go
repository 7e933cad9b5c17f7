package sorted_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shortlist/shortlist/sorted"
)

func TestANilEditLeavesEarlierCopiesAlone(t *testing.T) {
	var keys sorted.Keys
	var set sorted.Set
	for n := range uint64(3) {
		row, _ := keys.Add(nil, sorted.Key{N: n})
		set.Put(nil, &keys, row, 10-n)
	}
	laterKeys, laterSet := keys, set
	laterSet.Put(nil, &laterKeys, 0, 0)
	laterSet.Remove(nil, &laterKeys, 1)
	laterKeys.Remove(nil, sorted.Key{N: 1})

	inOrder := func(o sorted.Order) (rows []uint32) {
		o.Scan(sorted.Span{}, false, func(b sorted.Block) bool {
			rows = append(rows, b.Rows...)
			return true
		})
		return rows
	}
	assert.Equal(t, []uint32{0, 1, 2}, inOrder(keys.Order()))
	assert.Equal(t, []uint32{2, 1, 0}, inOrder(set.Order(&keys)))
	assert.Equal(t, []uint32{0, 2}, inOrder(laterSet.Order(&laterKeys)))
}
