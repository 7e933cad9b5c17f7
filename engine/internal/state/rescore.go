package state

import (
	"errors"
	"fmt"

	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/schema"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/sorted"
)

// SetOp returns the operation that gives an item a score.
func (d *Draft) SetOp(id sorted.Key, field string, v value.Value) (Op, error) {
	return d.rescore(id, field, func(f *Field, _ uint32) (uint64, error) {
		if f.Kind == schema.Time && v.Absent() {
			return 0, errors.New("the zero time is no value; use Put to take a time away")
		}
		return value.Score(f.Type, v)
	})
}

// AddOp returns the operation that raises an item's score. A missing number counts as 0.
func (d *Draft) AddOp(id sorted.Key, field string, delta value.Value, isDuration bool) (Op, error) {
	return d.rescore(id, field, func(f *Field, row uint32) (uint64, error) {
		score, scored := f.Scores.Score(row)
		switch {
		case f.Kind == schema.Time && !isDuration:
			return 0, errors.New("only a time.Duration can be added to a time")
		case f.Kind == schema.Time && !scored:
			return 0, errors.New("the item has no time to add to")
		case !scored:
			score, _ = value.Score(f.Type, value.Of(0)) // every type of number holds 0
		}
		return value.Add(f.Type, score, delta)
	})
}

func (d *Draft) rescore(id sorted.Key, field string, newScore func(*Field, uint32) (uint64, error)) (Op, error) {
	f, err := d.next.Field(field)
	if err != nil {
		return Op{}, err
	}
	if !f.Kind.Scored() {
		return Op{}, fault.Query("%q is a %s field, and only a number or a time has a score", field, f.Kind)
	}
	row, found := d.next.IDs.Row(id)
	if !found {
		return Op{}, fault.ErrNotFound
	}
	score, err := newScore(f, row)
	if err != nil {
		return Op{}, fmt.Errorf("field %q: %w", field, err)
	}
	place, _ := d.next.Schema.Place(field)
	return Op{Kind: Set, ID: id, Cells: []Cell{{Field: place, Value: sorted.Key{N: score}}}}, nil
}
