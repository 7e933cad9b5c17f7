package feed_test

import (
	"context"
	"fmt"
	"time"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/cache"
	"github.com/shortlist/shortlist/engine/feed"
)

// A home page merges followed people, communities and tags, less muted people.
func Example_home() {
	// An activity is a post or a repost.
	type Activity struct {
		ID, Post, Author, Community int64
		Tags                        []string
		Created                     time.Time
	}
	ctx := context.Background()
	activities, err := engine.Define(engine.OpenMemory(), "activities", func(a Activity) int64 { return a.ID },
		engine.Tag("post", func(a Activity) int64 { return a.Post }),
		engine.Tag("author", func(a Activity) int64 { return a.Author }),
		engine.Tag("community", func(a Activity) int64 { return a.Community }),
		engine.Tags("tags", func(a Activity) []string { return a.Tags }).Fold(),
		engine.Time("created", func(a Activity) time.Time { return a.Created }))
	check(err)
	friends, err := feed.New[int64](activities, "friends", "author", "created")
	check(err)
	mutes, err := feed.New[int64](activities, "mutes", "author", "created")
	check(err)
	communities, err := feed.NewTopics[int64, int64](activities, "communities", "community", "created")
	check(err)
	tags, err := feed.NewTopics[int64, string](activities, "tags", "tags", "created")
	check(err)
	home := friends.With(communities, tags).Without(mutes).Capped(engine.Cap{Field: "post", Max: 1})

	const reader, friend, stranger, bore, club = 7, 8, 9, 10, 7
	check(friends.Follow(reader, friend))
	check(mutes.Follow(reader, bore))
	check(communities.Follow(reader, club))
	check(tags.Follow(reader, "Go", "SQL"))
	at := func(second int) time.Time { return time.Date(2025, 3, 1, 9, 0, second, 0, time.UTC) }
	check(activities.Put(
		Activity{ID: 1, Post: 1, Author: stranger, Community: club, Created: at(10)},
		Activity{ID: 2, Post: 2, Author: stranger, Tags: []string{"go", "sql"}, Created: at(20)},
		Activity{ID: 3, Post: 3, Author: bore, Community: club, Created: at(30)},
		Activity{ID: 4, Post: 4, Author: stranger, Created: at(40)},
		Activity{ID: 5, Post: 1, Author: friend, Created: at(50)}))

	var bookmark feed.Bookmark[int64] // kept in the user's row
	show := func() {
		page, err := home.Page(ctx, reader, engine.Query{})
		check(err)
		unread, err := home.Since(bookmark).Unread(ctx, reader)
		check(err)
		fmt.Println(page.IDs, "with", unread, "unread")
		if len(page.IDs) > 0 {
			bookmark, err = home.Advance(ctx, reader, bookmark, page.IDs[0], 5*time.Second)
			check(err)
		}
	}
	show()
	show()
	check(activities.Put(Activity{ID: 6, Post: 6, Author: friend, Created: at(49)})) // committed late
	show()
	// Output:
	// [5 2] with 2 unread
	// [5 2] with 0 unread
	// [5 6 2] with 1 unread
}

// The date of the next post to come hides all future posts. Unlike the clock, it stays the same between requests.
func Example_cached() {
	type Post struct {
		ID, Author int64
		Created    time.Time
	}
	ctx := context.Background()
	posts, err := engine.Define(engine.OpenMemory(), "posts", func(p Post) int64 { return p.ID },
		engine.Tag("author", func(p Post) int64 { return p.Author }),
		engine.Time("created", func(p Post) time.Time { return p.Created }))
	check(err)
	wall, err := feed.New[int64](posts, "friends", "author", "created")
	check(err)
	pages, err := cache.New[int64](posts, cache.Options{})
	check(err)
	check(wall.Follow(7, 8))
	check(posts.Put(Post{1, 8, time.Now()}, Post{2, 8, time.Now().Add(time.Hour)}))

	load := func(_ context.Context, ids []int64) ([]int64, error) {
		fmt.Println("loading", ids)
		return ids, nil
	}
	for range 2 {
		view := posts.View()
		q := engine.Query{Where: wall.Filter(7), Order: engine.Desc("created")}
		future, err := view.Summarize(ctx, engine.Above("created", time.Now()), "created")
		check(err)
		if future.Count > 0 {
			q.Where = engine.And(q.Where, engine.Not(engine.AtLeast("created", future.Earliest)))
		}
		page, err := pages.GetAt(ctx, view, q, load)
		check(err)
		fmt.Println("serving", page.IDs)
	}
	// Output:
	// loading [1]
	// serving [1]
	// serving [1]
}
