package main

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"

	"github.com/shortlist/shortlist/engine"
)

const pageSize = 20

// view returns the newest view and what it must hold.
func (s *soak) view(ctx context.Context) (engine.View[int64], window, error) {
	before := s.stepped.Load()
	view := s.posts.View()
	after := s.stepped.Load() + 1 // a step is visible just before it is counted
	page, err := view.Find(ctx, engine.Query{Limit: 1})
	if err != nil {
		return view, window{}, err
	}
	for step := before; step <= after; step++ {
		if w := s.window(step); int64(page.Total) == s.items && page.IDs[0] == w.first {
			return view, w, nil
		}
	}
	return view, window{}, fmt.Errorf("a view has %d items from id %v, which fits no step from %d to %d", page.Total, page.IDs, before, after)
}

// list checks a page by votes, with its total and a facet.
func (s *soak) list(ctx context.Context) error {
	view, w, err := s.view(ctx)
	if err != nil {
		return err
	}
	locale, least, offset := rand.Int64N(locales), 80+rand.Int64N(20), rand.IntN(3)*pageSize
	var matches []post
	var counts [locales]int
	for p := range w.newest {
		if p.votes >= least && p.active() {
			if counts[p.locale()]++; p.locale() == locale {
				matches = append(matches, p)
			}
		}
	}
	page, err := view.Find(ctx, engine.Query{
		Where: engine.And(engine.Is("active", true), engine.AtLeast("votes", least)), Order: engine.Desc("votes"), Offset: offset,
		Facets: []engine.Facet{{Field: "locale", Chosen: []string{strconv.FormatInt(locale, 10)}}},
	})
	var got [locales]int
	for _, line := range page.Facets["locale"] {
		i, _ := strconv.Atoi(line.Value)
		got[i] = line.Count
	}
	s.lists.Add(1)
	return cmp.Or(err, same("a list", page.IDs, pageOf(byVotes(matches), offset)),
		same("a list's total", page.Total, len(matches)), same("a facet", got, counts))
}

// cached checks a topic's page from the cache. Half the reads go to the topic being voted on, whose
// page is soon stale.
func (s *soak) cached(ctx context.Context) error {
	view, w, err := s.view(ctx)
	if err != nil {
		return err
	}
	topic := post{id: w.middle() - rand.Int64N(2)*rand.Int64N(s.items/2)}.topic()
	var matches []post
	for id := min(w.end, (topic+1)*topicPosts) - 1; id >= max(w.first, topic*topicPosts); id-- {
		matches = append(matches, w.post(id))
	}
	load := func(_ context.Context, ids []int64) (rows []post, _ error) {
		for _, id := range ids {
			rows = append(rows, w.post(id))
		}
		return rows, nil
	}
	page, err := s.pages.GetAt(ctx, view, engine.Query{Where: engine.Is("topic", topic), Order: engine.Desc("votes")}, load)
	return cmp.Or(err, same("a cached page", page.Rows, byVotes(matches)[:min(pageSize, len(matches))]))
}

// feed checks a user's first page and unread count.
func (s *soak) feed(ctx context.Context) error {
	user := s.joined.Load() - 1 - rand.Int64N(users/2)
	if user < 0 {
		return nil
	}
	before := s.stepped.Load()
	page, pageErr := s.wall.Page(ctx, userID(user), engine.Query{})
	unread, unreadErr := s.wall.Unread(ctx, userID(user))
	after := s.stepped.Load() + 1
	if err := cmp.Or(pageErr, unreadErr); err != nil || s.joined.Load() >= user+users { // it may have been forgotten
		return err
	}
	// Each call takes a view of its own, so it may have seen any step meanwhile.
	pageFits, unreadFits := false, false
	for step := before; step <= after && (!pageFits || !unreadFits); step++ {
		posts, fresh := s.feedOf(user, s.window(step))
		pageFits = pageFits || page.Total == len(posts) && slices.Equal(page.IDs, pageOf(posts, 0))
		unreadFits = unreadFits || unread == fresh
	}
	if !pageFits || !unreadFits {
		return fmt.Errorf("user %d has the page %v of %d with %d unread, which fits no step from %d to %d", user, page.IDs, page.Total, unread, before, after)
	}
	s.feeds.Add(1)
	return nil
}

func (c config) feedOf(user int64, w window) (posts []post, unread int) {
	authors, read := c.authorsOf(user), c.lastRead(user)
	for p := range w.newest {
		if _, follows := slices.BinarySearch(authors, p.author()); follows {
			if posts = append(posts, p); p.id > read.id {
				unread++
			}
		}
	}
	return posts, unread
}

// byVotes sorts posts that come newest first, as engine.Desc does.
func byVotes(posts []post) []post {
	slices.SortStableFunc(posts, func(a, b post) int { return cmp.Compare(b.votes, a.votes) })
	return posts
}

func pageOf(posts []post, offset int) []int64 {
	ids := []int64{}
	for i := offset; i < min(offset+pageSize, len(posts)); i++ {
		ids = append(ids, posts[i].id)
	}
	return ids
}

func same[T any](what string, got, want T) error {
	if !reflect.DeepEqual(got, want) {
		return fmt.Errorf("%s is %v, and should be %v", what, got, want)
	}
	return nil
}
