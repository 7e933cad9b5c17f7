package cursor_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine/internal/compile"
	"github.com/shortlist/shortlist/engine/internal/cursor"
	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/fixture"
	"github.com/shortlist/shortlist/engine/internal/order"
	"github.com/shortlist/shortlist/engine/internal/value"
)

// These numbers are in the checksums of cursors that users have kept. Never change one.
func TestKeyKindsNeverChange(t *testing.T) {
	assert.Equal(t,
		[]order.KeyKind{0, 1, 2, 3, 4, 5},
		[]order.KeyKind{order.ByScore, order.ByTag, order.ByText, order.BySum, order.ByShuffle, order.ByPins})
}

// newScope returns the scope of an order on one item, which has a tag, a text and a number, and lacks a time.
func newScope(t *testing.T, given ...expr.Key) *cursor.Scope {
	s := fixture.Schema(t, fixture.Def(t, "tag", "tag"), fixture.Def(t, "text", "text"), fixture.Def(t, "number", "number"), fixture.Def(t, "time", "time"))
	v := fixture.Build(t, s, fixture.Put(t, s, 7, fixture.With("tag", 3), fixture.With("text", "Été"), fixture.With("number", -2)))
	compiler := compile.Compiler{Env: fixture.Env(v), Version: v}
	scope := &cursor.Scope{Collection: "items", IDType: value.Int, Ordering: compiler.Order(given), Given: given}
	require.NoError(t, compiler.Env.Err())
	return scope
}

var everyKind = expr.Order{
	{Kind: expr.ByFirst, IDs: []value.Value{value.Of(9), value.Of(7)}},
	{Field: "tag"},
	{Field: "text", Descending: true},
	{Field: "number"},
	{Field: "time"},
	{Kind: expr.ByWeights, Terms: []expr.Term{{Field: "number", Weight: 0.5}}},
	{Kind: expr.ByShuffle, Seed: 1},
}

func TestTheBytesOfACursorNeverChange(t *testing.T) {
	const released = "AQIBBwSAgICAgMCy9MoBZXRlAfz__________wEAAf7_______-PgAEBsKeRq8X3s95zAQ94tBtJ"
	scope := newScope(t, everyKind...)
	var codec cursor.Codec
	assert.Equal(t, released, codec.Encode(scope, 0))

	position, err := codec.Decode(scope, released, nil)
	require.NoError(t, err)
	assert.Equal(t, scope.Ordering.AppendPosition(nil, 0), position)
}

func TestACursorIsRefusedIfItIsDamagedOrFromElsewhere(t *testing.T) {
	var codec cursor.Codec
	scope := newScope(t, everyKind...)
	good := codec.Encode(scope, 0)
	refused := func(scope *cursor.Scope, text string) {
		_, err := codec.Decode(scope, text, nil)
		require.ErrorIs(t, err, fault.ErrCursor, text)
	}
	for i := range good {
		refused(scope, good[:i])
		refused(scope, good[:i]+"~"+good[i+1:])
	}

	for i := range everyKind {
		other := slices.Clone(everyKind)
		other[i] = expr.Key{Field: "number", Descending: true}
		refused(newScope(t, other...), good)
	}
	scope.Collection = "others"
	refused(scope, good)
}
