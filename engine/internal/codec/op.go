package codec

import (
	"errors"

	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/engine/internal/schema"
	"github.com/shortlist/shortlist/engine/internal/wire"
)

// leftOutKind is stored for a Delete that is LeftOut. It must never change.
const leftOutKind = 4

func writeOp(e *wire.Encoder, op *mutation.Op) {
	if op.LeftOut {
		e.Uint(leftOutKind)
	} else {
		e.Uint(uint64(op.Kind))
	}
	e.Key(op.ID, wire.IntegerZero)
	e.Count(len(op.Cells))
	for _, cell := range op.Cells {
		e.Count(cell.Field)
		e.Key(cell.Value, wire.IntegerZero)
	}
	e.Count(len(op.Named))
	for _, cell := range op.Named {
		e.Text(cell.Name)
		e.Key(cell.Value, wire.IntegerZero)
	}
}

func readOp(d *wire.Decoder, s *schema.Schema) mutation.Op {
	var op mutation.Op
	op.Kind = mutation.Kind(d.Below(leftOutKind + 1))
	if op.Kind == leftOutKind {
		op.Kind = mutation.Delete
		op.LeftOut = true
	}
	op.ID = d.Key(wire.IntegerZero)
	op.Cells = make([]mutation.Cell, d.Count())
	for i := range op.Cells {
		op.Cells[i].Field = d.Below(len(s.Fields))
		op.Cells[i].Value = d.Key(wire.IntegerZero)
	}
	for range d.Elements {
		op.Named = append(op.Named, readNamedCell(d, s))
	}
	if d.Err() == nil {
		d.Fail(checkOp(&op, s))
	}
	return op
}

func readNamedCell(d *wire.Decoder, s *schema.Schema) mutation.NamedCell {
	cell := mutation.NamedCell{Name: d.Text()}
	cell.Value = d.Key(wire.IntegerZero)
	position, found := s.Position(cell.Name)
	if !found || !s.Fields[position].Kind.Prefix {
		d.Fail(errMalformed)
		return cell
	}
	cell.Field = position
	d.Fail(s.Fields[position].Kind.CheckKey(cell.Value))
	return cell
}

// checkOp refuses an operation that no write could have made.
func checkOp(op *mutation.Op, s *schema.Schema) error {
	previous := -1
	for _, cell := range op.Cells {
		kind := s.Fields[cell.Field].Kind
		if kind.Prefix {
			return errMalformed
		}
		if cell.Field < previous || cell.Field == previous && !kind.MultiValued {
			return errors.New("an item's values are out of order")
		}
		if err := kind.CheckKey(cell.Value); err != nil {
			return err
		}
		previous = cell.Field
	}

	wellFormed := false
	switch op.Kind {
	case mutation.Put:
		wellFormed = true
	case mutation.Delete:
		wellFormed = len(op.Cells) == 0 && len(op.Named) == 0
	case mutation.Set:
		wellFormed = len(op.Cells) == 1 && len(op.Named) == 0 && s.Fields[op.Cells[0].Field].Kind.Settable()
	}
	if !wellFormed {
		return errMalformed
	}
	return nil
}
