package index

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestANilEditLeavesEarlierCopiesAlone(t *testing.T) {
	for name, step := range map[string]uint32{"dense": 2, "sparse": 100} {
		var rows []uint32
		for i := range uint32(2000) {
			rows = append(rows, i*step)
		}
		first := Of(rows)
		second := first
		second.Add(nil, 1)
		third := second
		third.Remove(nil, 0)
		assert.Equal(t, rows, first.AppendRows(nil), name)
		assert.Equal(t, []uint32{0, 1}, second.AppendBetween(nil, 0, 1), name)
		assert.Equal(t, []uint32{1}, third.AppendBetween(nil, 0, 1), name)
	}

	var column Column
	var texts Texts
	column.Set(nil, 0, 1)
	column.Set(nil, 1, 7)
	texts.Set(nil, 0, "old")
	laterColumn, laterTexts := column, texts
	laterColumn.Set(nil, 0, 2)
	laterTexts.Set(nil, 0, "new")
	assert.EqualValues(t, 1, column.Get(0))
	assert.Equal(t, "old", texts.Get(0))
}

func TestLongTextsAreKeptOutOfTheirBlocks(t *testing.T) {
	long := func(row uint32) string { return strings.Repeat("x", maxBlockedText+int(row)) + "y" }
	texts := TextsOf(textBlockRows, long)
	earlier := texts
	texts.Set(nil, 3, "short")
	texts.Set(nil, 4, "")
	texts.Set(nil, 5, long(9))

	assert.Len(t, texts.blocks.Get(0), textHeaderBytes+len("short"), "this is all that a write copies")
	assert.Equal(t, []string{long(2), "short", "", long(9)}, []string{texts.Get(2), texts.Get(3), texts.Get(4), texts.Get(5)})
	assert.Equal(t, long(4), earlier.Get(4))
	assert.Equal(t, []uint32{2, 5}, texts.Sift(make([]uint32, 4), []uint32{2, 3, 4, 5}, "xy", true))
}
