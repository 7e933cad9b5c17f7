package feed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/state"
)

// A Follow puts an author's posts in a reader's feed. A friendship is two of them.
type Follow[U engine.ID] struct {
	Reader, Author U
}

// Follow adds up to 1,000,000 authors to a reader's feed, as one transaction. They need not have
// posted yet, and following again changes nothing. A reader who follows themself sees their own posts.
func (f *Feed[U, K]) Follow(reader U, authors ...U) error { return f.edit(state.Link, reader, authors) }

// Unfollow takes authors out of a reader's feed, as one transaction. One who is not followed is no error.
func (f *Feed[U, K]) Unfollow(reader U, authors ...U) error {
	return f.edit(state.Unlink, reader, authors)
}

// Forget removes a user's follows, every follow of that user, and the user's read marker, as one
// transaction. The user's posts are items like any other: delete them from the collection.
func (f *Feed[U, K]) Forget(user U) error { return f.edit(state.Forget, user, nil) }

func (f *Feed[U, K]) edit(kind state.LinkOpKind, reader U, authors []U) (err error) {
	if len(authors) > expr.MaxValues {
		return fmt.Errorf("%d authors are more than the limit of %d in one call", len(authors), expr.MaxValues)
	}
	op := state.LinkOp{Kind: kind, Of: f.links, Field: f.author.Name, To: make([]state.Key, len(authors))}
	op.From, err = f.key(reader)
	for i := 0; i < len(authors) && err == nil; i++ {
		op.To[i], err = f.key(authors[i])
	}
	if err != nil {
		return err
	}
	return f.store.Link(op)
}

// Load replaces all the feed's follows with those of a source, such as [engine.SQL], at once. It is
// far faster than a call for each. If it fails or is cancelled, nothing changes.
//
// Reads and writes go on meanwhile, and a Follow, Unfollow or Forget made meanwhile wins over the
// source. Read markers stay as they are.
func (f *Feed[U, K]) Load(ctx context.Context, source iter.Seq2[Follow[U], error]) error {
	if source == nil {
		return errors.New("load: the source is nil")
	}
	err := f.store.Load(ctx, f.links, f.author.Name, func(ctx context.Context) (state.Graph, error) {
		var b state.GraphBuilder
		if count, err := f.read(ctx, source, &b); err != nil {
			return state.Graph{}, fmt.Errorf("after %d follows: %w", count, err)
		}
		return b.Build(), nil
	})
	if err != nil {
		return fmt.Errorf("load %q: %w", f.links.Name, err)
	}
	return nil
}

func (f *Feed[U, K]) read(ctx context.Context, source iter.Seq2[Follow[U], error], b *state.GraphBuilder) (count int, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fault.Panic(cause)
		}
	}()
	for follow, err := range source {
		if err != nil {
			return count, err
		}
		reader, readerErr := f.key(follow.Reader)
		author, authorErr := f.key(follow.Author)
		if err := cmp.Or(readerErr, authorErr, b.Add(reader, author), ctx.Err()); err != nil {
			return count, err
		}
		count++
	}
	return count, ctx.Err()
}

// Following returns the authors that a reader follows, in the order of [engine.Asc].
func (f *Feed[U, K]) Following(reader U) ([]U, error) {
	return f.neighbours(reader, (*state.Links).Targets)
}

// Followers returns the readers who follow an author, in the order of [engine.Asc].
func (f *Feed[U, K]) Followers(author U) ([]U, error) {
	return f.neighbours(author, (*state.Links).Sources)
}

func (f *Feed[U, K]) neighbours(user U, of func(*state.Links, state.Key) []state.Key) ([]U, error) {
	links, err := f.stored(f.view())
	if err != nil {
		return nil, err
	}
	key, err := f.key(user)
	if err != nil {
		return nil, err
	}
	keys := of(links, key)
	users := make([]U, len(keys))
	for i, key := range keys {
		if users[i], err = f.user(key); err != nil {
			return nil, err
		}
	}
	return users, nil
}

// Follows yields every follow as of one moment, by reader and then by author, in the form that
// [Feed.Load] takes. An error is the last thing yielded.
func (f *Feed[U, K]) Follows() iter.Seq2[Follow[U], error] {
	return func(yield func(Follow[U], error) bool) {
		links, err := f.stored(f.view())
		if err != nil {
			yield(Follow[U]{}, err)
			return
		}
		for from, to := range links.Edges() {
			reader, readerErr := f.user(from)
			author, authorErr := f.user(to)
			if err := cmp.Or(readerErr, authorErr); !yield(Follow[U]{reader, author}, err) || err != nil {
				return
			}
		}
	}
}
