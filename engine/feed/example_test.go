package feed_test

import (
	"context"
	"fmt"
	"time"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/feed"
)

func Example() {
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

	at := func(minute int) time.Time { return time.Date(2025, 3, 1, 9, minute, 0, 0, time.UTC) }
	check(posts.Put(Post{1, 8, at(1)}, Post{2, 9, at(2)}, Post{3, 9, at(3)}, Post{4, 9, at(4)}, Post{5, 6, at(5)}))
	check(wall.Follow(7, 8, 9))

	page, err := wall.Page(ctx, 7, engine.Query{Limit: 3})
	check(err)
	older, err := wall.Page(ctx, 7, engine.Query{Limit: 3, After: page.Next})
	check(err)
	fmt.Println("scrolling:", page.IDs, older.IDs)

	page, err = wall.Page(ctx, 7, engine.Query{Cap: engine.Cap{Field: "author", Max: 2, Per: time.Hour}})
	check(err)
	fmt.Println("two an author an hour:", page.IDs)

	check(wall.MarkRead(7, at(4)))
	check(wall.Follow(7, 6))
	unread, err := wall.Unread(ctx, 7)
	check(err)
	fmt.Println("unread:", unread)
	// Output:
	// scrolling: [4 3 2] [1]
	// two an author an hour: [4 3 1]
	// unread: 1
}
