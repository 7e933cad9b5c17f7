package feed_test

import (
	"errors"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
)

func every(step, from, to int) (authors []int) {
	for author := from; author < to; author += step {
		authors = append(authors, author)
	}
	return authors
}

// This test holds the planner to counted work, so that a regression fails without any timing.
func TestFeedsDoLittleWork(t *testing.T) {
	// Author 0 writes a fifth of all posts. Those below 2,000 stop after the first tenth.
	const posts, authors, dormant = 200_000, 20_000, 2000
	s, random := newSite(t, engine.OpenMemory()), rand.New(rand.NewPCG(1, 1))
	var items []post
	for id := range posts {
		author := 1 + random.IntN(authors-1)
		if id > posts/10 {
			author = dormant + random.IntN(authors-dormant)
		}
		items = append(items, by(author*min(1, id%5), id))
	}
	for id := range 5000 {
		items = append(items, post{ID: posts + id, Author: dormant, Created: minute(id).AddDate(1000, 0, 0)})
	}
	require.NoError(t, s.posts.Rebuild(t.Context(), engine.Slice(items)))
	few, many, asleep, flooded, some := 1, 2, 3, 4, 5
	require.NoError(t, errors.Join(
		s.Follow(few, every(1, 5000, 5010)...), s.Follow(many, every(4, dormant, authors)...),
		s.Follow(asleep, every(1, 1, dormant)...), s.Follow(flooded, append(every(1, 5000, 5010), 0)...),
		s.Follow(some, every(1, 5000, 5100)...),
	))
	first := engine.Query{Limit: 10, SkipTotal: true}
	deep := first
	deep.After = page(t, s.Feed, many, engine.Query{Limit: 10_000}).Next
	capped := first
	capped.Cap = engine.Cap{Field: "author", Max: 2, Per: time.Hour}
	cappedDeep := capped
	cappedDeep.After = page(t, s.Feed, flooded, engine.Query{Limit: 5000, Cap: capped.Cap}).Next

	for _, c := range []struct {
		name       string
		reader     int
		query      engine.Query
		plan       string
		rows, sets int // at most
	}{
		{"a few friends' own sets", few, first, "head", 200, 10},
		{"only the newest of more friends' posts", some, first, "head", 100, 100},
		{"many friends are never listed", many, first, "walk", 200, 0},
		{"nor on page 1,000", many, deep, "walk", 200, 0},
		{"dormant friends", asleep, first, "walk", 3000, dormant},
		{"a prolific friend", flooded, first, "walk", 200, 11},
		{"a capped flood", flooded, capped, "walk", 2500, 20},
		{"deep in a capped flood", flooded, cappedDeep, "walk", 2500, 20},
	} {
		e, err := s.Explain(t.Context(), c.reader, c.query)
		require.NoError(t, err)
		assert.Equal(t, c.plan, e.Plan, c.name)
		assert.LessOrEqual(t, e.Work.RowsWalked+e.Work.RowsListed+e.Work.RowsScored, c.rows, "%s\n%s", c.name, e)
		assert.LessOrEqual(t, e.Work.SetsOpened, c.sets, "%s\n%s", c.name, e)
	}

	e, err := s.posts.Explain(t.Context(), engine.Query{Where: engine.Is("author", every(4, dormant, authors)...), Order: engine.Desc("created"), SkipTotal: true})
	require.NoError(t, err)
	assert.Equal(t, "walk", e.Plan)
	assert.Zero(t, e.Work.SetsOpened+e.Work.RowsListed, "a list of values takes the same plan")
}

func TestAPostAllocatesTheSameWithAnyNumberOfFollowers(t *testing.T) {
	allocations := func(followers int) float64 {
		s, graph := newSite(t, engine.OpenMemory()), []follow{{-1, -2}}
		for reader := range followers {
			graph = append(graph, follow{reader, 1})
		}
		require.NoError(t, s.Load(t.Context(), engine.Slice(graph)))
		id := 0
		return testing.AllocsPerRun(100, func() {
			id++
			require.NoError(t, s.posts.Put(by(1, id)))
		})
	}
	assert.InDelta(t, allocations(0), allocations(10_000), 2) // pools are not exact under the race detector
}
