package sorted

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shortlist/shortlist/index"
)

func TestAHeadOfWholeGroupsEndsAtItsLastRow(t *testing.T) {
	const groupRows = maxGroupBlocks * maxBlockRows
	const rows = 2 * groupRows
	var keys Keys
	e := new(index.Edit)
	for n := range uint64(rows) {
		keys.Add(e, Key{N: n})
	}
	for length := groupRows / 2; length <= rows; length += groupRows / 2 {
		head, edge := keys.Order().Head(Span{}, false, 0, math.MaxUint32, length)
		assert.EqualValues(t, head.Rows-1, edge, "the first %d", length)
		head, edge = keys.Order().Head(Span{}, true, 0, math.MaxUint32, length)
		assert.EqualValues(t, rows-head.Rows, edge, "the last %d", length)
	}
}

func TestAHeadCountsABlockThatOverlapsByOneRow(t *testing.T) {
	const rows = 4 * maxBlockRows
	var keys Keys
	e := new(index.Edit)
	for n := range uint64(rows) {
		keys.Add(e, Key{N: n})
	}
	for row := range uint32(rows) {
		head, _ := keys.Order().Head(Span{}, false, row, row, 1)
		assert.True(t, head.Rows > 0 && head.First <= row && row <= head.Last, "row %d", row)
	}
}
