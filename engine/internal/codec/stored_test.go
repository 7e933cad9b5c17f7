package codec

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/link"
	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/engine/internal/schema"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/engine/internal/wire"
)

// These numbers are in users' files and logs. Add new ones, and never change one.
func TestStoredNumbersNeverChange(t *testing.T) {
	assert.Equal(t, []mutation.Kind{1, 2, 3}, []mutation.Kind{mutation.Put, mutation.Delete, mutation.Set})
	assert.Equal(t, []link.Kind{1, 2, 3, 4, 5}, []link.Kind{link.Follows, link.Includes, link.Equates, link.IncludesMeasure, link.EquatesMeasure})
	assert.Equal(t, []link.OpKind{1, 2, 3, 4, 5}, []link.OpKind{link.Add, link.Remove, link.Mark, link.Forget, link.Replace})
	assert.Equal(t, []EntryKind{1, 2, 3, 4, 5, 6, 7}, []EntryKind{Write, Drop, Begin, Renew, Abandon, Rebuilt, Loaded})
	assert.Equal(t, []int{1, 2, 4, 0}, []int{foldBit, conditionalBit, emptyBit, formatMark})
	assert.Equal(t, []wire.Format{1, 2}, []wire.Format{wire.Format1, wire.Format2})
	assert.Equal(t, uint64(1<<63), uint64(wire.IntegerZero))
	assert.Equal(t, "\x00", schema.Reserved)
}

func TestAFieldOfAnUnknownKindIsRefused(t *testing.T) {
	unknown := &field.Kind{ID: 200}
	var e wire.Encoder
	writeSchema(&e, &schema.Schema{ID: value.Int, Fields: []field.Def{{Name: "f", Kind: unknown, Type: value.Int}}})
	_, err := ReadSnapshot(t.Context(), e)
	require.ErrorContains(t, err, "unknown kind")
}
