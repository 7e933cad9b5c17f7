package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/shortlist/shortlist/engine"
)

// audit checks every post and user while nothing is being written.
func (s *soak) audit(ctx context.Context) error {
	return cmp.Or(s.auditPosts(ctx), s.auditValues(), s.auditUsers(), s.list(ctx), s.cached(ctx), s.feed(ctx))
}

func (s *soak) auditPosts(ctx context.Context) error {
	view, w, err := s.view(ctx)
	if err != nil {
		return err
	}
	want := byVotes(slices.Collect(w.newest))
	page, err := view.Find(ctx, engine.Query{Order: engine.Desc("votes"), Limit: len(want)})
	if err := cmp.Or(err, same("the number of posts by votes", len(page.IDs), len(want))); err != nil {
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
		if err := cmp.Or(err, same("the count", count, 1)); err != nil {
			return fmt.Errorf("%s: %w", where, err)
		}
	}
	return nil
}

// auditValues checks that no tag value has outlived its posts.
func (s *soak) auditValues() error {
	values := map[string]map[int64]bool{"author": {}, "topic": {}, "label": {}}
	for p := range s.window(s.stepped.Load()).newest {
		values["author"][p.author()], values["topic"][p.topic()] = true, true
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

func (s *soak) auditUsers() error {
	joined := s.joined.Load()
	present := min(joined, users)
	for user := joined - present; user < joined; user++ {
		authors, authorsErr := s.wall.Following(userID(user))
		marker, markerErr := s.wall.Marker(userID(user))
		err := cmp.Or(authorsErr, markerErr, same("the list of authors", authors, s.authorsOf(user)),
			same("the marker", marker.UnixMicro(), s.lastRead(user).created().UnixMicro()))
		if err != nil {
			return fmt.Errorf("user %d: %w", user, err)
		}
	}
	stats := s.db.Stats().Collections[0].Feeds[0]
	return cmp.Or(same("the number of follows", int64(stats.Follows), present*followed), same("the number of markers", int64(stats.Markers), present))
}
