package compile

import (
	"maps"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/link"
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/engine/internal/schema"
)

// feed returns the node for the posts of the authors whom a reader follows.
func (c *Compiler) feed(f *expr.Filter) (*match.Node, error) {
	name := f.Field
	fieldName, known := c.authorsField(name)
	if !known {
		return nil, c.unknownFeed(name)
	}
	authors, err := c.Version.Field(fieldName)
	if err != nil {
		return nil, err
	}
	if !authors.Kind.Followable {
		return nil, fault.Query("the authors of feed %s are in %q, which is now a %s field", fault.Quote(name), fieldName, authors.Kind)
	}
	key, present, err := link.ReaderOf(f, authors.Def)
	if err != nil {
		return nil, fault.Query("the reader of feed %s: %w", fault.Quote(name), err)
	}
	follows := c.follows(name)
	if follows == nil || !present {
		return match.Nothing(c.Env), nil
	}
	if follows.Field != fieldName {
		// The program has moved the feed to another field, which the next write to the feed will record.
		follows = c.Version.Bound(follows, fieldName)
		c.Env.Reserve(follows.Nodes.Len() * exec.ValueBytes)
	}
	if n := follows.Followed(c.Env, authors.Tags(), key); n != nil {
		return n, nil
	}
	return match.Nothing(c.Env), checkSort(f, follows)
}

// checkSort refuses a filter for the other sort of feed, which would never match anything.
func checkSort(f *expr.Filter, follows *link.Set) error {
	if follows.Empty() || follows.HasTopics() == f.Topics {
		return nil
	}
	right := expr.Feed(f.Field, f.Values[0], !f.Topics)
	return fault.Query("feed %s is of the other sort, of users or of topics: write %s", fault.Quote(f.Field), right)
}

// follows returns a feed's links, or nil if none were ever written.
func (c *Compiler) follows(feed string) *link.Set {
	return c.Version.LinksOf(link.ID{Kind: link.Follows, Name: feed})
}

// authorsField returns the name of a feed's field: the one that the program declares, or else the stored one.
func (c *Compiler) authorsField(feed string) (name string, known bool) {
	if name, declared := c.Feeds[feed]; declared {
		return name, true
	}
	if follows := c.follows(feed); follows != nil {
		return follows.Field, true
	}
	return "", false
}

func (c *Compiler) unknownFeed(name string) error {
	known := slices.Sorted(maps.Keys(c.Feeds))
	for _, set := range c.Version.Links {
		if set.Kind == link.Follows {
			known = append(known, set.Name)
		}
	}
	if len(known) == 0 {
		return fault.Query("unknown feed %s: the collection has none", fault.Quote(name))
	}
	nearest, _ := schema.Nearest(name, known)
	return fault.Query("unknown feed %s; the nearest is %s", fault.Quote(name), fault.Quote(nearest))
}
