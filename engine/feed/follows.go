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
	"github.com/shortlist/shortlist/engine/internal/seam"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/sorted"
)

// follows is what one feed has stored. The functions below give it the types of a [Feed] or of [Topics]: U is that
// of the readers, and V that of what they follow.
type follows struct {
	seam.Follows
	declared bool // false if the field is gone
}

// inside is what package mirror sees of a feed.
type inside = seam.Embedded[seam.Follows]

func (f *follows) inside() inside {
	if !f.declared {
		return inside{}
	}
	return seam.Embed(f.Follows)
}

// stored returns the follows and markers in a view.
func (f *follows) stored(view seam.View) (*link.Set, error) {
	if err := view.Usable(); err != nil {
		return nil, err
	}
	if links := view.Version.LinksOf(f.Links); links != nil {
		return links, nil
	}
	return &link.Set{}, nil
}

func (f *follows) current() (*link.Set, error) { return f.stored(seam.ViewOf(f.Collection)) }

func (f *follows) readerKey(id value.Value) (sorted.Key, error) {
	key, err := f.ReaderKey(id)
	if err != nil {
		return key, fmt.Errorf("a user's id: %w", err)
	}
	return key, nil
}

// followedKey returns the value that the posts of an author, or of a topic, have in the field.
func (f *follows) followedKey(id value.Value) (sorted.Key, error) {
	if !f.Topics {
		return f.readerKey(id)
	}
	key, err := f.Author.LinkKey(id)
	if err != nil {
		return key, fmt.Errorf("a topic: %w", err)
	}
	return key, nil
}

// idOf is the inverse of both. A stored id may have been written by a program with another type.
func idOf[U engine.ID](key sorted.Key) (id U, err error) {
	idType := value.TypeFor[U]()
	stored := link.ValueOf(key)
	converted, possible, err := value.ID(idType, stored)
	fits := err == nil && possible && value.StoreID(&id, idType, converted)
	if !fits {
		return id, fmt.Errorf("the stored user or topic %s does not fit in %T", fault.Quote(stored.String()), id)
	}
	return id, nil
}

// write completes an operation, and performs it.
func (f *follows) write(op link.Op) error {
	if err := f.checkSort(); err != nil {
		return fmt.Errorf("feed %s: %w", fault.Quote(f.Links.Name), err)
	}
	op.Of = f.Links
	op.Field = f.Author.Name
	return f.Collection.Link(op)
}

// forget takes the results of readerKey or followedKey.
func (f *follows) forget(key sorted.Key, err error) error {
	if err != nil {
		return err
	}
	return f.write(link.Op{Kind: link.Forget, From: key})
}

func edit[U, V engine.ID](f *follows, kind link.OpKind, reader U, followed []V) (err error) {
	if len(followed) > expr.MaxValues {
		return fault.Limit("%d follows are more than the limit of %d in one call", len(followed), expr.MaxValues)
	}
	op := link.Op{Kind: kind, To: make([]sorted.Key, len(followed))}
	op.From, err = f.readerKey(value.Of(reader))
	if err != nil {
		return err
	}
	for i, id := range followed {
		op.To[i], err = f.followedKey(value.Of(id))
		if err != nil {
			return err
		}
	}
	return f.write(op)
}

// load replaces the follows with a source's elements, which split takes apart.
func load[E any, U, V engine.ID](ctx context.Context, f *follows, source iter.Seq2[E, error], split func(E) (U, V)) error {
	if source == nil {
		return errors.New("load: the source is nil")
	}
	err := f.Collection.Load(ctx, f.Links, f.Author.Name, func(ctx context.Context) (link.Graph, error) {
		var b link.GraphBuilder
		count, err := each(ctx, source, func(element E) error {
			reader, followed := split(element)
			return f.add(&b, value.Of(reader), value.Of(followed))
		})
		if err != nil {
			return link.Graph{}, fmt.Errorf("after %d follows: %w", count, err)
		}
		return b.Build(), f.checkSort()
	})
	if err != nil {
		return fmt.Errorf("load %q: %w", f.Links.Name, err)
	}
	return nil
}

// each visits the elements of a user's source, and returns how many it has taken.
func each[E any](ctx context.Context, source iter.Seq2[E, error], visit func(E) error) (count int, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fault.Panic(cause)
		}
	}()
	for element, err := range source {
		if err != nil {
			return count, err
		}
		if err := visit(element); err != nil {
			return count, err
		}
		if err := ctx.Err(); err != nil {
			return count, err
		}
		count++
	}
	return count, ctx.Err()
}

func (f *follows) add(b *link.GraphBuilder, reader, followed value.Value) error {
	from, err := f.readerKey(reader)
	if err != nil {
		return err
	}
	to, err := f.followedKey(followed)
	if err != nil {
		return err
	}
	return b.Add(from, to)
}

func following[V, U engine.ID](f *follows, reader U) ([]V, error) {
	links, err := f.current()
	if err != nil {
		return nil, err
	}
	key, err := f.readerKey(value.Of(reader))
	if err != nil {
		return nil, err
	}
	return idsOf[V](links.Targets(key))
}

func followers[U, V engine.ID](f *follows, followed V) ([]U, error) {
	links, err := f.current()
	if err != nil {
		return nil, err
	}
	key, err := f.followedKey(value.Of(followed))
	if err != nil {
		return nil, err
	}
	return idsOf[U](links.Sources(key))
}

func idsOf[U engine.ID](keys []sorted.Key) (ids []U, err error) {
	ids = make([]U, len(keys))
	for i, key := range keys {
		ids[i], err = idOf[U](key)
		if err != nil {
			return nil, err
		}
	}
	return ids, nil
}

// all yields every follow, as the element that join makes of it.
func all[E any, U, V engine.ID](f *follows, join func(U, V) E) iter.Seq2[E, error] {
	return func(yield func(E, error) bool) {
		links, err := f.current()
		if err != nil {
			var none E
			yield(none, err)
			return
		}
		for from, to := range links.Edges() {
			reader, readerErr := idOf[U](from)
			followed, followedErr := idOf[V](to)
			err := cmp.Or(readerErr, followedErr)
			if !yield(join(reader, followed), err) || err != nil {
				return
			}
		}
	}
}
