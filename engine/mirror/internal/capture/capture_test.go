package capture

import (
	"context"
	"fmt"
	"iter"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNamesAreReadAsSQLWritesThem(t *testing.T) {
	for text, want := range map[string][2]string{
		`posts`:            {`"posts"`, `"posts"`},
		`Blog.Posts`:       {`"blog"."posts"`, `"Blog"."Posts"`},
		`"My.Blog".Posts`:  {`"My.Blog"."posts"`, `"My.Blog"."Posts"`},
		`"a ""b"""`:        {`"a ""b"""`, `"a ""b"""`},
		"`Odd ``one`":      {"\"Odd `one\"", "\"Odd `one\""},
		`x"; DROP TABLE y`: {`"x""; drop table y"`, `"x""; DROP TABLE y"`},
		`"`:                {`""""`, `""""`},
	} {
		name := ParseName(text)
		assert.Equal(t, want, [2]string{name.Folded().Quoted(), name.Quoted()}, text)
	}
}

func TestDigestsNeverChange(t *testing.T) {
	assert.Equal(t, "32cde149bc5f939f", DigestTables("site", []Table{{Name: "posts", ID: "id"}}))
	assert.NotEqual(t, Digest("a", "bc"), Digest("ab", "c"))
}

func TestKeysStayWithinTheirLimits(t *testing.T) {
	var keys Keys
	for range 5 {
		keys.Add(0, "repeated", 2)
	}
	keys.Add(1, "repeated", 2)
	require.False(t, keys.All())
	keys.Add(0, "third", 2)
	require.Equal(t, Keys{all: true}, keys)

	keys = Keys{}
	long := strings.Repeat("x", 1<<20)
	for i := range maxBytes>>20 + 1 {
		keys.Add(0, fmt.Sprint(i, long), MostIDs)
	}
	require.Equal(t, Keys{all: true}, keys)
}

func TestASharedRowStandsForItsItemsUpToTheLimit(t *testing.T) {
	tables := []Table{{Name: "posts"}, {Name: "categories", Items: "a query"}}
	endless := func(context.Context, int, string) iter.Seq2[string, error] {
		return func(yield func(string, error) bool) {
			for id := 0; yield(fmt.Sprint(id), nil); id++ {
				continue
			}
		}
	}
	two := func(_ context.Context, _ int, value string) iter.Seq2[string, error] {
		return func(yield func(string, error) bool) { _ = yield("1", nil) && yield("of "+value, nil) }
	}
	var keys Keys
	keys.Add(0, "1", 10)
	keys.Add(1, "news", 10)

	changes, err := keys.Resolve(t.Context(), tables, two, 10)
	require.NoError(t, err)
	assert.ElementsMatch(t, []string{"1", "of news"}, changes.IDs)
	changes, err = keys.Resolve(t.Context(), tables, endless, 10)
	require.NoError(t, err)
	assert.Equal(t, Changes{All: true}, changes)
}
