package state

import (
	"slices"

	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/link"
)

// ApplyLinks performs valid operations on links.
func (d *Draft) ApplyLinks(ops ...link.Op) {
	for i := range ops {
		op := &ops[i]
		set := d.next.LinksOf(op.Of)
		if set == nil {
			set = &link.Set{ID: op.Of}
		}
		set = set.Editable(d.edit)
		set.Apply(d.edit, op, d.next.binding(op.Of.Kind, op.Field))
		d.putLinks(set)
	}
}

// mapAuthors keeps every feed in step with the authors of the items that some writes have put.
func (d *Draft) mapAuthors(writes []field.Write) {
	for _, set := range d.next.Links {
		authors := d.next.binding(set.Kind, set.Field).Authors
		if authors == nil {
			continue
		}
		edited := set.MapAuthors(d.edit, authors, writes)
		if edited != set {
			d.putLinks(edited)
		}
	}
}

// putLinks adds a set of links to the draft, or replaces the one with its id.
func (d *Draft) putLinks(set *link.Set) {
	if !d.ownsLinks {
		d.next.Links = slices.Clone(d.next.Links)
		d.ownsLinks = true
	}
	if i, found := d.next.searchLinks(set.ID); found {
		d.next.Links[i] = set
	} else {
		d.next.Links = slices.Insert(d.next.Links, i, set)
	}
}
