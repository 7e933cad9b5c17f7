package bench

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/bench/internal/workload"
	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/feed"
)

// BenchmarkHome times three merged feeds less mutes, beside one feed with as many follows. Authors, communities
// and tags are equally many. A post has one author, one community and up to two tags.
func BenchmarkHome(b *testing.B) {
	ctx, network := b.Context(), workload.NewNetwork(*items/5*6, false)
	pick := func(p workload.Post, salt uint64) int64 {
		return int64(rand.NewPCG(uint64(p.ID), salt).Uint64() % uint64(network.Authors))
	}
	posts, err := engine.Define(engine.OpenMemory(), "posts", func(p workload.Post) int64 { return p.ID },
		engine.Tag("author", func(p workload.Post) int64 { return p.Author }),
		engine.Tag("community", func(p workload.Post) int64 { return pick(p, 1) }),
		engine.Tags("tags", func(p workload.Post) []int64 { return []int64{pick(p, 2), pick(p, 3)}[:p.ID%3] }),
		engine.Time("created", func(p workload.Post) time.Time { return p.Created }))
	require.NoError(b, err)
	require.NoError(b, posts.Rebuild(ctx, engine.Slice(network.Posts)))
	users := func(name string) *feed.Feed[int64, int64] {
		f, err := feed.New[int64](posts, name, "author", "created")
		require.NoError(b, err)
		return f
	}
	topics := func(field string) *feed.Topics[int64, int64, int64] {
		f, err := feed.NewTopics[int64, int64](posts, field, field, "created")
		require.NoError(b, err)
		return f
	}
	one, friends, mutes, communities, tags := users("one"), users("friends"), users("mutes"), topics("community"), topics("tags")
	timelines := []*feed.Timeline[int64, int64]{&one.Timeline, friends.With(communities, tags).Without(mutes)}

	for _, r := range network.Readers {
		third := len(r.Follows) / 3
		require.NoError(b, one.Follow(r.ID, r.Follows...))
		require.NoError(b, friends.Follow(r.ID, r.Follows[2*third:]...))
		require.NoError(b, communities.Follow(r.ID, r.Follows[:third]...))
		require.NoError(b, tags.Follow(r.ID, r.Follows[third:2*third]...))
		require.NoError(b, mutes.Follow(r.ID, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10))
		for i, name := range []string{"one", "merged"} {
			timeline := timelines[i].Since(feed.Bookmark[int64]{Read: network.Read})
			q := engine.Query{Limit: workload.FeedSize, SkipTotal: true}
			measure(b, fmt.Sprintf("page/%s/%s", r.Name, name), func() (engine.Page[int64], error) { return timeline.Page(ctx, r.ID, q) })
			measure(b, fmt.Sprintf("unread/%s/%s", r.Name, name), func() (int, error) { return timeline.Unread(ctx, r.ID) })
		}
	}
}
