package feed_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/feed"
)

type Post struct {
	ID, Author int64
	Created    time.Time
}

func march(day int) time.Time { return time.Date(2025, time.March, day, 0, 0, 0, 0, time.UTC) }

// exampleWall has one post a day, by the users 7, 8, 9 and 9. User 7 follows 8 and 9.
func exampleWall() (*engine.Collection[Post, int64], *feed.Feed[int64, int64]) {
	posts := must(engine.Define(engine.OpenMemory(), "posts", func(p Post) int64 { return p.ID },
		engine.Tag("author", func(p Post) int64 { return p.Author }),
		engine.Time("created", func(p Post) time.Time { return p.Created })))
	check(posts.Put(Post{1, 7, march(1)}, Post{2, 8, march(2)}, Post{3, 9, march(3)}, Post{4, 9, march(4)}))
	wall := must(feed.New[int64](posts, "friends", "author", "created"))
	check(wall.Follow(7, 8, 9))
	return posts, wall
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func ExampleFeed_Follow() {
	_, wall := exampleWall()
	check(wall.Follow(5, 7, 8, 9)) // the reader, then authors
	check(wall.Unfollow(5, 9))
	fmt.Println("5 follows", must(wall.Following(5)))
	fmt.Println("8 is followed by", must(wall.Followers(8)))
	// Output:
	// 5 follows [7 8]
	// 8 is followed by [5 7]
}

func ExampleFeed_Load() {
	_, wall := exampleWall()
	source := engine.Slice([]feed.Follow[int64]{{Reader: 8, Author: 9}, {Reader: 9, Author: 8}})
	check(wall.Load(context.Background(), source)) // replaces all earlier follows
	for follow, err := range wall.Follows() {
		check(err)
		fmt.Println(follow.Reader, "follows", follow.Author)
	}
	// Output:
	// 8 follows 9
	// 9 follows 8
}

// Endless scroll.
func ExampleFeed_Page() {
	_, wall := exampleWall()
	q := engine.Query{Limit: 2, SkipTotal: true}
	for {
		page := must(wall.Page(context.Background(), 7, q))
		fmt.Println(page.IDs)
		if q.After = page.Next; q.After == "" {
			break
		}
	}
	// Output:
	// [4 3]
	// [2]
}

// A reader's own posts and those of friends, less the muted.
func ExampleFeed_Filter() {
	posts, wall := exampleWall()
	mutes := must(feed.New[int64](posts, "mutes", "author", "created"))
	check(mutes.Follow(7, 9))

	where := engine.And(engine.Or(engine.Is("author", 7), wall.Filter(7)), engine.Not(mutes.Filter(7)))
	fmt.Println(must(posts.Find(context.Background(), engine.Query{Where: where, Order: engine.Desc("created")})).IDs)
	// Output: [2 1]
}

func ExampleFeed_Unread() {
	ctx := context.Background()
	_, wall := exampleWall()
	fmt.Println("all:", must(wall.Unread(ctx, 7)))
	fmt.Println("by 8:", must(wall.Unread(ctx, 7, engine.Is("author", 8))))
	fmt.Println("up to 2:", must(wall.UnreadUpTo(ctx, 7, 2)))
	// Output:
	// all: 3
	// by 8: 1
	// up to 2: 2
}

func ExampleFeed_MarkRead() {
	_, wall := exampleWall()
	check(wall.MarkRead(7, march(3)))
	check(wall.MarkRead(7, march(2))) // a marker never moves back
	fmt.Println(must(wall.Unread(context.Background(), 7)), "since", must(wall.Marker(7)).UTC().Format(time.DateOnly))
	// Output: 1 since 2025-03-03
}

func ExampleTimeline_WatchUnread() {
	_, wall := exampleWall()
	for unread, err := range wall.WatchUnread(context.Background(), 7) {
		check(err)
		fmt.Println(unread, "unread")
		if unread == 0 {
			break
		}
		check(wall.MarkRead(7, march(4)))
	}
	// Output:
	// 3 unread
	// 0 unread
}

func ExampleTimeline_FilterOn() {
	_, wall := exampleWall()
	comments := must(engine.Define(engine.OpenMemory(), "comments", func(c Post) int64 { return c.ID },
		engine.Tag("writer", func(c Post) int64 { return c.Author })))
	check(comments.Put(Post{ID: 10, Author: 5}, Post{ID: 11, Author: 8}))

	byFriends := must(comments.Find(context.Background(), engine.Query{Where: wall.FilterOn("writer", 7)}))
	fmt.Println(byFriends.IDs)
	// Output: [11]
}

func ExampleTopics() {
	db := engine.OpenMemory()
	posts := must(engine.Define(db, "posts", func(p Post) int64 { return p.ID },
		engine.Tag("month", func(p Post) string { return p.Created.Month().String() }),
		engine.Time("created", func(p Post) time.Time { return p.Created })))
	months := must(feed.NewTopics[int64, string](posts, "months", "month", "created"))
	check(months.Follow(7, "March", "April"))
	check(months.ForgetTopic("April"))

	// A tool with no Go definition opens the same feed by name.
	named := must(feed.NamedTopics(db, "posts", "months", "month"))
	fmt.Println(must(named.Following("7")))
	// Output: [March]
}
