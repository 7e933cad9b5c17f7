package mirror

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/shortlist/shortlist/engine"
)

const (
	// idsPerRead fits the placeholders that any SQL database allows in a statement.
	idsPerRead = 500
	// readTimeout ends a call of ByID, in case its connection has gone silent.
	readTimeout = time.Minute
	// triesAlone is how often an id must fail by itself, while another does not, to count as a bad row. It is high,
	// so that a ByID which fails at random seldom has a sound row put aside.
	triesAlone = 10
)

// A reading reads some ids through ByID, and isolates those whose rows it cannot read.
//
// A bad row must not hold up the others, but an outage must: if every id were put aside as bad, the index
// would claim to be up to date. So an id is bad only if it fails alone while ByID works for another.
type reading struct {
	target  target
	edit    edit
	leftOut leftOut // what will be left out after the edit
}

func newReading(t target, before leftOut) *reading {
	r := &reading{target: t, leftOut: leftOut{}}
	maps.Copy(r.leftOut, before)
	return r
}

// readAll reads ids as a source gave them. They may repeat.
func (r *reading) readAll(ctx context.Context, given []string) error {
	var ids, suspects []string
	for _, raw := range given {
		id, err := r.target.parseID(raw)
		switch {
		case err != nil:
			r.leftOut.add(&engine.ItemError{ID: raw, Err: fmt.Errorf("its id: %w", err)})
		case r.leftOut[id].unreadable:
			suspects = append(suspects, id)
		default:
			ids = append(ids, id)
		}
	}
	for chunk := range slices.Chunk(distinct(ids), idsPerRead) {
		if err := r.readOrSplit(ctx, chunk); err != nil {
			return err
		}
	}
	for _, id := range distinct(suspects) {
		_ = r.read(ctx, id) // If it fails again, it stays as it is.
	}
	return ctx.Err()
}

func distinct(ids []string) []string {
	slices.Sort(ids)
	return slices.Compact(ids)
}

func (r *reading) readOrSplit(ctx context.Context, ids []string) error {
	if len(ids) == 1 {
		return r.readAlone(ctx, ids[0])
	}
	if err := r.read(ctx, ids...); err == nil || ctx.Err() != nil {
		return err
	}
	half := len(ids) / 2
	if err := r.readOrSplit(ctx, ids[:half]); err != nil {
		return err
	}
	return r.readOrSplit(ctx, ids[half:])
}

func (r *reading) readAlone(ctx context.Context, id string) error {
	var err error
	for range triesAlone {
		err = r.read(ctx, id)
		if err == nil || !r.worksForAnother(ctx, id) {
			return err
		}
	}
	return r.leftOut.addUnreadable(id, err)
}

// worksForAnother reports whether ByID can read any of a few other ids.
func (r *reading) worksForAnother(ctx context.Context, id string) bool {
	const tries, draws = 3, 30
	tried := map[string]bool{}
	for range draws {
		other := r.target.anyID()
		if other == id || tried[other] || r.leftOut[other].unreadable {
			continue
		}
		if _, err := r.call(ctx, other); err == nil {
			return true
		}
		tried[other] = true
		if len(tried) == tries {
			break
		}
	}
	if len(tried) > 0 || id == r.target.zeroID() {
		return false
	}
	_, err := r.call(ctx, r.target.zeroID()) // The index has no other id to try.
	return err == nil
}

// read adds some ids to the edit, unless ByID fails.
func (r *reading) read(ctx context.Context, ids ...string) error {
	e, err := r.call(ctx, ids...)
	if err != nil {
		return err
	}
	for _, id := range ids {
		delete(r.leftOut, id)
	}
	for _, bad := range e.leftOut {
		r.leftOut.add(bad)
	}
	r.edit.extend(e)
	return nil
}

func (r *reading) call(ctx context.Context, ids ...string) (edit, error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	return r.target.read(ctx, ids)
}
