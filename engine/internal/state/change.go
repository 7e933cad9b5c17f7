package state

import (
	"github.com/shortlist/shortlist/engine/internal/link"
	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/engine/internal/schema"
)

// A Change is a transaction as data. It speaks of ids and values and never of rows, so it means the
// same on any version with the same items: after a restore, or on top of a rebuild.
type Change struct {
	Schema *schema.Schema // unless nil, replaces the schema before the operations
	// Items, links and metadata do not affect each other, so they need no common order.
	Ops      []mutation.Op
	Links    []link.Op
	Metadata Metadata
	// Now is the time that the collection advances to before the operations, or field.NoTime.
	Now int64
}

// Empty reports whether the change has no operations. It may still have a time.
func (c *Change) Empty() bool { return len(c.Ops) == 0 && len(c.Links) == 0 && len(c.Metadata) == 0 }

// Extend adds the operations of a later change.
func (c *Change) Extend(later Change) {
	c.Ops = append(c.Ops, later.Ops...)
	c.Links = append(c.Links, later.Links...)
	c.Metadata = c.Metadata.merged(later.Metadata)
	c.Now = max(c.Now, later.Now)
}

// Apply returns the version after the operations of a change. It ignores the change's Schema.
func (v *Version) Apply(c Change) (*Version, error) {
	d := v.Draft()
	d.Advance(c.Now)
	if err := d.Apply(c.Ops...); err != nil {
		return nil, err
	}
	d.ApplyLinks(c.Links...)
	d.ApplyMetadata(c.Metadata)
	return d.Commit(), nil
}
