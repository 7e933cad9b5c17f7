package plan

import (
	"maps"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/schema"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/index"
)

// manyFollows is the number from which it is cheaper to look up the node of each walked row's author
// than the number of each followed one.
const manyFollows = 512

// followed returns the node for the posts of those whom a reader follows.
func (x *Run) followed(feed string, reader value.Value) (*node, error) {
	links := x.v.LinksOf(state.LinksID{Kind: state.Follows, Name: feed})
	name, declared := x.feeds[feed]
	if !declared && links == nil {
		return nil, x.unknownFeed(feed)
	} else if !declared {
		name = links.Field
	}
	field, err := x.v.Field(name)
	if err != nil {
		return nil, err
	}
	if field.Kind != schema.Tag {
		return nil, fault.Query("the authors of feed %s are in %q, which is now a %s field", fault.Quote(feed), name, field.Kind)
	}
	key, present, err := value.Tag(field.Type, false, reader)
	if err != nil {
		return nil, fault.Query("the reader of feed %s: %w", fault.Quote(feed), err)
	}
	if links == nil || !present {
		return x.nothing(), nil
	}
	if links.Field != name {
		// The program has moved the feed to another field, which the next write to it will record.
		moved := state.Version{Schema: x.v.Schema, Fields: x.v.Fields}
		links = new(*links)
		links.Field = name
		moved.Adopt([]*state.Links{links})
		links = moved.Links[0]
	}
	from, found := links.Node(key)
	if !found {
		return x.nothing(), nil
	}
	n := x.newTagged(&field.Tags)
	if n.links, n.set = links, links.Out(from); n.set.Len() < manyFollows {
		x.listFollowed(n)
		return x.finishTagged(n), nil
	}
	return n, nil
}

func (x *Run) unknownFeed(feed string) error {
	known := slices.Sorted(maps.Keys(x.feeds))
	for _, l := range x.v.Links {
		if l.Kind == state.Follows {
			known = append(known, l.Name)
		}
	}
	if len(known) == 0 {
		return fault.Query("unknown feed %s: the collection has none", fault.Quote(feed))
	}
	return fault.Query("unknown feed %s; the nearest is %s", fault.Quote(feed), fault.Quote(schema.Nearest(feed, known)))
}

// listFollowed fills in a node's numbers from its follows, in any order.
func (x *Run) listFollowed(n *node) {
	nodes := n.set.AppendRows(n.numbers[:0])
	n.numbers = nodes[:0]
	for _, followed := range nodes {
		if number, found := n.links.NumberOf(followed); found {
			n.numbers = append(n.numbers, number)
		}
	}
	n.links, n.set, n.chosen = nil, index.Set{}, nil
}

// followedNodes returns the follows of a node whose numbers are not filled in, for probing.
func (x *Run) followedNodes(n *node) *index.Dense {
	if n.chosen == nil {
		if n.chosen = n.set.Dense(); n.chosen == nil {
			chosen := &x.borrow().words
			chosen.Add(n.set)
			n.chosen = chosen.Dense()
		}
	}
	return n.chosen
}
