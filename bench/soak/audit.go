package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/shortlist/shortlist/engine"
)

// audit checks every post and user while nothing is being written.
func (s *soak) audit(ctx context.Context) error {
	if err := s.auditPosts(ctx); err != nil {
		return err
	}
	if err := s.auditValues(); err != nil {
		return err
	}
	if err := s.auditUsers(); err != nil {
		return err
	}
	if err := s.checkList(ctx); err != nil {
		return err
	}
	if err := s.checkCache(ctx); err != nil {
		return err
	}
	return s.checkFeed(ctx)
}

// auditPosts checks the order of all posts by votes, and that each post is found by its values.
func (s *soak) auditPosts(ctx context.Context) error {
	view, w, err := s.view(ctx)
	if err != nil {
		return err
	}
	want := byVotes(slices.Collect(w.newest))
	page, err := view.Find(ctx, engine.Query{Order: engine.Desc("votes"), Limit: len(want)})
	if err != nil {
		return err
	}
	if err := checkEqual("the number of posts by votes", len(page.IDs), len(want)); err != nil {
		return err
	}
	for i, p := range want {
		if page.IDs[i] != p.id {
			return fmt.Errorf("post %d is at place %d by votes, where %d should be", page.IDs[i], i, p.id)
		}
		where := engine.And(engine.IDs(p.id), engine.Is("author", p.author()), engine.Is("label", p.labels()[0]), engine.Contains("title", p.title()))
		for name, answer := range p.answers() {
			where = engine.And(where, engine.Is("q"+name, answer))
		}
		count, err := view.Count(ctx, where)
		if err != nil {
			return fmt.Errorf("%s: %w", where, err)
		}
		if err := checkEqual("the count", count, 1); err != nil {
			return fmt.Errorf("%s: %w", where, err)
		}
	}
	return nil
}

// auditValues checks that the index keeps no tag value whose posts have all been deleted.
func (s *soak) auditValues() error {
	values := map[string]map[int64]bool{"author": {}, "topic": {}, "label": {}}
	for p := range s.window(s.stepsDone.Load()).newest {
		values["author"][p.author()] = true
		values["topic"][p.topic()] = true
		for _, label := range p.labels() {
			values["label"][label] = true
		}
	}
	for _, f := range s.db.Stats().Collections[0].Fields {
		if want, known := values[f.Name]; known && f.Values != len(want) {
			return fmt.Errorf("%s has %d values, and should have %d", f.Name, f.Values, len(want))
		}
	}
	return nil
}

// auditUsers checks every current user, and that nothing remains of the users that were removed.
func (s *soak) auditUsers() error {
	joined := s.joined.Load()
	present := min(joined, users)
	for user := joined - present; user < joined; user++ {
		if err := s.auditUser(user); err != nil {
			return fmt.Errorf("user %d: %w", user, err)
		}
	}
	stats := s.db.Stats().Collections[0].Feeds[0]
	if err := checkEqual("the number of follows", int64(stats.Follows), present*followed); err != nil {
		return err
	}
	return checkEqual("the number of markers", int64(stats.Markers), present)
}

// auditUser checks one user's follows and read marker.
func (s *soak) auditUser(user int64) error {
	authors, err := s.friends.Following(userID(user))
	if err != nil {
		return err
	}
	marker, err := s.friends.Marker(userID(user))
	if err != nil {
		return err
	}
	if err := checkEqual("the list of authors", authors, s.authorsOf(user)); err != nil {
		return err
	}
	return checkEqual("the marker", marker.UnixMicro(), s.lastRead(user).created().UnixMicro())
}
