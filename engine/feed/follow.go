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
	"github.com/shortlist/shortlist/engine/internal/link"
	"github.com/shortlist/shortlist/sorted"
)

// A Follow puts an author's posts in a reader's feed. A friendship is two of them.
type Follow[U engine.ID] struct {
	Reader, Author U
}

// Follow adds up to 1,000,000 authors to a reader's feed, as one transaction. They need not have
// posted yet, and following again changes nothing. A reader who follows themself sees their own posts.
func (f *Feed[U, K]) Follow(reader U, authors ...U) error { return f.edit(link.Add, reader, authors) }

// Unfollow takes authors out of a reader's feed, as one transaction. One who is not followed is no error.
func (f *Feed[U, K]) Unfollow(reader U, authors ...U) error {
	return f.edit(link.Remove, reader, authors)
}

// Forget removes a user's follows, every follow of that user, and the user's read marker, as one
// transaction. The user's posts are items like any other: delete them from the collection.
func (f *Feed[U, K]) Forget(user U) error { return f.edit(link.Forget, user, nil) }

func (f *Feed[U, K]) edit(kind link.OpKind, reader U, authors []U) (err error) {
	if len(authors) > expr.MaxValues {
		return fault.Limit("%d authors are more than the limit of %d in one call", len(authors), expr.MaxValues)
	}
	op := link.Op{Kind: kind, Of: f.links, Field: f.author.Name, To: make([]sorted.Key, len(authors))}
	op.From, err = f.key(reader)
	if err != nil {
		return err
	}
	for i, author := range authors {
		op.To[i], err = f.key(author)
		if err != nil {
			return err
		}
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
	err := f.store.Load(ctx, f.links, f.author.Name, func(ctx context.Context) (link.Graph, error) {
		var b link.GraphBuilder
		if count, err := f.read(ctx, source, &b); err != nil {
			return link.Graph{}, fmt.Errorf("after %d follows: %w", count, err)
		}
		return b.Build(), nil
	})
	if err != nil {
		return fmt.Errorf("load %q: %w", f.links.Name, err)
	}
	return nil
}

// read adds a source's follows to a graph, and returns how many it added.
func (f *Feed[U, K]) read(ctx context.Context, source iter.Seq2[Follow[U], error], b *link.GraphBuilder) (count int, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fault.Panic(cause)
		}
	}()
	for follow, err := range source {
		if err != nil {
			return count, err
		}
		if err := f.add(b, follow); err != nil {
			return count, err
		}
		if err := ctx.Err(); err != nil {
			return count, err
		}
		count++
	}
	return count, ctx.Err()
}

func (f *Feed[U, K]) add(b *link.GraphBuilder, follow Follow[U]) error {
	reader, err := f.key(follow.Reader)
	if err != nil {
		return err
	}
	author, err := f.key(follow.Author)
	if err != nil {
		return err
	}
	return b.Add(reader, author)
}

// Following returns the authors that a reader follows, in the order of [engine.Asc].
func (f *Feed[U, K]) Following(reader U) ([]U, error) {
	return f.neighbours(reader, (*link.Set).Targets)
}

// Followers returns the readers who follow an author, in the order of [engine.Asc].
func (f *Feed[U, K]) Followers(author U) ([]U, error) {
	return f.neighbours(author, (*link.Set).Sources)
}

func (f *Feed[U, K]) neighbours(user U, of func(*link.Set, sorted.Key) []sorted.Key) ([]U, error) {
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
		users[i], err = f.user(key)
		if err != nil {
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
			err := cmp.Or(readerErr, authorErr)
			if !yield(Follow[U]{reader, author}, err) || err != nil {
				return
			}
		}
	}
}
