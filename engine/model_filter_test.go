package engine_test

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"pgregory.net/rapid"

	"github.com/shortlist/shortlist/engine"
)

// A filter is an engine.Filter beside the function that means the same.
type filter struct {
	engine.Filter
	passes func(*thing) bool
}

var everything = filter{passes: func(*thing) bool { return true }}

func not(f filter) filter {
	return filter{engine.Not(f.Filter), func(t *thing) bool { return !f.passes(t) }}
}

func and(parts ...filter) filter {
	return filter{engine.And(engineFilters(parts)...), func(t *thing) bool {
		return !slices.ContainsFunc(parts, func(f filter) bool { return !f.passes(t) })
	}}
}

func or(parts ...filter) filter {
	return filter{engine.Or(engineFilters(parts)...), func(t *thing) bool {
		return slices.ContainsFunc(parts, func(f filter) bool { return f.passes(t) })
	}}
}

func engineFilters(parts []filter) (filters []engine.Filter) {
	for _, part := range parts {
		filters = append(filters, part.Filter)
	}
	return filters
}

func drawFilter[K engine.ID](t *rapid.T, m *maker, ids idKind[K], depth int) filter {
	parts := func() (parts []filter) {
		for range rapid.SampledFrom([]int{2, 2, 2, 3, 3, 4, 1, 0}).Draw(t, "parts") {
			parts = append(parts, drawFilter(t, m, ids, depth-1))
		}
		return parts
	}
	if depth > 0 {
		switch rapid.SampledFrom([]string{"leaf", "and", "and", "or", "not"}).Draw(t, "form") {
		case "and":
			return and(parts()...)
		case "or":
			return or(parts()...)
		case "not":
			return not(drawFilter(t, m, ids, depth-1))
		}
	}
	return drawCondition(t, m, ids)
}

// several returns a list of values: mostly one, but sometimes none or very many.
func several[V any](t *rapid.T, next func() V) []V {
	values := make([]V, rapid.SampledFrom([]int{1, 1, 1, 2, 3, 0, 60}).Draw(t, "values"))
	for i := range values {
		values[i] = next()
	}
	return values
}

func drawCondition[K engine.ID](t *rapid.T, m *maker, ids idKind[K]) filter {
	conditions := []func() filter{
		func() filter {
			name, want := []string{"active", "old", "checked"}[m.IntN(3)], m.IntN(3) > 0
			return filter{engine.Is(name, want), func(t *thing) bool {
				flag := map[string]*bool{"active": &t.Active, "old": &t.Old, "checked": t.Checked}[name]
				return flag != nil && *flag == want
			}}
		},
		func() filter {
			values := several(t, func() string { return colors[m.skewed(len(colors))] })
			return filter{engine.Is("color", values...), func(t *thing) bool { return t.Color != "" && slices.Contains(values, t.Color) }}
		},
		func() filter {
			brand := brands[m.IntN(len(brands))]
			return filter{engine.Is("brand", brand), func(t *thing) bool { return foldedBrand(brand) != "" && foldedBrand(t.Brand) == foldedBrand(brand) }}
		},
		func() filter {
			values := several(t, m.size)
			return filter{engine.Is("size", values...), func(t *thing) bool { return slices.Contains(values, t.Size) }}
		},
		func() filter {
			values := several(t, m.label)
			return filter{engine.Is("labels", values...), func(t *thing) bool {
				return slices.ContainsFunc(t.Labels, func(label string) bool { return slices.Contains(values, label) })
			}}
		},
		func() filter {
			values := several(t, m.rating)
			return filter{engine.Is("rating", values...), func(t *thing) bool { return slices.Contains(values, t.Rating) }}
		},
		func() filter {
			numbers := several(t, func() int { return m.IntN(m.span) })
			return filter{engine.IDs(model[K]{idKind: ids}.ids(numbers)...), func(t *thing) bool { return slices.Contains(numbers, t.N) }}
		},
		func() filter {
			return []filter{
				{engine.Has("color"), func(t *thing) bool { return t.Color != "" }},
				{engine.Has("labels"), func(t *thing) bool { return len(t.Labels) > 0 }},
				{engine.Has("checked"), func(t *thing) bool { return t.Checked != nil }},
				{engine.Has("slot"), func(t *thing) bool { return t.Slot != nil }},
				{engine.Has("created"), func(t *thing) bool { return !t.Created.IsZero() }},
				{engine.None(), func(*thing) bool { return false }},
				everything,
			}[m.IntN(7)]
		},
		func() filter {
			needle, searchable := m.title(3)
			if chars := []rune(searchable); m.IntN(2) == 0 {
				searchable = string(window(chars, m.IntN(len(chars)+1), 1+m.IntN(6)))
				needle = strings.ToUpper(searchable)
			}
			return filter{engine.Contains("title", needle), func(t *thing) bool { return strings.Contains(t.Searchable, searchable) }}
		},
		func() filter { return drawRange(t, "score", m.score(), cmp.Compare, scoreOf) },
		func() filter { return drawRange(t, "slot", m.Int64N(20), cmp.Compare, slotOf) },
		func() filter { return drawRange(t, "rating", m.rating(), cmp.Compare, ratingOf) },
		func() filter { return drawRange(t, "created", m.created(m.IntN(m.span)), time.Time.Compare, createdOf) },
		func() filter { // a fraction against whole numbers
			return drawRange(t, "size", float64(m.size())/2, cmp.Compare, func(t *thing) (float64, bool) { return float64(t.Size), true })
		},
	}
	return conditions[rapid.IntRange(0, len(conditions)-1).Draw(t, "condition")]()
}

func scoreOf(t *thing) (int64, bool) { return t.Score, true }

func ratingOf(t *thing) (float64, bool) { return t.Rating, true }

func createdOf(t *thing) (time.Time, bool) { return t.Created, !t.Created.IsZero() }

func slotOf(t *thing) (int64, bool) {
	if t.Slot == nil {
		return 0, false
	}
	return *t.Slot, true
}

func drawRange[V engine.Value](t *rapid.T, field string, bound V, compare func(a, b V) int, get func(*thing) (V, bool)) filter {
	relation := rapid.IntRange(0, 3).Draw(t, "relation")
	made := []func(string, V) engine.Filter{engine.AtLeast[V], engine.Above[V], engine.AtMost[V], engine.Below[V]}[relation]
	return filter{made(field, bound), func(t *thing) bool {
		v, present := get(t)
		c := compare(v, bound)
		return present && []bool{c >= 0, c > 0, c <= 0, c < 0}[relation]
	}}
}
