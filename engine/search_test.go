package engine_test

import (
	"bytes"
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/internal/need"
)

func docsWith(t *testing.T, all ...doc) *docs {
	c := defineDocs(t, engine.OpenMemory())
	require.NoError(t, c.Put(all...))
	return c
}

func search(t *testing.T, c *docs, s engine.Search) []int {
	page, err := c.Find(t.Context(), engine.Query{Where: engine.Match(s), Order: engine.Relevance()})
	require.NoError(t, err)
	return page.IDs
}

func inLanguage(t *testing.T, language string, texts ...string) *docs {
	c, err := engine.Define(engine.OpenMemory(), "docs", func(d doc) int { return d.ID },
		engine.Words("title", func(d doc) string { return d.Title }).Language(language))
	require.NoError(t, err)
	for id, text := range texts {
		require.NoError(t, c.Put(doc{ID: id, Title: text}))
	}
	return c
}

func TestWhatASearchFinds(t *testing.T) {
	for _, c := range []struct {
		language, stored string
		asked            engine.Search
		marked           string // the stored text with its matches in brackets, or "" if it is not found
	}{
		{"", "L’été", engine.Search{Text: "l'ete"}, "[L]’[été]"},
		{"", "L’été", engine.Search{Text: "ETE"}, "L’[été]"},
		{"", "L’été", engine.Search{Text: "l ete"}, "[L]’[été]"},
		{"", "L’été", engine.Search{Text: `"l'ete"`}, "[L’été]"},
		{"", "L’Oréal", engine.Search{Text: "loreal"}, "[L’Oréal]"},
		{"en", "L’Oréal", engine.Search{Text: "lore", Prefix: true}, "[L’Oréal]"},
		{"it", "dell’amore", engine.Search{Text: "dellamore"}, "[dell’amore]"},
		{"", "Mr DAngelo", engine.Search{Text: "d'angelo mr"}, "[Mr] [DAngelo]"},
		{"", "sizes L and XL", engine.Search{Text: "land"}, ""},
		{"en", "James's boss’s book", engine.Search{Text: "james boss"}, "[James's] [boss’s] book"},
		{"sv", "nytt hus", engine.Search{Text: "nytt år"}, ""},
		{"hu", "a házból", engine.Search{Text: "ház"}, "a [házból]"},
		{"", "Don´t stop O`Brien", engine.Search{Text: "dont o’brien"}, "[Don´t] stop [O`Brien]"},
		{"", "a bi\u00adcycle", engine.Search{Text: "bicycle"}, "a [bi\u00adcycle]"},
		{"", "bi\u200bcycle", engine.Search{Text: "bicycle"}, "[bi\u200bcycle]"},
		{"", "ᏣᎳᎩ", engine.Search{Text: "ꮳꮃꭹ"}, "[ᏣᎳᎩ]"},
		{"", "Łódź, œuvre", engine.Search{Text: "lodz oeuvre"}, "[Łódź], [œuvre]"},
		{"", "Straße ﬁn", engine.Search{Text: "STRASSE fin"}, "[Straße] [ﬁn]"},
		{"", "Diyarbakır İzmir", engine.Search{Text: "DIYARBAKIR izmir"}, "[Diyarbakır] [İzmir]"},
		{"", "Cafe\u0301™", engine.Search{Text: "café"}, "[Cafe\u0301]™"},
		{"", "كتـــاب", engine.Search{Text: "كتاب"}, "[كتـــاب]"},
		{"", "カメラ", engine.Search{Text: "かめら"}, "[カメラ]"},
		{"", "新しいｶﾞﾒﾗです", engine.Search{Text: "ガメラ"}, "新しい[ｶﾞﾒﾗ]です"},
		{"", "東京都に住む", engine.Search{Text: "京都"}, "東[京都]に住む"},
		{"", "東京都に住む", engine.Search{Text: "都京"}, ""},
		{"", "東京、都市", engine.Search{Text: "京都"}, ""},
		{"", "東京、都市", engine.Search{Text: "都市、東京"}, "[東京]、[都市]"},
		{"", "東京、都市", engine.Search{Text: `"東京。都市"`}, "[東京、都市]"},
		{"", "ภาษาไทยง่าย", engine.Search{Text: "ไทย"}, "ภาษา[ไทย]ง่าย"},
		{"", "Maple Grove Library", engine.Search{Text: "library, maple"}, "[Maple] Grove [Library]"},
		{"", "Maple Grove Library", engine.Search{Text: `"library maple"`}, ""},
		{"", "Maple, Grove Library", engine.Search{Text: `“maple grove”`}, "[Maple, Grove] Library"},
		{"", "Maple Grove Library", engine.Search{Text: `"maple gro`, Prefix: true}, "[Maple Grove] Library"},
		{"", "Maple Grove Library", engine.Search{Text: "gro ", Prefix: true}, ""},
		{"", "Maple Grove Library", engine.Search{Text: "gro maple", Prefix: true}, ""},
		{"", "Maple Grove Library", engine.Search{Text: "maple -grove"}, ""},
		{"", "Maple Grove Library", engine.Search{Text: `maple -"grove maple" - library`}, "[Maple] Grove [Library]"},
		{"", "Maple Grove Library", engine.Search{Text: "maple -grove-park"}, "[Maple] Grove Library"},
		{"", "An e-mail about a disk of 5 inches", engine.Search{Text: `e-mail 5" disk`}, "An [e]-[mail] about a [disk] of [5] inches"},
		{"", "party", engine.Search{Text: "art", Prefix: true, Typos: true}, ""},
		{"", "party", engine.Search{Text: `!? -- ""`}, "party"},
		{"", "route 12345", engine.Search{Text: "12346", Typos: true}, ""},
		{"", "postgres", engine.Search{Text: "postgers", Typos: true}, "[postgres]"},
		{"", "postgres", engine.Search{Text: "psotgers", Typos: true}, ""},
		{"", "cart", engine.Search{Text: "cary", Typos: true}, ""},
		{"en", "organization", engine.Search{Text: "organizat", Prefix: true}, "[organization]"},
		{"en", "organization", engine.Search{Text: "organizaiton", Typos: true}, "[organization]"}, //nolint:misspell // on purpose
		{"en", "The Who", engine.Search{Text: "the who"}, "The [Who]"},
		{"en", "To be or not to be", engine.Search{Text: "to be"}, "[To] [be] or not [to] [be]"},
		{"en-GB", "Saving Harry's trees", engine.Search{Text: "save the tree of harry"}, "[Saving] [Harry's] [trees]"},
		{"fr", "Les écoles fermées", engine.Search{Text: "l'ecole ferme"}, "Les [écoles] [fermées]"},
		{"es", "Las organizaciones", engine.Search{Text: "organización"}, "Las [organizaciones]"},
		{"pt", "Informações", engine.Search{Text: "informacao"}, "[Informações]"},
		{"de", "Alte Häuser", engine.Search{Text: "das haus"}, "Alte [Häuser]"},
		{"ru", "Новый дом", engine.Search{Text: "новые дома"}, "[Новый] [дом]"},
	} {
		index := inLanguage(t, c.language, c.stored)
		found := len(search(t, index, c.asked)) == 1
		if assert.Equal(t, c.marked != "", found, "%q in %q", c.asked.Text, c.stored) && found {
			h, err := index.Highlighter(t.Context(), c.asked, "title")
			require.NoError(t, err)
			assert.Equal(t, c.marked, bracketed(c.stored, h.Matches(c.stored)))
		}
	}
}

func bracketed(text string, matches []engine.TextRange) string {
	for _, r := range slices.Backward(matches) {
		text = text[:r.Start] + "[" + text[r.Start:r.End] + "]" + text[r.End:]
	}
	return text
}

func TestExactWordsRankAbovePrefixesAndThoseAboveTypos(t *testing.T) {
	long := strings.Repeat(" filler", 5000)
	c := inLanguage(t, "", "grove"+long, "groves"+long, "glove glove glove", "grove", "groves")
	for _, anyWord := range []bool{false, true} {
		assert.Equal(t, []int{3, 0, 4, 1, 2}, search(t, c, engine.Search{Text: "grove", Prefix: true, Typos: true, Any: anyWord}))
	}
}

func TestAFinishedPhraseRanksAboveAnUnfinishedOne(t *testing.T) {
	c := inLanguage(t, "", "maple gro and many more words", "maple grove")
	assert.Equal(t, []int{0, 1}, search(t, c, engine.Search{Text: `"maple gro`, Prefix: true}))
}

func TestUnderOrAnItemRanksByTheClosestSearchThatItMatches(t *testing.T) {
	c := inLanguage(t, "", "oak", "oak marple", "oak maple", "oak a b c d e f", "marple", "syrup marple", "maple oaks")
	for filter, want := range map[string][]int{
		`*=~oak OR *=~"maple syrup"!typos`:            {0, 2, 1, 3, 5},
		`NOT (NOT *=~oak NOT *=~"maple syrup"!typos)`: {0, 2, 1, 3, 5},
		`*=~oak!prefix OR *=~"maple syrup"`:           {0, 2, 1, 3, 6},
		`*=~oak OR *=~maple!typos`:                    {2, 6, 1, 0, 3, 4, 5},
	} {
		for plan, view := range c.View().EachPlan() {
			page, err := view.Find(t.Context(), engine.Query{Where: parse(t, filter), Order: engine.Relevance()})
			require.NoError(t, err)
			assert.Equal(t, want, page.IDs, "%s: %s", plan, filter)
		}
	}
}

func TestAStopWordIsDroppedOnlyInItsOwnLanguage(t *testing.T) {
	c, err := engine.Define(engine.OpenMemory(), "docs", func(d doc) int { return d.ID },
		engine.Words("en", func(d doc) string { return d.Title }).Language("en"),
		engine.Words("de", func(d doc) string { return d.Body }).Language("de"))
	require.NoError(t, err)
	require.NoError(t, c.Put(doc{ID: 1, Title: "MIT software"}, doc{ID: 2, Title: "BSD software"}, doc{ID: 3, Body: "Freie Software"}))
	for text, want := range map[string][]int{"mit software": {1, 3}, "the software": {1, 2}, "in software": {1, 2, 3}, "mit": {1}} {
		assert.ElementsMatch(t, want, search(t, c, engine.Search{Text: text}), text)
	}
}

func TestALongPhraseInARepetitiveTextIsBounded(t *testing.T) {
	text := strings.Repeat("a ", 100_000) + "b"
	c := inLanguage(t, "", text)
	s := engine.Search{Text: `"` + strings.Repeat("a ", 2000) + `b"`}
	h, err := c.Highlighter(t.Context(), s, "title")
	require.NoError(t, err)
	assert.Empty(t, h.Matches(text), "the match lies past the limit")
	assert.Len(t, h.Matches(text[len(text)-4101:]), 1)
}

func TestRelevanceAddsUpTheSearchesThatAreNotNegated(t *testing.T) {
	c := docsWith(t, doc{ID: 1, Title: "maple"}, doc{ID: 2, Title: "maple grove"}, doc{ID: 3, Title: "ox", Shelf: 1}, doc{ID: 4, Title: "grove"})
	for filter, want := range map[string][]int{
		"*=~maple OR *=~grove OR shelf:1": {2, 4, 1, 3},
		"*=~maple OR NOT *=~ox":           {1, 2, 4},
		"shelf:0":                         {4, 2, 1},
		`*=~""`:                           {4, 3, 2, 1},
		"NOT (NOT *=~maple AND shelf:0)":  {1, 2, 3},
	} {
		page, err := c.Find(t.Context(), engine.Query{Where: parse(t, filter), Order: engine.ParseOrder("@relevance")})
		require.NoError(t, err)
		assert.Equal(t, want, page.IDs, filter)
	}
}

func TestACursorByRelevanceSurvivesWritesThatChangeEveryScore(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var all []doc
	for id := range 300 {
		all = append(all, doc{ID: id, Title: randomText(random, 6), Body: randomText(random, 30)})
	}
	path := tempPath(t)
	db := open(t, path)
	c := defineDocs(t, db)
	require.NoError(t, c.Put(all...))
	q := engine.Query{Where: engine.Match(engine.Search{Text: "art party organ", Any: true, Prefix: true}), Order: engine.Relevance(), Limit: 1000}
	want, err := c.Find(t.Context(), q)
	require.NoError(t, err)

	var got []int
	q.Limit = 20
	for round := 1; round == 1 || q.After != ""; round++ {
		page, err := c.Find(t.Context(), q)
		require.NoError(t, err)
		got = append(got, slices.DeleteFunc(page.IDs, func(id int) bool { return id >= len(all) })...)
		q.After = page.Next
		if round < 8 {
			for i := range 40 {
				require.NoError(t, c.Put(doc{ID: 1000*round + i, Title: "art", Body: strings.Repeat("ox ", 100*round)}))
			}
			require.NoError(t, db.Close())
			db = open(t, path)
			c = defineDocs(t, db)
		}
		if round == 1 {
			other := q
			other.Where = engine.Match(engine.Search{Text: "art party grove", Any: true, Prefix: true})
			_, err = c.Find(t.Context(), other)
			require.ErrorIs(t, err, engine.ErrCursor)
		}
	}
	assert.Equal(t, want.IDs, got)
}

func TestAWriteToAnyItemMovesARankedPage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := docsWith(t, doc{ID: 1, Title: "maple"}, doc{ID: 2, Title: "grove"})
		ranked := engine.Query{Where: parse(t, `shelf:0 *=~"maple grove"!any`), Order: engine.Relevance()}
		plain := engine.Query{Where: ranked.Where}
		stamps := func() (both [2]string) {
			for i, q := range []engine.Query{ranked, plain} {
				stamp, err := c.Stamp(t.Context(), q)
				require.NoError(t, err)
				both[i] = stamp
			}
			return both
		}
		var seen [][]int
		go func() {
			for page, err := range c.Watch(t.Context(), ranked) {
				assert.NoError(t, err)
				seen = append(seen, page.IDs)
			}
		}()
		synctest.Wait()

		before := stamps()
		require.NoError(t, c.Put(doc{ID: 3, Title: "grove", Shelf: 1}))
		synctest.Wait()
		assert.NotEqual(t, before[0], stamps()[0])
		assert.Equal(t, before[1], stamps()[1])
		assert.Equal(t, [][]int{{2, 1}, {1, 2}}, seen)
	})
}

func TestSortValuesAreWhatEachKeyMakesOfAnItem(t *testing.T) {
	c := holding(t, entry{ID: 1, Tag: "b", Score: 1<<62 + 1}, entry{ID: 2, Score: -3})
	order := engine.Asc("tag").Then(engine.Desc("score")).Then(engine.Weighted(map[string]float64{"score": 0.5})).Then(engine.Shuffle(1))
	assert.Equal(t, [][]engine.SortValue{
		{{Text: "b"}, {Number: 1 << 62, Text: "4611686018427387905"}, {Number: 1 << 61, Text: "2305843009213693952"}, {}},
		{{Missing: true}, {Number: -3, Text: "-3"}, {Number: -1.5, Text: "-1.5"}, {}},
	}, find(t, c, engine.Query{Order: order, SortValues: true}).SortValues)

	plain, err := json.Marshal(find(t, c, engine.Query{Order: order}))
	require.NoError(t, err)
	assert.NotContains(t, string(plain), "SortValues")
}

func TestWordsAreCompletedUnderAFilter(t *testing.T) {
	c := docsWith(t, doc{ID: 1, Title: "The Grove theatre"}, doc{ID: 2, Title: "grove grove Größe"}, doc{ID: 3, Title: "group", Shelf: 1})
	for prefix, want := range map[string][]engine.ValueCount{
		"maple GRÖ": {{Value: "grove", Count: 2}, {Value: "grosse", Count: 1}},
		"th":        {{Value: "theatre", Count: 1}},
		"zebra ":    {{Value: "grove", Count: 2}, {Value: "grosse", Count: 1}},
		"zebra":     {},
	} {
		got, err := c.Suggest(t.Context(), engine.Is("shelf", 0), "title", prefix, 2)
		require.NoError(t, err)
		assert.Equal(t, want, got, prefix)
	}
}

func TestAnExcerptShowsTheMostWords(t *testing.T) {
	const text = "A maple stood alone. Années later, we walked far along the road. Near the maple was a grove of oaks, and then nothing."
	h, err := docsWith(t).Highlighter(t.Context(), engine.Search{Text: "maple grove"}, "title")
	require.NoError(t, err)
	for characters, want := range map[int]string{
		30: "the [maple] was a [grove] of oaks", 10: "A [maple]", 3: "[map]", 0: "", -1: "", 1000: bracketed(text, h.Matches(text)),
	} {
		excerpt := h.Excerpt(text, characters)
		assert.Equal(t, want, bracketed(excerpt.Text, excerpt.Matches))
		assert.Equal(t, excerpt.Text, text[excerpt.Start:excerpt.End])
	}
	assert.Equal(t, "A maple stood", engine.Highlighter{}.Excerpt(text, 15).Text)
	assert.Equal(t, "$5 maple", h.Excerpt("$5 maple, really and truly", 12).Text)
}

func TestNoTextBreaksASearchOrAHighlight(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"a", "É", "l'", `"`, "-", " ", "\xff", "\u0301", "\u200b", "東", "ｶﾞ", "、", "ﷺ", "½", "ß", "ー", "word", "\x00", "ᄀ", "ᅡ"})
	texts := rapid.OneOf(rapid.String(), rapid.Map(rapid.SliceOf(pieces), func(p []string) string { return strings.Join(p, "") }))
	c := docsWith(t)
	rapid.Check(t, func(t *rapid.T) {
		stored, asked := texts.Draw(t, "stored"), texts.Draw(t, "asked")
		require.NoError(t, c.Put(doc{Title: stored}))
		s := engine.Search{Text: asked, Prefix: true, Typos: true, Any: true}
		_, err := c.Find(t.Context(), engine.Query{Where: engine.Match(s), Order: engine.Relevance()})
		require.NoError(t, err)

		h, err := c.Highlighter(t.Context(), s, "title")
		require.NoError(t, err)
		characters := rapid.IntRange(0, 20).Draw(t, "characters")
		excerpt := h.Excerpt(stored, characters)
		require.LessOrEqual(t, utf8.RuneCountInString(excerpt.Text), characters)
		end := -1
		for _, r := range excerpt.Matches {
			require.True(t, end < r.Start && r.Start < r.End && r.End <= len(excerpt.Text))
			end = r.End
		}

		own := strings.NewReplacer("-", " ", `"`, " ").Replace(stored)
		require.NoError(t, c.Put(doc{Title: own}))
		found, err := c.Count(t.Context(), engine.Match(engine.Search{Text: own}))
		require.NoError(t, err)
		require.Equal(t, 1, found, "an item's own text finds it")
	})
}

func TestMistakesInASearchAreNamed(t *testing.T) {
	c := docsWith(t, doc{Title: "maple"})
	for want, where := range map[string]engine.Filter{
		`the nearest is "title"`:       engine.Match(engine.Search{Fields: map[string]float64{"titel": 1}}),
		`"shelf", a tag field`:         engine.Match(engine.Search{Fields: map[string]float64{"shelf": 1}}),
		`weight of "body" is NaN`:      engine.Match(engine.Search{Fields: map[string]float64{"body": math.NaN()}}),
		`weight of "body" is -1`:       engine.Match(engine.Search{Fields: map[string]float64{"body": -1}}),
		"limit of 4096 words":          engine.Match(engine.Search{Text: strings.Repeat("a ", 4097)}),
		"limit of 1048576 bytes":       engine.Match(engine.Search{Text: strings.Repeat("a", 1<<20+1)}),
		"only be searched, with Match": engine.Contains("title", "map"),
	} {
		_, err := c.Count(t.Context(), where)
		require.ErrorIs(t, err, engine.ErrQuery)
		assert.ErrorContains(t, err, want)
	}
	_, err := holding(t, entry{}).Count(t.Context(), engine.Match(engine.Search{}))
	require.ErrorContains(t, err, "no words field")

	title := func(d doc) string { return d.Title }
	for want, field := range map[string]engine.Field[doc]{
		`no language "english"; there are ar, da`: engine.Words("title", title).Language("english"),
		"only a Words field takes Language":       engine.Text("title", title).Language("en"),
	} {
		_, err := engine.Define(engine.OpenMemory(), "docs", func(d doc) int { return d.ID }, field)
		assert.ErrorContains(t, err, want)
	}
}

func TestTheLongestSearchesDoBoundedWork(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	word := func() string {
		letters := make([]byte, 9)
		for i := range letters {
			letters[i] = "abcdefg"[random.IntN(7)]
		}
		return string(letters)
	}
	var all []doc
	var words []string
	for id := range 4096 {
		words = append(words, word())
		all = append(all, doc{ID: id, Title: words[id], Body: word() + " " + word()})
	}
	c := docsWith(t, all...)
	for _, text := range []string{strings.Join(words[1:], " ") + " a", `"` + strings.Join(words, " "), strings.Repeat("a ", 4095) + "a"} {
		for _, anyWord := range []bool{false, true} {
			q := engine.Query{Where: engine.Match(engine.Search{Text: text, Prefix: true, Typos: true, Any: anyWord}), Order: engine.Relevance()}
			e, err := c.Explain(t.Context(), q)
			require.NoError(t, err)
			assert.Less(t, rowsTouched(e.Work), 20*len(all))
		}
	}
}

func TestAChangeOfLanguageWaitsForARebuild(t *testing.T) {
	path := tempPath(t)
	db := open(t, path)
	require.NoError(t, defineDocs(t, db).Put(doc{Title: "trees"}))
	require.NoError(t, db.Close())
	c, err := engine.Define(open(t, path), "docs", func(d doc) int { return d.ID }, engine.Words("title", func(d doc) string { return d.Title }))
	require.NoError(t, err)
	_, err = c.Count(t.Context(), engine.Match(engine.Search{Text: "trees"}))
	assert.ErrorIs(t, err, engine.ErrNotBuilt)
}

func readLines[T any](t *testing.T, name string) (all []T) {
	for line := range bytes.Lines(read(t, need.Data(t, name))) {
		var next T
		require.NoError(t, json.Unmarshal(line, &next))
		all = append(all, next)
	}
	return all
}

// The Cranfield collection and its judgements are by Cyril Cleverdon and colleagues. Lucene's BM25 with its
// English analyzer has 0.384 on it.
func TestRankingOnCranfieldIsAsGoodAsLucenes(t *testing.T) {
	type abstract struct {
		ID          int
		Title, Text string
	}
	c, err := engine.Define(engine.OpenMemory(), "abstracts", func(a abstract) int { return a.ID },
		engine.Words("text", func(a abstract) string { return a.Title + " " + a.Text }).Language("en"))
	require.NoError(t, err)
	require.NoError(t, c.Put(readLines[abstract](t, "cranfield/documents.jsonl")...))

	queries := readLines[struct {
		Text     string
		Relevant []int
	}](t, "cranfield/queries.jsonl")
	sum := 0.0
	for _, q := range queries {
		page, err := c.Find(t.Context(), engine.Query{Where: engine.Match(engine.Search{Text: q.Text, Any: true}), Order: engine.Relevance(), Limit: 10})
		require.NoError(t, err)
		var gain, ideal float64
		for rank := range 10 {
			discount := 1 / math.Log2(float64(rank+2))
			if rank < len(page.IDs) && slices.Contains(q.Relevant, page.IDs[rank]) {
				gain += discount
			}
			if rank < len(q.Relevant) {
				ideal += discount
			}
		}
		sum += gain / ideal
	}
	nDCG := sum / float64(len(queries))
	t.Logf("nDCG@10 is %.4f", nDCG)
	assert.GreaterOrEqual(t, nDCG, 0.384)
}
