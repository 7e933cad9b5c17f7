package engine_test

import (
	"fmt"
	"iter"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/shortlist/shortlist/engine"
)

func TestValuesAgreeWithModel(t *testing.T) {
	t.Parallel()
	fields := map[string]func(thing) []string{
		"color":  func(t thing) []string { return []string{t.Color} },
		"brand":  func(t thing) []string { return []string{foldedBrand(t.Brand)} },
		"labels": func(t thing) []string { return slices.Compact(slices.Sorted(slices.Values(t.Labels))) },
		"active": func(t thing) []string { return []string{strconv.FormatBool(t.Active)} },
		"score":  func(t thing) []string { return []string{fmt.Sprint(t.Score)} },
		"rating": func(t thing) []string { return []string{fmt.Sprint(t.Rating)} },
		"title":  func(t thing) []string { return []string{t.Searchable} },
		"created": func(t thing) []string {
			if t.Created.IsZero() {
				return nil
			}
			return []string{t.Created.Format(time.RFC3339Nano)}
		},
	}
	rapid.Check(t, func(t *rapid.T) {
		c, want, m := drawCollection(t, intIDs, 0, 30, 300)
		numbers, ids := make([]int, 20), make([]int64, 20)
		for i := range ids {
			numbers[i] = m.IntN(m.span)
			ids[i] = intIDs.of(numbers[i])
		}
		for field, get := range fields {
			got, err := c.View().Values(t.Context(), field, ids...)
			require.NoError(t, err)
			for i, n := range numbers {
				values := []string{}
				if item, exists := want.things[n]; exists {
					values = slices.DeleteFunc(append(values, get(item)...), func(v string) bool { return v == "" })
				}
				require.Equal(t, values, got[i], field)
			}
		}
	})
}

func TestValuesOfADynamicName(t *testing.T) {
	db := engine.OpenMemory()
	c, err := engine.Define(db, "people", func(n int) int { return n }, engine.Dynamic("", func(n int) iter.Seq2[string, int] {
		return func(yield func(string, int) bool) {
			_ = yield("age", n%50) && (n > 20 || yield("likes", 10) && yield("likes", n))
		}
	}))
	require.NoError(t, err)
	require.NoError(t, c.Rebuild(t.Context(), engine.Slice([]int{2, 10, 11, 75})))
	for n := range 100 {
		require.NoError(t, c.Put(1000+n))
	}
	view, err := db.View("people")
	require.NoError(t, err)
	for field, want := range map[string][][]string{"age": {{"11"}, {"2"}, {"25"}, {}, {"2"}}, "likes": {{"10", "11"}, {"2", "10"}, {}, {}, {"2", "10"}}} {
		got, err := view.Values(t.Context(), field, "11", "2", "75", "3", "2")
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
	_, err = view.Values(t.Context(), "like", "2")
	require.ErrorIs(t, err, engine.ErrQuery)
	_, err = view.Values(t.Context(), "likes", "two")
	require.ErrorIs(t, err, engine.ErrQuery)
}
