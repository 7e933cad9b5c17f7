package plan

import (
	"maps"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/schema"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/engine/internal/value"
)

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
	n.links, n.follows = links, links.Out(from)
	return x.finishList(n), nil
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
