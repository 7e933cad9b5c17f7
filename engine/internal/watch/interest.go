package watch

import (
	"slices"

	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/link"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/sorted"
)

// An Interest says which writes can change an answer. Orders, caps and facets look only at the items that
// pass the filter, so the filter alone decides that.
type Interest struct {
	// An item that passes has one of these values, or is by an author whom one of these readers follows,
	// unless anyItem is set.
	anyItem bool
	values  []fieldValue
	posts   []reader
	// follows has the readers whose follows, or whose marker, the answer depends on.
	follows []reader
}

// A fieldValue is a value of a tag. With no field, it is an id.
type fieldValue struct {
	field string
	key   sorted.Key
}

// A reader is one of a feed's.
type reader struct {
	feed, authors string
	key           sorted.Key
}

// InterestOf returns the interest of a filter that is valid in a version. feeds has the authors' field of
// each declared feed.
func InterestOf(v *state.Version, feeds map[string]string, f *expr.Filter) Interest {
	if f == nil {
		return Interest{anyItem: true}
	}
	var parts []Interest
	var follows []reader
	for part := range f.Parts {
		interest := InterestOf(v, feeds, part)
		parts = append(parts, interest)
		follows = append(follows, interest.follows...)
	}

	interest := Interest{anyItem: true}
	switch {
	case f.Op == expr.OpFeed:
		return ofFeed(v, feeds, f)
	case f.Op == expr.OpAnd && len(parts) > 0:
		// An item that passes an AND passes each part, so any will do. The one with the fewest items is best.
		interest = slices.MinFunc(parts, func(a, b Interest) int { return a.size(v) - b.size(v) })
	case f.Op == expr.OpOr:
		interest = union(parts)
	case f.Op == expr.OpIDs:
		interest = ofIDs(v, f.Values)
	case len(parts) == 0:
		interest = ofValues(v, f)
	}
	interest.follows = follows
	return interest
}

// WithEveryItem returns the interest of an answer that also depends on the items that fail the filter.
func (i Interest) WithEveryItem() Interest { return Interest{anyItem: true, follows: i.follows} }

func union(parts []Interest) Interest {
	var all Interest
	for _, part := range parts {
		if part.anyItem {
			return Interest{anyItem: true}
		}
		all.values = append(all.values, part.values...)
		all.posts = append(all.posts, part.posts...)
	}
	return all
}

// size estimates how many items have the interest's values. A feed is taken to be narrow.
func (i Interest) size(v *state.Version) int {
	if i.anyItem {
		return state.MaxItems
	}
	size := len(i.posts)
	for _, wanted := range i.values {
		size++
		if tags := tagsOf(v, wanted.field); tags != nil {
			if code, found := tags.Postings().Values.Row(wanted.key); found {
				size += tags.Postings().Set(code).Len()
			}
		}
	}
	return min(size, state.MaxItems-1)
}

// tagsOf returns the tag field with a name, or nil.
func tagsOf(v *state.Version, name string) field.Tagged {
	f, found, _ := v.Lookup(name)
	if !found {
		return nil
	}
	return f.Tags()
}

func ofIDs(v *state.Version, ids []value.Value) Interest {
	var interest Interest
	for _, id := range ids {
		if key, possible, err := value.ID(v.Schema.ID, id); err == nil && possible {
			interest.values = append(interest.values, fieldValue{key: key})
		}
	}
	return interest
}

func ofValues(v *state.Version, f *expr.Filter) Interest {
	def, found := v.Schema.Definition(f.Field)
	if !found || !def.Kind.Tagged {
		return Interest{anyItem: true}
	}
	values, isEquality := def.EqualTo(f)
	if !isEquality {
		return Interest{anyItem: true}
	}
	var interest Interest
	for _, wanted := range values {
		if key, present, err := value.Tag(def.Type, def.Fold, wanted); err == nil && present {
			interest.values = append(interest.values, fieldValue{field: f.Field, key: key})
		}
	}
	return interest
}

func ofFeed(v *state.Version, feeds map[string]string, f *expr.Filter) Interest {
	r := reader{feed: f.Field, authors: feeds[f.Field]}
	if stored := v.LinksOf(link.ID{Kind: link.Follows, Name: r.feed}); stored != nil && r.authors == "" {
		r.authors = stored.Field
	}
	def, found := v.Schema.Definition(r.authors)
	if !found {
		return Interest{}
	}
	var err error
	r.key, err = link.KeyOfReader(f.Values[0], &def, f.Topics)
	if err != nil {
		return Interest{} // No such reader can follow anyone.
	}
	return Interest{posts: []reader{r}, follows: []reader{r}}
}
