package mirror

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/internal/link"
	"github.com/shortlist/shortlist/engine/internal/seam"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/sorted"
)

// follows is the target for a feed's follows. Its ids are readers, and F is the type of one follow.
type follows[F any, U engine.ID] struct {
	seam.Follows
	config Config[F, U]
	split  func(F) (reader U, followed value.Value)
}

// built is always true, because follows hold values and so fit any definition.
func (*follows[F, U]) built() bool { return true }

// followsIn returns the follows that a version has. The version may be nil.
func followsIn(v *state.Version, id link.ID) *link.Set {
	if v == nil || v.LinksOf(id) == nil {
		return &link.Set{}
	}
	return v.LinksOf(id)
}

func (t *follows[F, U]) size() int {
	return followsIn(t.Collection.Current().Version, t.Links).Nodes.Len()
}

func (t *follows[F, U]) anyID() string {
	set := followsIn(t.Collection.Current().Version, t.Links)
	isReader := func(node uint32) bool { return set.Out(node).Len() > 0 }
	if node, found := anyRow(set.Nodes.Rows(), isReader); found {
		return link.ValueOf(set.Nodes.Key(node)).String()
	}
	return t.zeroID()
}

func (*follows[F, U]) zeroID() string {
	var zero U
	return idText(zero)
}

func (t *follows[F, U]) parseID(raw string) (string, error) {
	reader, err := parseID[U](raw)
	if err != nil {
		return "", err
	}
	_, err = t.ReaderKey(value.Of(reader))
	return idText(reader), err
}

// eachFollow visits the keys of the follows that a user's function yields, and leaves out those with none.
func (t *follows[F, U]) eachFollow(ctx context.Context, name string, open func() iter.Seq2[F, error],
	leaveOut func(*engine.ItemError), visit func(reader, author sorted.Key) error,
) error {
	return each(ctx, name, open, func(f F) error {
		id, followed := t.split(f)
		reader, err := t.ReaderKey(value.Of(id))
		if err != nil {
			leaveOut(&engine.ItemError{ID: idText(id), Err: fmt.Errorf("the reader's id: %w", err)})
			return nil
		}
		author, err := t.Author.LinkKey(followed)
		if err != nil {
			leaveOut(&engine.ItemError{ID: idText(id), Err: fmt.Errorf("an author's id: %w", err)})
			return nil
		}
		return visit(reader, author)
	})
}

func (t *follows[F, U]) readAll(ctx context.Context, leaveOut func(*engine.ItemError)) (link.Graph, error) {
	var graph link.GraphBuilder
	all := func() iter.Seq2[F, error] { return t.config.All(ctx) }
	if err := t.eachFollow(ctx, "All", all, leaveOut, graph.Add); err != nil {
		return link.Graph{}, err
	}
	return graph.Build(), nil
}

func (t *follows[F, U]) load(ctx context.Context, leaveOut func(*engine.ItemError)) error {
	return t.Collection.Load(ctx, t.Links, t.Author.Name, func(ctx context.Context) (link.Graph, error) {
		return t.readAll(ctx, leaveOut)
	})
}

func (t *follows[F, U]) read(ctx context.Context, texts []string) (edit, error) {
	readers, err := parseIDs[U](texts)
	if err != nil {
		return edit{}, err
	}
	authors := map[sorted.Key][]sorted.Key{}
	for _, reader := range readers {
		if key, err := t.ReaderKey(value.Of(reader)); err == nil {
			authors[key] = nil
		}
	}
	var e edit
	byID := func() iter.Seq2[F, error] { return t.config.ByID(ctx, readers) }
	leaveOut := func(bad *engine.ItemError) { e.leftOut = append(e.leftOut, bad) }
	err = t.eachFollow(ctx, "ByID", byID, leaveOut, func(reader, author sorted.Key) error {
		authors[reader] = append(authors[reader], author)
		return nil
	})
	if err != nil {
		return edit{}, err
	}
	for _, reader := range slices.SortedFunc(maps.Keys(authors), sorted.Key.Compare) {
		e.follows = append(e.follows, t.following(reader, authors[reader]))
	}
	return e, nil
}

// following returns an element of edit.follows.
func (t *follows[F, U]) following(reader sorted.Key, authors []sorted.Key) link.Op {
	slices.SortFunc(authors, sorted.Key.Compare)
	return link.Op{Kind: link.Add, Of: t.Links, Field: t.Author.Name, From: reader, To: slices.Compact(authors)}
}

// opsToFollowOnly returns the operations, if any, after which a reader follows just the wanted authors.
func opsToFollowOnly(v *state.Version, wanted link.Op) []link.Op {
	stored := followsIn(v, wanted.Of).Targets(wanted.From)
	add := wanted
	add.To = without(wanted.To, stored)
	remove := wanted
	remove.Kind = link.Remove
	remove.To = without(stored, wanted.To)
	return slices.DeleteFunc([]link.Op{add, remove}, func(op link.Op) bool { return len(op.To) == 0 })
}

// without returns those of some keys that are not among others, which must ascend.
func without(keys, others []sorted.Key) []sorted.Key {
	return slices.DeleteFunc(slices.Clone(keys), func(key sorted.Key) bool {
		_, found := slices.BinarySearchFunc(others, key, sorted.Key.Compare)
		return found
	})
}

func (t *follows[F, U]) differences(_ context.Context, v *state.Version, e edit) ([]Difference, error) {
	var found []Difference
	for _, wanted := range e.follows {
		d := Difference{ID: link.ValueOf(wanted.From).String()}
		for _, op := range opsToFollowOnly(v, wanted) {
			d.Missing = d.Missing || op.Kind == link.Add
			d.Extra = d.Extra || op.Kind == link.Remove
		}
		if d.Missing || d.Extra {
			found = append(found, d)
		}
	}
	return found, nil
}

func (t *follows[F, U]) compare(ctx context.Context, v *state.Version) ([]Difference, error) {
	graph, err := t.readAll(ctx, func(*engine.ItemError) {})
	if err != nil {
		return nil, err
	}
	source := &link.Set{Graph: graph}
	var e edit
	compared := map[sorted.Key]bool{}
	for _, set := range []*link.Set{source, followsIn(v, t.Links)} {
		for reader := range set.Edges() {
			if !compared[reader] {
				compared[reader] = true
				e.follows = append(e.follows, t.following(reader, source.Targets(reader)))
			}
		}
	}
	return t.differences(ctx, v, e)
}
