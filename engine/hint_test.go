package engine_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
)

func hintedBooks(t *testing.T, title engine.Field[string]) *engine.Collection[string, string] {
	same := func(id string) string { return id }
	books, err := engine.Define(engine.OpenMemory(), "books", same,
		engine.Tag("isbn", same), engine.Tag("language_code", func(string) string { return "eng" }),
		engine.Tag("US Region", same), engine.Tag("What is your gender?", same), engine.Tag("Age", same),
		engine.Number("ratings_1", func(string) int { return 1 }), engine.Number("average_rating", func(string) int { return 1 }),
		engine.Flag("active", func(string) bool { return true }),
		engine.Time("created", func(string) time.Time { return time.Date(2025, 6, 3, 15, 0, 0, 0, time.UTC) }),
		engine.Text("original_title", same), title)
	require.NoError(t, err)
	require.NoError(t, books.Put("L’Été à Paris!"))
	return books
}

func TestAnUnknownFieldGetsAdviceThatFitsTheMistake(t *testing.T) {
	books := hintedBooks(t, engine.Text("title", func(id string) string { return id }))
	for text, advice := range map[string]string{
		"a and b":                        "write AND in capitals",
		"active or isbn:1":               "write OR in capitals",
		"harry potter":                   `to search a text, write title~"harry potter"`,
		"id:5":                           "write @id:5",
		"US Region:Pacific":              `needs quotes, as in "US Region":Pacific`,
		"active what is your gender?:M":  `needs quotes, as in "What is your gender?":M`,
		"isbn:Stephen King":              `needs quotes, as in isbn:"Stephen King"`,
		"US Region:New England":          `as in "US Region":"New England"`,
		"US Region:Pacific active":       `as in "US Region":Pacific`,
		"average_rating>4 harry potter":  `"harry"; to search a text`,
		"language_code:eng harry potter": `"harry"; to search a text`,
		"title~harry potter":             `as in title~"harry potter"`,
		"original sin":                   `to search a text, write title~"original sin"`,
		"activ active":                   `the nearest is "active"`,
		"id>5":                           "have no ranges, and are listed as in @id:5",
		"rating>4":                       `the nearest is "average_rating"`,
		"gender:Male":                    `the nearest is "What is your gender?"`,
		"activ":                          `the nearest is "active"`,
	} {
		where, err := engine.Parse(text)
		require.NoError(t, err)
		_, err = books.Count(t.Context(), where)
		require.ErrorIs(t, err, engine.ErrQuery, text)
		assert.ErrorContains(t, err, advice, text)
	}

	where, _ := engine.Parse("active and average_rating>4")
	_, err := books.Count(t.Context(), where)
	assert.Regexp(t, "to combine conditions$", err.Error())

	where, _ = engine.Parse("harry potter")
	_, err = hintedBooks(t, engine.Words("title", func(id string) string { return id })).Count(t.Context(), where)
	assert.ErrorContains(t, err, `to search for words, write *=~"harry potter"`)
}

func TestAFilterThatMatchesNothingHasHints(t *testing.T) {
	view := hintedBooks(t, engine.Text("title", func(id string) string { return id })).View()
	for text, want := range map[string][]string{
		"language_code:egn":                  {`"language_code" has no value "egn"; the nearest is "eng"`},
		"language_code:em":                   {`"language_code" has no value "em"; the nearest is "eng"`},
		"created<=2025-06-03":                {"2025-06-03 alone means only its first instant; for all of it, write created:..2025-06-03"},
		"language_code:egn,eng":              nil,
		"language_code:eng average_rating:2": nil,
		"created:2025-06-03":                 {"2025-06-03 alone means only its first instant; for all of it, write created:2025-06-03..2025-06-03"},
		"created:2025-06-03T16:00:00Z":       nil,
		"created:2025-06-04..2025-06-04":     nil,
	} {
		where, err := engine.Parse(text)
		require.NoError(t, err)
		hints, err := view.Hints(t.Context(), where)
		require.NoError(t, err)
		assert.Equal(t, want, hints, text)
	}
}

func TestAHintOffersTheCommonerOfTwoValuesThatAreEquallyNear(t *testing.T) {
	codes := []string{"en", "eng", "eng"}
	books, err := engine.Define(engine.OpenMemory(), "books", func(n int) int { return n }, engine.Tag("code", func(n int) string { return codes[n] }))
	require.NoError(t, err)
	require.NoError(t, books.Put(0, 1, 2))
	hints, err := books.View().Hints(t.Context(), engine.Is("code", "egn"))
	require.NoError(t, err)
	assert.Equal(t, []string{`"code" has no value "egn"; the nearest is "eng"`}, hints)
}

func TestAnOriginalChangesOnlyWhatIsShown(t *testing.T) {
	ctx := t.Context()
	same := func(id string) string { return id }
	for _, title := range []engine.Field[string]{
		engine.Text("title", same).KeepOriginal(),
		engine.Text("title", same).KeepOriginal().Collate("fr"),
		engine.Text("title", same).Collate("fr").Truncate().KeepOriginal().KeepOriginal(),
	} {
		books := hintedBooks(t, title)
		page, err := books.Find(ctx, engine.Query{Where: engine.Contains("title", "l'ete"), Order: engine.Asc("title")})
		require.NoError(t, err)
		values, err := books.View().Values(ctx, "title", page.IDs...)
		require.NoError(t, err)
		assert.Equal(t, [][]string{{"L’Été à Paris!"}}, values)
	}

	books := hintedBooks(t, engine.Words("title", same).KeepOriginal().Language("fr"))
	page, err := books.Find(ctx, engine.Query{Where: engine.Match(engine.Search{Text: "paris"}), Order: engine.Relevance()})
	require.NoError(t, err)
	assert.Equal(t, 1, page.Total)
	suggested, err := books.Suggest(ctx, engine.Filter{}, "title", "par", 1)
	require.NoError(t, err)
	assert.Equal(t, []engine.ValueCount{{Value: "paris", Count: 1}}, suggested)

	_, err = engine.Define(engine.OpenMemory(), "tags", same, engine.Tag("tag", same).KeepOriginal())
	assert.ErrorContains(t, err, "only a Text or Words field takes KeepOriginal")
}

func ExampleView_Hints() {
	books, _ := engine.Define(engine.OpenMemory(), "books", func(id int) int { return id },
		engine.Tag("language", func(int) string { return "eng" }))
	_ = books.Put(1)
	fmt.Println(books.View().Hints(context.Background(), engine.Is("language", "egn")))
	// Output: ["language" has no value "egn"; the nearest is "eng"] <nil>
}

func ExampleField_KeepOriginal() {
	books, _ := engine.Define(engine.OpenMemory(), "books", func(id int) int { return id },
		engine.Text("title", func(int) string { return "Les Misérables" }).KeepOriginal())
	_ = books.Put(1)
	fmt.Println(books.View().Values(context.Background(), "title", 1))
	// Output: [[Les Misérables]] <nil>
}
