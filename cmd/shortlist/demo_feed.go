package main

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/feed"
)

type post struct {
	id, author int64
	created    time.Time
}

// The demo's reader follows one user in ten. One of those, the flooder, wrote all the newest posts.
const (
	demoUsers  = 100_000
	demoReader = 7
	flooder    = 10
	floodPosts = 40
)

func generatePosts(n int) []post {
	random := rand.New(rand.NewPCG(1, 1))
	now := time.Now().Truncate(time.Second)
	posts := make([]post, n)
	for i := range posts {
		age := time.Duration(n-i) * 3 * time.Second
		posts[i] = post{id: int64(i + 1), author: random.Int64N(demoUsers), created: now.Add(-age)}
		if i >= n-floodPosts {
			posts[i].author = flooder
		}
	}
	return posts
}

func defineFeed(db *engine.DB) (*engine.Collection[post, int64], *feed.Feed[int64, int64], error) {
	posts, err := engine.Define(db, "posts", func(p post) int64 { return p.id },
		engine.Tag("author", func(p post) int64 { return p.author }),
		engine.Time("created", func(p post) time.Time { return p.created }))
	if err != nil {
		return nil, nil, err
	}
	timeline, err := feed.New[int64](posts, "friends", "author", "created")
	return posts, timeline, err
}

func demoFeed(ctx context.Context, file target, items int, out output) error {
	table := generatePosts(items) // stands in for the site's own database
	var friends []int64
	for author := int64(0); author < demoUsers; author += 10 {
		friends = append(friends, author)
	}
	start := time.Now()
	err := file.withDB(func(db *engine.DB) error {
		posts, timeline, err := defineFeed(db)
		if err != nil {
			return err
		}
		if err := posts.Rebuild(ctx, engine.Slice(table)); err != nil {
			return err
		}
		if err := timeline.Follow(demoReader, friends...); err != nil {
			return err
		}
		return timeline.MarkRead(demoReader, start.Add(-8*time.Hour))
	})
	if err != nil {
		return err
	}
	out.printf("Saved %d generated posts, and the %d follows of user %d, in %s.\n", items, len(friends), demoReader, rounded(time.Since(start)))

	return file.withDB(func(db *engine.DB) error {
		_, timeline, err := defineFeed(db)
		if err != nil {
			return err
		}
		out.printf("Restored them into %s of memory. Each post is held once.\n", size(db.Stats().Collections[0].Bytes))
		tour := feedTour{timeline: timeline, table: table, out: out}
		return tour.run(ctx)
	})
}

// A feedTour shows one reader's feed. It goes on after a step fails, and run returns the first error.
type feedTour struct {
	timeline *feed.Feed[int64, int64]
	table    []post
	out      output
	err      error
}

func (t *feedTour) run(ctx context.Context) error {
	newest := engine.Query{Limit: 5, SkipTotal: true}
	capped := newest
	capped.Cap = engine.Cap{Field: "author", Max: 2, Per: time.Hour}
	t.page(ctx, "The newest posts, flooded by one friend", newest)
	capped.After = t.page(ctx, "At most two an author in each hour", capped).Next
	t.page(ctx, "Scrolling on from there", capped)
	t.unread(ctx, "Unread after 8 hours away")

	err := t.timeline.Unfollow(demoReader, flooder)
	t.keepError(err)
	shown := t.page(ctx, "After unfollowing that friend", newest)
	t.unread(ctx, "Unread now")
	if len(shown.IDs) > 0 {
		latest := t.table[shown.IDs[0]-1]
		err := t.timeline.MarkRead(demoReader, latest.created)
		t.keepError(err)
		t.unread(ctx, "Unread after marking that page as read")
	}
	return t.err
}

func (t *feedTour) keepError(err error) {
	if t.err == nil {
		t.err = err
	}
}

func (t *feedTour) page(ctx context.Context, title string, q engine.Query) (page engine.Page[int64]) {
	took, err := medianTime(func() (err error) {
		page, err = t.timeline.Page(ctx, demoReader, q)
		return err
	})
	t.keepError(err)
	t.out.printf("\n%s (%s)\n", title, took)
	var rows [][]string
	for _, id := range page.IDs {
		p := t.table[id-1]
		rows = append(rows, []string{p.created.Format(time.TimeOnly), "post " + number(id), "by user " + number(p.author)})
	}
	t.out.table(rows)
	return page
}

func (t *feedTour) unread(ctx context.Context, title string) {
	var count int
	took, err := medianTime(func() (err error) {
		count, err = t.timeline.Unread(ctx, demoReader)
		return err
	})
	t.keepError(err)
	t.out.printf("\n%s: %d (%s)\n", title, count, took)
}
