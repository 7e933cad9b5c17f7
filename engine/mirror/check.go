package mirror

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/state"
)

// A Difference is an item that the index does not have as the database does. For a feed it is a reader.
type Difference struct {
	// ID is the id as text.
	ID string
	// Missing is set if only the database has the item, and Extra if only the index does. For a feed they
	// say the same of any of the reader's follows.
	Missing, Extra bool
	// Fields names those whose values differ, if both have the item.
	Fields []string
}

// Check compares the index with All, and returns the items that differ, in order of their ids' text. It
// costs about as much as a rebuild. Reads, writes and the mirror go on meanwhile, and an item that is only
// on its way is no difference.
//
// There should be none. They come from a table that is not listed, an item that depends on the clock, or a
// write that went to the index alone.
func (m *Mirror) Check(ctx context.Context) ([]Difference, error) {
	found, err := m.check(ctx)
	if err != nil {
		return nil, fmt.Errorf("check: %w", err)
	}
	return found, nil
}

// Repair is [Mirror.Check], and then makes the items that differ as the database has them.
func (m *Mirror) Repair(ctx context.Context) ([]Difference, error) {
	found, err := m.Check(ctx)
	if err != nil {
		return nil, err
	}
	for chunk := range slices.Chunk(found, idsPerRead) {
		if err := m.repair(ctx, idsOf(chunk)); err != nil {
			return found, fmt.Errorf("repair: %w", err)
		}
	}
	return found, nil
}

func (m *Mirror) check(ctx context.Context) ([]Difference, error) {
	v, err := m.caughtUp(ctx)
	if err != nil {
		return nil, err
	}
	suspects, err := m.target.compare(ctx, v)
	if err != nil {
		return nil, err
	}
	var found []Difference
	for chunk := range slices.Chunk(suspects, idsPerRead) {
		confirmed, err := m.confirmDifferences(ctx, idsOf(chunk))
		if err != nil {
			return nil, err
		}
		found = append(found, confirmed...)
	}
	slices.SortFunc(found, func(a, b Difference) int { return cmp.Compare(a.ID, b.ID) })
	return slices.CompactFunc(found, func(a, b Difference) bool { return a.ID == b.ID }), nil
}

// caughtUp returns a version with all that was committed before the call.
func (m *Mirror) caughtUp(ctx context.Context) (*state.Version, error) {
	if err := m.CatchUp(ctx); err != nil {
		return nil, err
	}
	view := m.collection.Current()
	return view.Version, view.Err
}

func idsOf(differences []Difference) []string {
	ids := make([]string, len(differences))
	for i, d := range differences {
		ids[i] = d.ID
	}
	return ids
}

// confirmDifferences tells real differences from changes that were on their way. It reads the rows, catches
// up, and compares. An item that the mirror wrote meanwhile has just been read again, so it proves nothing.
func (m *Mirror) confirmDifferences(ctx context.Context, ids []string) ([]Difference, error) {
	written := m.watchWrites()
	defer m.collection.Unobserve(written)
	e, err := m.target.read(ctx, ids)
	if err != nil {
		return nil, err
	}
	v, err := m.caughtUp(ctx)
	if err != nil {
		return nil, err
	}
	m.collection.Unobserve(written)
	if written.all {
		return nil, nil
	}
	return m.target.differences(ctx, v, written.omitFrom(e))
}
