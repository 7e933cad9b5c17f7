package stamp_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/shortlist/shortlist/engine/internal/cursor"
	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/fixture"
	"github.com/shortlist/shortlist/engine/internal/link"
	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/engine/internal/schema"
	"github.com/shortlist/shortlist/engine/internal/stamp"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/sorted"
)

// A history is a collection with the tag "color", the tags "labels" and the number "score", and its clocks.
type history struct {
	version *state.Version
	clocks  *stamp.Clocks
}

const scorePosition = 2

func newHistory(t require.TestingT) history {
	s := fixture.Schema(t, fixture.Def(t, "color", "tag"), fixture.Def(t, "labels", "tags"), fixture.Def(t, "score", "number"))
	return history{state.Empty(s), stamp.New()}
}

func (h history) after(t require.TestingT, change state.Change) history {
	next, err := h.version.Apply(change)
	require.NoError(t, err)
	return history{next, h.clocks.After(h.version, next, &change)}
}

func (h history) stamp(t require.TestingT, filter string) string {
	where, err := expr.Parse(filter)
	require.NoError(t, err)
	return h.clocks.Of(fixture.Env(h.version), h.version, &expr.Query{Where: where}, &cursor.Scope{})
}

// holders returns the ids that have any of some values in a field.
func (h history) holders(t require.TestingT, name string, wanted ...string) []string {
	var ids []string
	for id, values := range fixture.Values(t, h.version, name) {
		if slices.ContainsFunc(values, func(v string) bool { return slices.Contains(wanted, v) }) {
			ids = append(ids, id)
		}
	}
	return ids
}

// drawOps returns a commit. Most only set scores, so the list of rescored rows often fills.
func drawOps(t *rapid.T, s *schema.Schema) (ops []mutation.Op, ids []string) {
	small := rapid.IntRange(0, 7)
	kinds := rapid.SampledFrom([][]string{{"set"}, {"set"}, {"set"}, {"put", "put", "delete", "set"}}).Draw(t, "kinds")
	id := small.Draw(t, "id")
	for range rapid.SampledFrom([]int{1, 1, 3, 12}).Draw(t, "ops") {
		if rapid.IntRange(0, 3).Draw(t, "another item") == 0 {
			id = small.Draw(t, "id")
		}
		ids = append(ids, strconv.Itoa(id))
		switch rapid.SampledFrom(kinds).Draw(t, "kind") {
		case "set":
			ops = append(ops, fixture.Set(id, scorePosition, 1))
		case "delete":
			ops = append(ops, fixture.Delete(id))
		default:
			color, label := small.Draw(t, "color"), small.Draw(t, "label")
			ops = append(ops, fixture.Put(t, s, id, fixture.With("color", color), fixture.With("labels", label), fixture.With("labels", label/2)))
		}
	}
	return ops, ids
}

func TestAStampMovesExactlyWhenAnItemWithItsValueIsWritten(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.SampledFrom([]string{"color", "labels"}).Draw(t, "field")
		values := rapid.SampledFrom([][]string{{"0"}, {"2"}, {"3", "1"}}).Draw(t, "values")
		filter := name + ":" + strings.Join(values, ",")
		h := newHistory(t)
		seen := map[string]bool{h.stamp(t, filter): true}
		for range 60 {
			ops, written := drawOps(t, h.version.Schema)
			before := h.stamp(t, filter)
			next := h.after(t, state.Change{Ops: ops})
			after := next.stamp(t, filter)
			require.Equal(t, before, h.stamp(t, filter), "the earlier version keeps its stamp")

			holders := append(h.holders(t, name, values...), next.holders(t, name, values...)...)
			touched := slices.ContainsFunc(written, func(id string) bool { return slices.Contains(holders, id) })
			// A value that no item has shares one time with all the others that the field has lost.
			allPresent := !slices.ContainsFunc(values, func(v string) bool { return len(h.holders(t, name, v)) == 0 })
			if touched {
				require.False(t, seen[after], "a stamp was used again")
			} else if allPresent {
				require.Equal(t, before, after)
			}
			seen[after] = true
			h = next
		}
	})
}

func TestOnlyEdgesMoveTheStampOfAFeed(t *testing.T) {
	friends := link.ID{Kind: link.Follows, Name: "friends"}
	h := newHistory(t)
	marked := h.after(t, state.Change{Links: []link.Op{{Kind: link.Mark, Of: friends, Score: 1}}})
	followed := h.after(t, state.Change{Links: []link.Op{{Kind: link.Add, Of: friends, To: []sorted.Key{fixture.Key(1)}}}})

	assert.Equal(t, h.stamp(t, "@feed:friends,1"), marked.stamp(t, "@feed:friends,1"))
	assert.NotEqual(t, h.stamp(t, "@feed:friends,1"), followed.stamp(t, "@feed:friends,1"))
	assert.Equal(t, h.stamp(t, "color:1"), followed.stamp(t, "color:1"))
	assert.NotEqual(t, h.clocks.OfVersion(), followed.clocks.OfVersion())
}

func TestTwoEpochsShareNoStamp(t *testing.T) {
	assert.NotEqual(t, newHistory(t).stamp(t, ""), newHistory(t).stamp(t, ""))
}
