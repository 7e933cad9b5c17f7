package main

import (
	"context"
	"errors"

	"github.com/shortlist/shortlist/engine"
)

// step moves the window on in one transaction.
func (s *soak) step() error {
	s.stepping.Lock()
	defer s.stepping.Unlock()
	old := s.window(s.stepped.Load())
	next := s.window(s.stepped.Load() + 1)
	err := s.posts.Update(func(tx *engine.Tx[post, int64]) error {
		for i := range int64(batch) {
			if err := errors.Join(tx.Delete(old.first+i), tx.Put(next.post(old.end+i)), tx.Add(old.middle()+i, "votes", 1)); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil {
		s.stepped.Add(1)
	}
	return err
}

// join adds a user for each step so far, and forgets the oldest.
func (s *soak) join(context.Context) error {
	for user, due := s.joined.Load(), s.stepped.Load(); user < due; user = s.joined.Add(1) {
		passing := -1 - user // an author who never posts, and whom nobody else follows
		err := errors.Join(
			s.wall.Follow(userID(user), append(s.authorsOf(user), passing)...),
			s.wall.Unfollow(userID(user), passing),
			s.wall.MarkRead(userID(user), s.lastRead(user).created()),
			s.wall.Forget(userID(user-users)),
		)
		if err != nil {
			return err
		}
	}
	return nil
}

// userID keeps users apart from authors, so that forgetting one changes no other's follows.
func userID(user int64) int64 { return 1<<40 + user }

// source yields the posts as they are when it starts, as a query on a SQL database would.
func (s *soak) source(yield func(post, error) bool) {
	s.stepping.Lock()
	w := s.window(s.stepped.Load())
	s.stepping.Unlock()
	for p := range w.newest {
		if !yield(p, nil) {
			return
		}
	}
}
