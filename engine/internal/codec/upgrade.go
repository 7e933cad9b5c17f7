package codec

import (
	"github.com/shortlist/shortlist/engine/internal/link"
	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/engine/internal/schema"
)

// This file converts what was read in format 1, whose folded forms differ from today's. Folding such a
// form again gives the same as folding the original would, so no source is needed. In a snapshot, each
// kind of field converts its own values as it reads them.

// upgradeOps converts the values of some valid operations, in place.
func upgradeOps(s *schema.Schema, ops []mutation.Op) {
	for i := range ops {
		op := &ops[i]
		cells := op.Cells[:0]
		for _, cell := range op.Cells {
			if upgradeCell(s, &cell) {
				cells = append(cells, cell)
			}
		}
		op.Cells = cells

		named := op.Named[:0]
		for _, cell := range op.Named {
			if upgradeCell(s, &cell.Cell) {
				named = append(named, cell)
			}
		}
		op.Named = named
	}
}

// upgradeCell converts a cell, and reports whether it still holds a value.
func upgradeCell(s *schema.Schema, cell *mutation.Cell) (present bool) {
	cell.Value, present = s.Fields[cell.Field].Refold(cell.Value)
	return present
}

// upgradeLinkOps converts the graphs that some operations load. The values of other operations are folded
// as they are applied.
func upgradeLinkOps(s *schema.Schema, ops []link.Op) {
	for _, op := range ops {
		def, found := s.Definition(op.Field)
		if op.Kind == link.Replace && found && def.Fold {
			op.Graph.Fold()
		}
	}
}

// upgradeLinks converts the links of a snapshot, before they are bound to their fields.
func upgradeLinks(sets []*link.Set) {
	for _, set := range sets {
		if set.Folded {
			set.Fold()
		}
	}
}
