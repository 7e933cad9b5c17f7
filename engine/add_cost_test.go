package engine_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
)

// Stamps must move for every tag of the item, but that may not make each Add copy pages for each tag field.
func TestAnAddAllocatesLittleForEachTagField(t *testing.T) {
	skipUnderRace(t)
	allocations := func(tagFields int) float64 {
		fields := []engine.Field[int]{engine.Number("score", func(int) int { return 0 })}
		for i := range tagFields {
			fields = append(fields, engine.Tag(fmt.Sprint("tag", i), func(id int) int { return id % 5 }))
		}
		c, err := engine.Define(engine.OpenMemory(), "items", func(id int) int { return id }, fields...)
		require.NoError(t, err)
		require.NoError(t, c.Put(1, 2, 3))
		return testing.AllocsPerRun(1000, func() {
			require.NoError(t, c.Update(func(tx *engine.Tx[int, int]) error { return tx.Add(1, "score", 1) }))
		})
	}
	assert.LessOrEqual(t, allocations(100), allocations(0)+5)
}
