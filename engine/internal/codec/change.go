package codec

import (
	"errors"

	"github.com/shortlist/shortlist/engine/internal/schema"
	"github.com/shortlist/shortlist/engine/internal/state"
)

// AppendChange appends the encoding of a change. Changes may follow each other in one record.
func AppendChange(record []byte, change state.Change) []byte {
	e := encoder(record)
	e.bool(change.Schema != nil)
	if change.Schema != nil {
		e.schema(change.Schema)
	}
	e.count(len(change.Ops))
	for _, op := range change.Ops {
		e.uint(uint64(op.Kind))
		e.key(op.ID, signBit)
		e.count(len(op.Cells))
		for _, cell := range op.Cells {
			e.count(cell.Field)
			e.key(cell.Value, signBit)
		}
		e.count(len(op.Answers))
		for _, answer := range op.Answers {
			e.string(answer.Name)
			e.key(answer.Value, signBit)
		}
	}
	e.count(len(change.Links))
	for i := range change.Links {
		e.linkOp(&change.Links[i])
	}
	return e
}

// A Replay applies log records to a version, as if they were one transaction.
type Replay struct {
	version *state.Version
	pending state.Change // not yet applied
	// Weight is the weight of all the records so far.
	Weight int
}

// NewReplay starts from a snapshot's version, or from nil if the log is all there is.
func NewReplay(v *state.Version) *Replay { return &Replay{version: v} }

// Add takes the changes of one record, and does not keep its bytes.
func (r *Replay) Add(record []byte) error {
	d := &decoder{rest: record}
	for len(d.rest) > 0 {
		if d.bool() {
			if s := d.schema(); s != nil {
				d.fail(r.redefine(s))
			}
		}
		if r.version == nil {
			d.fail(errUndefined)
		}
		for n := d.count(); n > 0 && d.err == nil; n-- {
			r.pending.Ops = append(r.pending.Ops, d.op(r.version.Schema))
		}
		for n := d.count(); n > 0 && d.err == nil; n-- {
			r.pending.Links = append(r.pending.Links, d.linkOp())
		}
	}
	return d.err
}

var (
	errUndefined = errors.New("the collection has no definition")
	errMalformed = errors.New("an operation is malformed")
)

// Version returns the result of the records so far, which must all have been added without error.
func (r *Replay) Version() (*state.Version, error) {
	if r.version == nil {
		return nil, errUndefined
	}
	v, err := r.version.Apply(r.pending)
	if err != nil {
		return nil, err
	}
	r.version, r.pending, r.Weight = v, state.Change{}, r.Weight+r.pending.Weight()
	return r.version, nil
}

func (r *Replay) redefine(s *schema.Schema) error {
	if r.version == nil {
		r.version = state.Empty(s)
		return nil
	}
	v, err := r.Version()
	if err == nil {
		r.version, err = v.Redefine(s)
	}
	return err
}

func (d *decoder) op(s *schema.Schema) state.Op {
	op := state.Op{Kind: state.OpKind(d.below(int(state.Set) + 1)), ID: d.key(signBit)}
	op.Cells = make([]state.Cell, 0, d.count())
	last := -1
	for len(op.Cells) < cap(op.Cells) && d.err == nil {
		cell := state.Cell{Field: d.below(len(s.Fields)), Value: d.key(signBit)}
		if cell.Field < last || cell.Field == last && s.Fields[last].Kind != schema.Tags {
			d.fail(errors.New("an item's values are out of order"))
		}
		if d.err == nil && s.Fields[cell.Field].Kind == schema.Text && cell.Value.S == "" {
			d.fail(errors.New("a text is empty"))
		}
		if d.err == nil && s.Fields[cell.Field].Kind == schema.Dynamic {
			d.fail(errMalformed)
		}
		op.Cells, last = append(op.Cells, cell), cell.Field
	}
	for n := d.count(); n > 0 && d.err == nil; n-- {
		name := string(d.bytes())
		place, found := s.Place(name)
		if !found || s.Fields[place].Kind != schema.Dynamic || op.Kind != state.Put {
			d.fail(errMalformed)
		}
		op.Answers = append(op.Answers, state.Answer{Name: name, Cell: state.Cell{Field: place, Value: d.key(signBit)}})
	}
	if d.err == nil && (op.Kind == 0 || op.Kind == state.Delete && len(op.Cells) > 0 ||
		op.Kind == state.Set && (len(op.Cells) != 1 || !s.Fields[last].Kind.Scored())) {
		d.fail(errMalformed)
	}
	return op
}
