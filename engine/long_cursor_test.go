package engine_test

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/shortlist/shortlist/engine"
)

// An essay has two values, each of which may be too long for a cursor.
type essay struct {
	id        int
	tag, text string
}

func (e essay) value(field string) string {
	return map[string]string{"tag": e.tag, "text": e.text}[field]
}

func defineEssays(t require.TestingT) *engine.Collection[essay, int] {
	c, err := engine.Define(engine.OpenMemory(), "essays", func(e essay) int { return e.id },
		engine.Tag("tag", func(e essay) string { return e.tag }),
		engine.Text("text", func(e essay) string { return e.text }))
	require.NoError(t, err)
	return c
}

func TestACursorOnALongTextIsShort(t *testing.T) {
	c := defineEssays(t)
	start := strings.Repeat("x", 50_000)
	require.NoError(t, c.Put(essay{id: 1, text: start + "a"}, essay{id: 2, text: start + "b"}, essay{id: 3, text: "y"}))
	q := engine.Query{Order: engine.Asc("text"), Limit: 1}
	page, err := c.Find(t.Context(), q)
	require.NoError(t, err)
	assert.Less(t, len(page.Next), 1500)

	q.After = page.Next
	next := func() ([]int, error) {
		page, err := c.Find(t.Context(), q)
		return page.IDs, err
	}
	ids, err := next()
	require.NoError(t, err)
	assert.Equal(t, []int{2}, ids)

	require.NoError(t, c.Delete(1))
	_, err = next()
	require.ErrorIs(t, err, engine.ErrCursor, "item 2 may lie on either side")

	require.NoError(t, c.Delete(2))
	ids, err = next()
	require.NoError(t, err)
	assert.Equal(t, []int{3}, ids)
}

func TestLongCursorsAgreeWithModel(t *testing.T) {
	const kept = 1024
	values := rapid.Custom(func(t *rapid.T) string {
		letter := rapid.SampledFrom([]string{"a", "b", "c"}).Draw(t, "letter")
		length := rapid.SampledFrom([]int{0, 1, kept - 1, kept, kept, kept + 500}).Draw(t, "length")
		return strings.Repeat(letter, length) + rapid.SampledFrom([]string{"", "\x00", "a", "z"}).Draw(t, "end")
	})
	essays := rapid.Custom(func(t *rapid.T) essay {
		return essay{rapid.IntRange(0, 12).Draw(t, "id"), values.Draw(t, "tag"), values.Draw(t, "text")}
	})
	rapid.Check(t, func(t *rapid.T) {
		c := defineEssays(t)
		held := map[int]essay{}
		put := func(e essay) {
			require.NoError(t, c.Put(e))
			held[e.id] = e
		}
		for _, e := range rapid.SliceOfN(essays, 5, 20).Draw(t, "essays") {
			put(e)
		}
		fields := rapid.SampledFrom([][]string{{"tag"}, {"text"}, {"tag", "text"}, {"text", "tag"}}).Draw(t, "fields")
		sign := rapid.SampledFrom([]int{1, -1}).Draw(t, "direction")
		var q engine.Query
		for _, field := range fields {
			q.Order = q.Order.Then(map[int]engine.Order{1: engine.Asc(field), -1: engine.Desc(field)}[sign])
		}
		compare := func(a, b essay) int {
			for _, field := range fields {
				x, y := a.value(field), b.value(field)
				if x != y && (x == "" || y == "") {
					return len(y) - len(x) // a missing value comes last
				}
				if x != y {
					return sign * strings.Compare(x, y)
				}
			}
			return sign * (a.id - b.id)
		}

		q.Limit = rapid.IntRange(1, 4).Draw(t, "limit")
		first, err := c.Find(t.Context(), q)
		require.NoError(t, err)
		if first.Next == "" {
			return
		}
		last := held[first.IDs[len(first.IDs)-1]]
		switch rapid.SampledFrom([]string{"keep", "delete", "change"}).Draw(t, "write") {
		case "delete":
			require.NoError(t, c.Delete(last.id))
			delete(held, last.id)
		case "change":
			changed := essays.Draw(t, "changed")
			changed.id = last.id
			put(changed)
		}

		want := []int{}
		inDoubt := false
		for _, e := range slices.SortedFunc(maps.Values(held), compare) {
			if compare(e, last) > 0 {
				want = append(want, e.id)
			}
			for _, field := range fields {
				own, cursors := e.value(field), last.value(field)
				if own != cursors {
					inDoubt = inDoubt || min(len(own), len(cursors)) > kept && own[:kept] == cursors[:kept]
					break
				}
			}
		}
		q.After, q.Limit = first.Next, 100
		for plan, view := range c.View().EachPlan() {
			page, err := view.Find(t.Context(), q)
			if errors.Is(err, engine.ErrCursor) && inDoubt && held[last.id] != last {
				continue
			}
			require.NoError(t, err, plan)
			require.Equal(t, want, append([]int{}, page.IDs...), plan)
		}
	})
}
