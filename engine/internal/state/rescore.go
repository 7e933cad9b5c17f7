package state

import (
	"errors"
	"fmt"

	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/sorted"
)

// SetOp returns the operation that gives an item a score.
func (d *Draft) SetOp(id sorted.Key, name string, v value.Value) (mutation.Op, error) {
	return d.next.rescore(id, name, func(f field.Field, _ uint32) (uint64, error) {
		if f.Kind.Temporal && v.Absent() {
			return 0, errors.New("the zero time is no value; use Put to take a time away")
		}
		return value.Score(f.Type, v)
	})
}

// AddOp returns the operation that raises an item's score. A missing number counts as 0.
func (d *Draft) AddOp(id sorted.Key, name string, delta value.Value, isDuration bool) (mutation.Op, error) {
	return d.next.rescore(id, name, func(f field.Field, row uint32) (uint64, error) {
		score, scored := f.Scores().Score(row)
		switch {
		case f.Kind.Temporal && !isDuration:
			return 0, errors.New("only a time.Duration can be added to a time")
		case f.Kind.Temporal && !scored:
			return 0, errors.New("the item has no time to add to")
		case !scored:
			score, _ = value.Score(f.Type, value.Of(0)) // every type of number holds 0
		}
		return value.Add(f.Type, score, delta)
	})
}

// rescore returns the Set that gives an item the score which newScore works out for its row.
func (v *Version) rescore(id sorted.Key, name string, newScore func(field.Field, uint32) (uint64, error)) (mutation.Op, error) {
	f, err := v.Field(name)
	if err != nil {
		return mutation.Op{}, err
	}
	if f.Kind.Counter || f.Kind.Derived {
		return mutation.Op{}, fault.Query("%q is a %s field, which only Record changes", name, f.Kind)
	}
	if !f.Kind.Scored {
		return mutation.Op{}, fault.Query("%q is a %s field, and only a number or a time has a score", name, f.Kind)
	}
	row, found := v.IDs.Row(id)
	if !found {
		return mutation.Op{}, fault.ErrNotFound
	}
	score, err := newScore(f, row)
	if err != nil {
		return mutation.Op{}, fmt.Errorf("field %q: %w", name, err)
	}
	position, _ := v.Schema.Position(name)
	return setOp(id, position, sorted.Key{N: score}), nil
}
