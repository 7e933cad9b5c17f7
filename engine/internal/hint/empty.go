package hint

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/shortlist/shortlist/engine/internal/bulk"
	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/schema"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/engine/internal/value"
)

const (
	maxHints = 5
	// maxCandidates bounds the values of a field that are compared with a mistyped one.
	maxCandidates = 100_000
)

// NoMatches returns the likely reasons why a valid filter matches nothing.
func NoMatches(ctx context.Context, v *state.Version, where *expr.Filter) (hints []string, err error) {
	for _, c := range where.Conditions() {
		if c.Op != expr.OpCompare {
			continue
		}
		f, err := v.Field(c.Field)
		if err != nil {
			return nil, err
		}
		for _, wanted := range c.Values {
			if len(hints) == maxHints || ctx.Err() != nil {
				return hints, ctx.Err()
			}
			if hint := aboutValue(f, c.Relation, wanted); hint != "" {
				hints = append(hints, hint)
			}
		}
	}
	return hints, nil
}

func aboutValue(f field.Field, relation value.Relation, wanted value.Value) string {
	switch {
	case f.Kind.Temporal && (relation == value.Equal || relation == value.AtMost):
		return bareDate(f, relation, wanted)
	case f.Kind.Tagged && relation == value.Equal:
		return unknownValue(f, wanted)
	}
	return ""
}

func bareDate(f field.Field, relation value.Relation, wanted value.Value) string {
	date := wanted.String()
	if wanted.Type != value.String || strings.Trim(date, "0123456789-") != "" {
		return ""
	}
	bounds := ".." + date
	if relation == value.Equal {
		bounds = date + bounds
	}
	period := expr.Compare(f.Name, value.Equal, []value.Value{value.Of(bounds)})
	return fmt.Sprintf("%s alone means only its first instant; for all of it, write %s", date, period)
}

func unknownValue(f field.Field, wanted value.Value) string {
	values := &f.Tags().Postings().Values
	key, err := f.LinkKey(wanted)
	if err != nil {
		return ""
	}
	if _, known := values.Row(key); known {
		return ""
	}
	hint := fmt.Sprintf("%s has no value %s", fault.Quote(f.Name), fault.Quote(wanted.String()))
	var codes []uint32
	for code := range bulk.InOrder(values) {
		if len(codes) == maxCandidates {
			break
		}
		codes = append(codes, code)
	}
	// Of two values that are equally near, Nearest takes the first. That should be the commoner.
	items := func(code uint32) int { return f.Tags().Postings().Set(code).Len() }
	slices.SortStableFunc(codes, func(a, b uint32) int { return items(b) - items(a) })
	var candidates []string
	for _, code := range codes {
		candidates = append(candidates, value.OfTag(values.Key(code)).String())
	}
	if len(candidates) == 0 {
		return hint
	}
	nearest, _ := schema.Nearest(wanted.String(), candidates)
	return hint + "; the nearest is " + fault.Quote(nearest)
}
