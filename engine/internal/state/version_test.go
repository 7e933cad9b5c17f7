package state_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/fixture"
	"github.com/shortlist/shortlist/engine/internal/link"
	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/sorted"
)

func TestRedefiningKeepsOnlyTheFieldsThatAreDefinedAlike(t *testing.T) {
	s := newSchema(t)
	v := fixture.Build(t, s, put(t, s, 1, 2, 3))
	changed := s.Fields[scorePosition]
	changed.Version++

	next, err := v.Redefine(fixture.Schema(t, changed, s.Fields[0]))
	require.NoError(t, err)
	assert.False(t, next.Complete())
	assert.Equal(t, map[string][]string{"1": {"2"}}, fixture.Values(t, next, "color"))
	_, err = next.Field("score")
	require.ErrorIs(t, err, fault.ErrNotBuilt)
	_, err = next.Field("q.2")
	require.ErrorIs(t, err, fault.ErrQuery)

	// A write must not half fill the field that waits for a rebuild.
	next = fixture.Apply(t, next, fixture.Put(t, next.Schema, 5, fixture.With("score", 6)))
	assert.Zero(t, next.Fields[0].Reader().Members().Len())
}

func TestAnUnknownFieldSuggestsNamesThatTheDataGave(t *testing.T) {
	s := newSchema(t)
	_, err := fixture.Build(t, s, put(t, s, 1, 25, 3)).Field("q.52")
	require.ErrorContains(t, err, `the nearest is "q.25"`)
}

var friends = link.ID{Kind: link.Follows, Name: "friends"}

// The field reuses the code of a value that has lost its items, and the feed that of a node with no edges.
// Neither may make a post appear in the wrong feed.
func TestAFeedStaysInStepWithItsAuthors(t *testing.T) {
	s := newSchema(t)
	rapid.Check(t, func(t *rapid.T) {
		v := state.Empty(s)
		authorOf := map[int]int{}
		follows := map[int]bool{}
		small := rapid.IntRange(0, 5)
		for range 40 {
			var change state.Change
			id, author := small.Draw(t, "id"), small.Draw(t, "author")
			switch action := rapid.SampledFrom([]string{"post", "delete", "follow", "unfollow"}).Draw(t, "action"); action {
			case "post":
				change.Ops = []mutation.Op{put(t, s, id, author, 0)}
				authorOf[id] = author
			case "delete":
				change.Ops = []mutation.Op{fixture.Delete(id)}
				delete(authorOf, id)
			default:
				follows[author] = action == "follow"
				op := link.Op{Kind: link.Remove, Of: friends, Field: "color", From: fixture.Key(99), To: []sorted.Key{fixture.Key(author)}}
				if follows[author] {
					op.Kind = link.Add
				}
				change.Links = []link.Op{op}
			}
			var err error
			v, err = v.Apply(change)
			require.NoError(t, err)
			if v.LinksOf(friends) == nil {
				continue
			}

			var want []uint32
			for id, author := range authorOf {
				if row, _ := v.IDs.Row(fixture.Key(id)); follows[author] {
					want = append(want, row)
				}
			}
			feed := v.LinksOf(friends).Followed(fixture.Env(v), v.Fields[0].Reader().Tags(), fixture.Key(99))
			if feed == nil {
				require.Empty(t, want)
				continue
			}
			require.ElementsMatch(t, want, feed.Prepare().List().List)
		}
	})
}

func TestEndingALoadKeepsAMarkerThatWasSetAfterAForget(t *testing.T) {
	reader := fixture.Key(1)
	forget := link.Op{Kind: link.Forget, Of: friends, From: reader}
	mark := link.Op{Kind: link.Mark, Of: friends, From: reader, Score: 7}
	v, err := state.Empty(newSchema(t)).Apply(state.Change{Links: []link.Op{forget, mark}})
	require.NoError(t, err)

	replace := link.Op{Kind: link.Replace, Of: friends, Graph: new(link.Graph)}
	v, err = v.Apply(state.Change{Links: v.OpsToEndLoad(replace, []link.Op{forget})})
	require.NoError(t, err)
	score, found := v.LinksOf(friends).Marker(reader)
	assert.True(t, found)
	assert.EqualValues(t, 7, score)
}
