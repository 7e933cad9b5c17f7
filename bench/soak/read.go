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

// view returns the newest view and the window of posts that it must hold.
func (s *soak) view(ctx context.Context) (engine.View[int64], window, error) {
	before := s.stepsDone.Load()
	view := s.posts.View()
	after := s.stepsDone.Load() + 1 // A step becomes visible just before it is counted.
	page, err := view.Find(ctx, engine.Query{Limit: 1})
	if err != nil {
		return view, window{}, err
	}
	for step := before; step <= after; step++ {
		w := s.window(step)
		if int64(page.Total) == s.items && page.IDs[0] == w.first {
			return view, w, nil
		}
	}
	return view, window{}, fmt.Errorf("a view has %d items from id %v, which fits no step from %d to %d", page.Total, page.IDs, before, after)
}

// checkList checks a random page of posts sorted by votes, with its total and a facet.
func (s *soak) checkList(ctx context.Context) error {
	view, w, err := s.view(ctx)
	if err != nil {
		return err
	}
	locale := rand.Int64N(locales)
	minVotes := 80 + rand.Int64N(20)
	offset := rand.IntN(3) * pageSize

	var matches []post
	var wantCounts [locales]int
	for p := range w.newest {
		if p.votes < minVotes || !p.active() {
			continue
		}
		wantCounts[p.locale()]++
		if p.locale() == locale {
			matches = append(matches, p)
		}
	}

	page, err := view.Find(ctx, engine.Query{
		Where:  engine.And(engine.Is("active", true), engine.AtLeast("votes", minVotes)),
		Order:  engine.Desc("votes"),
		Offset: offset,
		Facets: []engine.Facet{{Field: "locale", Chosen: []string{strconv.FormatInt(locale, 10)}}},
	})
	if err != nil {
		return err
	}
	var gotCounts [locales]int
	for _, count := range page.Facets["locale"] {
		i, _ := strconv.Atoi(count.Value)
		gotCounts[i] = count.Count
	}
	s.lists.Add(1)
	if err := checkEqual("a list", page.IDs, pageOf(byVotes(matches), offset)); err != nil {
		return err
	}
	if err := checkEqual("a list's total", page.Total, len(matches)); err != nil {
		return err
	}
	return checkEqual("a facet", gotCounts, wantCounts)
}

// checkCache checks a topic's first page, read through the cache. Half the reads go to the topic that
// is being voted on, whose cached page soon becomes stale.
func (s *soak) checkCache(ctx context.Context) error {
	view, w, err := s.view(ctx)
	if err != nil {
		return err
	}
	sample := post{id: w.middle()}
	olderTopic := rand.IntN(2) == 0
	if olderTopic {
		sample.id -= rand.Int64N(s.items / 2)
	}
	topic := sample.topic()
	first := max(w.first, topic*topicPosts)
	end := min(w.end, (topic+1)*topicPosts)
	var matches []post
	for id := end - 1; id >= first; id-- {
		matches = append(matches, w.post(id))
	}
	want := byVotes(matches)[:min(pageSize, len(matches))]

	load := func(_ context.Context, ids []int64) (rows []post, _ error) {
		for _, id := range ids {
			rows = append(rows, w.post(id))
		}
		return rows, nil
	}
	page, err := s.pages.GetAt(ctx, view, engine.Query{Where: engine.Is("topic", topic), Order: engine.Desc("votes")}, load)
	if err != nil {
		return err
	}
	return checkEqual("a cached page", page.Rows, want)
}

// checkFeed checks the first page and the unread count of a random recent user's feed.
func (s *soak) checkFeed(ctx context.Context) error {
	user := s.joined.Load() - 1 - rand.Int64N(users/2)
	if user < 0 {
		return nil
	}
	before := s.stepsDone.Load()
	page, err := s.friends.Page(ctx, userID(user), engine.Query{})
	if err != nil {
		return err
	}
	unread, err := s.friends.Unread(ctx, userID(user))
	if err != nil {
		return err
	}
	after := s.stepsDone.Load() + 1
	mayBeRemoved := s.joined.Load() >= user+users
	if mayBeRemoved {
		return nil
	}

	// Page and Unread each take their own view, so each may have seen any step from before to after.
	var pageMatches, unreadMatches bool
	for step := before; step <= after; step++ {
		wantPosts, wantUnread := s.feedOf(user, s.window(step))
		if page.Total == len(wantPosts) && slices.Equal(page.IDs, pageOf(wantPosts, 0)) {
			pageMatches = true
		}
		if unread == wantUnread {
			unreadMatches = true
		}
		if pageMatches && unreadMatches {
			s.feeds.Add(1)
			return nil
		}
	}
	return fmt.Errorf("user %d has the page %v of %d with %d unread, which fits no step from %d to %d", user, page.IDs, page.Total, unread, before, after)
}

// feedOf returns the posts that a user's feed should have, newest first, and how many are unread.
func (c config) feedOf(user int64, w window) (posts []post, unread int) {
	authors := c.authorsOf(user)
	lastRead := c.lastRead(user)
	for p := range w.newest {
		if _, follows := slices.BinarySearch(authors, p.author()); !follows {
			continue
		}
		posts = append(posts, p)
		if p.id > lastRead.id {
			unread++
		}
	}
	return posts, unread
}

// byVotes sorts posts in place, most votes first. The posts must be given newest first, so that ties
// end in the order that engine.Desc gives them.
func byVotes(posts []post) []post {
	slices.SortStableFunc(posts, func(a, b post) int { return cmp.Compare(b.votes, a.votes) })
	return posts
}

// pageOf returns the ids on the page that starts at offset.
func pageOf(posts []post, offset int) []int64 {
	ids := []int64{}
	for i := offset; i < min(offset+pageSize, len(posts)); i++ {
		ids = append(ids, posts[i].id)
	}
	return ids
}

func checkEqual[T any](what string, got, want T) error {
	if !reflect.DeepEqual(got, want) {
		return fmt.Errorf("%s is %v, and should be %v", what, got, want)
	}
	return nil
}
