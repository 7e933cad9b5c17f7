package main

import (
	"context"

	"github.com/shortlist/shortlist/engine"
)

// step advances the window in one transaction: it deletes the oldest posts, adds new ones, and votes
// for those in the middle.
func (s *soak) step() error {
	s.stepMu.Lock()
	defer s.stepMu.Unlock()
	old := s.window(s.stepsDone.Load())
	next := s.window(s.stepsDone.Load() + 1)
	err := s.posts.Update(func(tx *engine.Tx[post, int64]) error {
		for i := range int64(batch) {
			if err := tx.Delete(old.first + i); err != nil {
				return err
			}
			if err := tx.Put(next.post(old.end + i)); err != nil {
				return err
			}
			if err := tx.Add(old.middle()+i, "votes", 1); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	s.stepsDone.Add(1)
	return nil
}

// addUsers adds users until there has been one for each step so far.
func (s *soak) addUsers(context.Context) error {
	due := s.stepsDone.Load()
	for user := s.joined.Load(); user < due; user++ {
		if err := s.addUser(user); err != nil {
			return err
		}
		s.joined.Add(1)
	}
	return nil
}

// addUser gives a new user follows and a read marker, and removes the oldest user.
func (s *soak) addUser(user int64) error {
	id := userID(user)
	// This author never posts and has no other follower, so nothing of it should remain after the Unfollow.
	temporary := -1 - user
	if err := s.friends.Follow(id, append(s.authorsOf(user), temporary)...); err != nil {
		return err
	}
	if err := s.friends.Unfollow(id, temporary); err != nil {
		return err
	}
	if err := s.friends.MarkRead(id, s.lastRead(user).created()); err != nil {
		return err
	}
	return s.friends.Forget(userID(user - users))
}

// userID returns an id that no author has, so that forgetting a user changes no other user's follows.
func userID(user int64) int64 { return 1<<40 + user }

// source is the source of a rebuild. It yields the posts as they are when it starts, as
// a query on a SQL database would.
func (s *soak) source(yield func(post, error) bool) {
	s.stepMu.Lock()
	w := s.window(s.stepsDone.Load())
	s.stepMu.Unlock()
	for p := range w.newest {
		if !yield(p, nil) {
			return
		}
	}
}
