package statemachine

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine/internal/codec"
	"github.com/shortlist/shortlist/engine/internal/state"
)

// A run is a Machine on one collection that starts with no content, and the log's clock.
type run struct {
	*Machine
	t   *testing.T
	now time.Time
}

func newRun(t *testing.T) *run {
	noContent := func(string) (*state.Version, error) { return nil, nil }
	return &run{Machine: New(nil, noContent), t: t, now: time.Unix(1, 0)}
}

func (r *run) accepts(entry *codec.Entry) bool {
	entry.Collection = "items"
	accepted, err := r.Apply(r.t.Context(), r.now, codec.AppendEntry(nil, entry))
	require.NoError(r.t, err)
	return accepted
}

func (r *run) content() *state.Version { return r.Effects["items"].Version }

func TestAWriteNeedsItsPreconditions(t *testing.T) {
	r := newRun(t)
	s := schemaOf("score")
	assert.False(t, r.accepts(add(s, 1, 1)))
	assert.Empty(t, r.Effects)
	assert.True(t, r.accepts(putIfMissing(s, 1, 10)))
	assert.False(t, r.accepts(putIfMissing(s, 1, 20)))
	assert.Equal(t, "10", scoreOf(r.content(), 1, "score"))
}

func TestOnlyAPutTakesItsWritersSchema(t *testing.T) {
	r := newRun(t)
	wide := schemaOf("extra", "score")
	narrow := schemaOf("score")
	require.True(t, r.accepts(put(wide, 1, 10)))

	require.True(t, r.accepts(add(narrow, 1, 5)))
	assert.Equal(t, "10", scoreOf(r.content(), 1, "extra"))
	assert.Equal(t, "5", scoreOf(r.content(), 1, "score"))

	require.True(t, r.accepts(put(narrow, 2, 20)))
	assert.True(t, r.content().Schema.Equal(narrow))
	assert.False(t, r.accepts(add(wide, 1, 1)), "its field is gone")
}

func TestARebuildReplaysAdditionsWithTheirResults(t *testing.T) {
	r := newRun(t)
	s := schemaOf("score")
	require.True(t, r.accepts(put(s, 1, 10)))
	require.True(t, r.accepts(&codec.Entry{Kind: codec.Begin, Job: "a"}))
	require.True(t, r.accepts(put(s, 2, 20)))
	require.True(t, r.accepts(add(s, 2, 1)))
	require.True(t, r.accepts(rebuilt(t, s, "a")))

	assert.True(t, r.Effects["items"].Replaced)
	assert.Equal(t, "missing", scoreOf(r.content(), 1, "score"))
	assert.Equal(t, "21", scoreOf(r.content(), 2, "score"))
	assert.Empty(t, r.Jobs)
}

func TestAJobLastsALeaseFromItsLastRenewal(t *testing.T) {
	r := newRun(t)
	require.True(t, r.accepts(&codec.Entry{Kind: codec.Begin, Job: "a"}))
	for range 2 {
		r.now = r.now.Add(Lease)
		require.True(t, r.accepts(&codec.Entry{Kind: codec.Renew, Job: "a"}))
	}
	r.now = r.now.Add(Lease + time.Microsecond)
	assert.False(t, r.accepts(rebuilt(t, schemaOf("score"), "a")))
	assert.Empty(t, r.Jobs)
}

func TestAWriteThatFailsHalfwayLeavesThoseAroundIt(t *testing.T) {
	r := newRun(t)
	s := schemaOf("score")
	require.True(t, r.accepts(put(s, 1, 10)))
	require.True(t, r.accepts(add(s, 1, 5)))

	overflowing := add(s, 1, math.MaxInt)
	overflowing.Change.Ops = append(put(s, 2, 20).Change.Ops, overflowing.Change.Ops...)
	overflowing.Adds[0].Op = 1
	require.False(t, r.accepts(overflowing))
	require.True(t, r.accepts(add(s, 1, 1)))

	assert.Equal(t, "16", scoreOf(r.content(), 1, "score"))
	assert.Equal(t, "missing", scoreOf(r.content(), 2, "score"))
}
