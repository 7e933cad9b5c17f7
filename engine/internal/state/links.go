package state

import (
	"fmt"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/link"
	"github.com/shortlist/shortlist/engine/internal/schema"
	"github.com/shortlist/shortlist/index"
)

// LinksOf returns the links with an id, or nil if none were ever written.
func (v *Version) LinksOf(id link.ID) *link.Set {
	if i, found := v.searchLinks(id); found {
		return v.Links[i]
	}
	return nil
}

func (v *Version) searchLinks(id link.ID) (i int, found bool) {
	return slices.BinarySearchFunc(v.Links, id, func(s *link.Set, id link.ID) int { return s.Compare(id) })
}

// binding describes the field with a name to some links of a kind.
func (v *Version) binding(kind link.Kind, name string) link.Binding {
	position, found := v.Schema.Position(name)
	if !found {
		return link.Binding{}
	}
	f := &v.Fields[position]
	b := link.Binding{Defined: true, Fold: f.Fold}
	if kind == link.Follows && f.Kind.Followable {
		b.Authors = f.Reader().Tags()
	}
	return b
}

// Bound returns a copy of some links that is fitted to one of the version's fields.
func (v *Version) Bound(links *link.Set, name string) *link.Set {
	edit := new(index.Edit)
	defer edit.Done()
	links = links.Editable(edit)
	links.Bind(edit, name, v.binding(links.Kind, name))
	return links
}

// AdoptLinks gives the links of another version to one that is not yet shared.
func (v *Version) AdoptLinks(links []*link.Set) {
	v.Links = slices.Clone(links)
	for i, set := range links {
		v.Links[i] = v.Bound(set, set.Field)
	}
}

// inheritLinks is AdoptLinks, but keeps as they are the feeds whose authors the two versions share.
func (v *Version) inheritLinks(from *Version) {
	v.Links = slices.Clone(from.Links)
	for i, set := range from.Links {
		authors := from.binding(set.Kind, set.Field).Authors
		if authors == nil || authors != v.binding(set.Kind, set.Field).Authors {
			v.Links[i] = v.Bound(set, set.Field)
		}
	}
}

// CheckFolding fails if a schema would fold the values of some links otherwise than they are folded now.
// Folding cannot be undone, so among servers with several definitions it must not change while there
// are links. feeds has the authors' field of each feed under that schema. v may be nil.
func (v *Version) CheckFolding(s *schema.Schema, feeds map[string]string) error {
	if v == nil {
		return nil
	}
	for _, set := range v.Links {
		if set.Empty() {
			continue
		}
		names := []string{set.Field}
		if authors, declared := feeds[set.Name]; declared && set.Kind == link.Follows {
			names = append(names, authors)
		}
		for _, name := range names {
			if def, found := s.Definition(name); found && def.Fold != set.Folded {
				return fmt.Errorf("%w: field %q differs in Fold from the follows or links that replicas share; move them to a new collection", fault.ErrNotBuilt, name)
			}
		}
	}
	return nil
}

// OpsToEndLoad returns the operations that end the load of a graph. Its Replace comes first, and then
// the writes made meanwhile that survive it. Repeating a Forget would also remove a marker that was set
// after it, so those markers are put back last.
func (v *Version) OpsToEndLoad(replace link.Op, meanwhile []link.Op) []link.Op {
	ops := append([]link.Op{replace}, meanwhile...)
	for _, op := range meanwhile {
		if op.Kind != link.Forget {
			continue
		}
		if score, found := v.LinksOf(op.Of).Marker(op.From); found {
			op.Kind = link.Mark
			op.Score = score
			ops = append(ops, op)
		}
	}
	return ops
}
