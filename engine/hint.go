package engine

import (
	"context"

	"github.com/shortlist/shortlist/engine/internal/hint"
	"github.com/shortlist/shortlist/engine/internal/seam"
)

// Hints returns the likely reasons why a filter matches nothing, such as a value that no item has. It
// returns none if the filter matches anything. They are for showing to people, and their wording may change.
func (v View[K]) Hints(ctx context.Context, where Filter) ([]string, error) {
	matches, err := v.Count(ctx, where)
	if err != nil || matches > 0 {
		return nil, err
	}
	return hint.NoMatches(ctx, seam.Open(v).Version, where.expr())
}
