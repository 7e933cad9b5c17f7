package engine_test

import (
	"cmp"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/shortlist/shortlist/engine"
)

// A doc has a title in English and a body in no language. Both are lower-case words with spaces between.
type doc struct {
	ID          int
	Title, Body string
	Shelf       int
}

type docs = engine.Collection[doc, int]

func defineDocs(t require.TestingT, db *engine.DB) *docs {
	c, err := engine.Define(db, "docs", func(d doc) int { return d.ID },
		engine.Words("title", func(d doc) string { return d.Title }).Language("en"),
		engine.Words("body", func(d doc) string { return d.Body }),
		engine.Tag("shelf", func(d doc) int { return d.Shelf }))
	require.NoError(t, err)
	return c
}

// docWords share stems, prefixes and typos.
var docWords = strings.Fields(`the of art party parties part organ organization organizations organizing organisation
	maple marple maples ample grove groves grave glove 12345 12346 route66 library librarian liberty ox`)

// typedWords are what searches have besides.
var typedWords = strings.Fields(`organizat organizaiton orgnaizaiton mapel gro grvoe librar a zebra 1234 part`) //nolint:misspell // on purpose

func randomText(random *rand.Rand, most int) string {
	words := make([]string, random.IntN(most+1))
	for i := range words {
		words[i] = docWords[random.IntN(1+random.IntN(len(docWords)))]
	}
	return strings.Join(words, " ")
}

// A modelTerm is a word or a quoted phrase of a search.
type modelTerm struct {
	words            []string
	quoted, excluded bool
	prefix, typos    bool
}

// A modelSearch is a search as the model understands it.
type modelSearch struct {
	engine.Search
	terms []modelTerm
}

func randomSearch(random *rand.Rand) modelSearch {
	s := modelSearch{Search: engine.Search{Prefix: random.IntN(2) == 0, Typos: random.IntN(2) == 0, Any: random.IntN(3) == 0}}
	s.Fields = []map[string]float64{nil, {"title": 1}, {"body": 1}, {"title": 3, "body": 0.5}}[random.IntN(4)]
	all := slices.Concat(docWords, typedWords)
	var typed []string
	for range random.IntN(4) {
		term := modelTerm{words: []string{all[random.IntN(len(all))]}, quoted: random.IntN(5) == 0, excluded: random.IntN(7) == 0}
		text := term.words[0]
		if term.quoted {
			term.words = strings.Fields(randomText(random, 2) + " " + text)
			text = `"` + strings.Join(term.words, " ") + `"`
		}
		if term.excluded {
			text = "-" + text
		}
		term.typos = s.Typos && !term.quoted && !term.excluded
		for range 1 + random.IntN(8)/7 {
			s.terms, typed = append(s.terms, term), append(typed, text)
		}
	}
	s.Text = strings.Join(typed, " ")
	if last := len(s.terms) - 1; last >= 0 {
		s.terms[last].prefix = s.Prefix && !s.terms[last].quoted && !s.terms[last].excluded
	}

	stopped := func(t modelTerm) bool {
		return !t.quoted && !t.excluded && s.weight("title") > 0 && isStopWord(t.words[0])
	}
	if slices.ContainsFunc(s.terms, func(t modelTerm) bool { return !t.excluded && !stopped(t) }) {
		s.terms = slices.DeleteFunc(s.terms, stopped)
	}
	return s
}

func isStopWord(word string) bool { return word == "the" || word == "of" || word == "a" }

func (s modelSearch) weight(field string) float64 {
	if s.Fields == nil {
		return 1
	}
	return s.Fields[field]
}

var docFields = []string{"title", "body"}

func (d doc) words(field string) []string {
	if field == "title" {
		return strings.Fields(d.Title)
	}
	return strings.Fields(d.Body)
}

func (d doc) length(field string) float64 {
	return float64(len(slices.DeleteFunc(d.words(field), func(word string) bool { return field == "title" && isStopWord(word) })))
}

var modelStems = sync.OnceValue(func() map[string]string {
	stems := map[string]string{}
	for _, word := range slices.Concat(docWords, typedWords) {
		env := snowballstem.NewEnv(word)
		english.Stem(env)
		stems[word] = env.Current()
	}
	return stems
})

// editDistance is the textbook table, with swaps of neighbours.
func editDistance(a, b string) int {
	d := make([][]int, len(a)+1)
	for i := range d {
		d[i] = make([]int, len(b)+1)
		for j := range d[i] {
			if i == 0 || j == 0 {
				d[i][j] = i + j
				continue
			}
			d[i][j] = min(d[i-1][j], d[i][j-1], d[i-1][j-1]) + 1
			if a[i-1] == b[j-1] {
				d[i][j] = min(d[i][j], d[i-1][j-1])
			}
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				d[i][j] = min(d[i][j], d[i-2][j-2]+1)
			}
		}
	}
	return d[len(a)][len(b)]
}

const noTier = 4

// tierOf returns 0 for the same word, 1 for a prefix, 2 and 3 for one and two typos, and otherwise noTier.
func (t modelTerm) tierOf(asked, word, field string) int {
	switch {
	case asked == word || field == "title" && modelStems()[asked] == modelStems()[word]:
		return 0
	case t.prefix && strings.HasPrefix(word, asked):
		return 1
	case !t.typos || strings.ContainsAny(asked+word, "0123456789") || len(asked) < 5:
		return noTier
	}
	if edits := editDistance(asked, word); edits == 1 || edits == 2 && len(asked) >= 9 {
		return 1 + edits
	}
	return noTier
}

// occurrences returns how often a field of a doc has the term in each tier.
func (t modelTerm) occurrences(d doc, field string) (byTier [noTier + 1]float64) {
	words := d.words(field)
	for start := 0; start+len(t.words) <= len(words); start++ {
		tier := 0
		for i, asked := range t.words {
			tier = max(tier, t.tierOf(asked, words[start+i], field))
		}
		byTier[tier]++
	}
	return byTier
}

func (s modelSearch) bestTier(t modelTerm, d doc) int {
	best := noTier
	for _, field := range docFields {
		byTier := t.occurrences(d, field)
		if tier := slices.IndexFunc(byTier[:], func(n float64) bool { return n > 0 }); tier >= 0 && s.weight(field) > 0 {
			best = min(best, tier)
		}
	}
	return best
}

func (s modelSearch) matches(d doc) bool {
	wanted, found := 0, 0
	for _, t := range s.terms {
		has := s.bestTier(t, d) < noTier
		if t.excluded && has {
			return false
		}
		if !t.excluded {
			wanted++
		}
		if has {
			found++
		}
	}
	return found == wanted || s.Any && found > 0
}

// relevances returns that of each doc that has a word of the search.
func (s modelSearch) relevances(all []doc) map[int]float64 {
	average := map[string]float64{}
	for _, field := range docFields {
		var total, members float64
		for _, d := range all {
			total += d.length(field)
			members += float64(min(1, len(d.words(field))))
		}
		average[field] = max(1, total) / max(1, members)
	}

	scores, penalties := map[int]float64{}, map[int]float64{}
	for _, t := range s.terms {
		idf := s.inverseFrequency(t, all)
		for _, d := range all {
			tier := s.bestTier(t, d)
			if t.excluded || tier == noTier {
				continue
			}
			tf := 0.0
			for _, field := range docFields {
				tf += s.weight(field) * t.occurrences(d, field)[tier] / (0.25 + 0.75*d.length(field)/average[field])
			}
			scores[d.ID] += idf * tf * 2.2 / (tf + 1.2) / math.Exp2(float64(tier))
			penalty := []float64{0, 1, 2, 4}[tier]
			if earlier, seen := penalties[d.ID]; s.Any && seen {
				penalties[d.ID] = min(earlier, penalty)
			} else {
				penalties[d.ID] += penalty
			}
		}
	}
	for id, penalty := range penalties {
		if penalty > 0 {
			scores[id] = scores[id]/(1+scores[id]) - penalty
		}
	}
	return scores
}

func (s modelSearch) inverseFrequency(t modelTerm, all []doc) (sum float64) {
	for _, word := range t.words {
		single := t
		single.words = []string{word}
		var exact, near float64
		for _, d := range all {
			if tier := s.bestTier(single, d); tier == 0 {
				exact++
			} else if tier < noTier {
				near++
			}
		}
		frequency := cmp.Or(exact, near)
		sum += math.Log(1 + (float64(len(all))-frequency+0.5)/(frequency+0.5))
	}
	return sum
}

// agedDocs returns a collection that was rebuilt, written to and perhaps reopened, and its docs in order of id.
func agedDocs(t *rapid.T, random *rand.Rand, dir string) (*docs, []doc) {
	size := rapid.SampledFrom([]int{1, 30, 200, 200, 900}).Draw(t, "docs")
	held := map[int]doc{}
	some := func(n int) (made []doc) {
		for range n {
			d := doc{ID: random.IntN(size), Title: randomText(random, 4), Body: randomText(random, 12), Shelf: random.IntN(3)}
			held[d.ID], made = d, append(made, d)
		}
		return made
	}
	path := filepath.Join(dir, "docs.db")
	require.NoError(t, os.RemoveAll(path))
	db, err := engine.Open(path, engine.LossWindow(time.Hour))
	require.NoError(t, err)
	c := defineDocs(t, db)
	require.NoError(t, c.Rebuild(t.Context(), engine.Slice(some(size))))
	for range 3 {
		require.NoError(t, c.Put(some(size/4+1)...))
		gone := random.IntN(size)
		delete(held, gone)
		require.NoError(t, c.Delete(gone))
	}
	if rapid.Bool().Draw(t, "reopened") {
		require.NoError(t, db.Close())
		db, err = engine.Open(path)
		require.NoError(t, err)
		c = defineDocs(t, db)
	}
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	return c, slices.SortedFunc(maps.Values(held), func(a, b doc) int { return a.ID - b.ID })
}

func TestSearchesAgreeWithModel(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		c, all := agedDocs(t, random, dir)
		for range 6 {
			s, shelves := randomSearch(random), []int{0, 1, 2}[random.IntN(3):]
			where := engine.And(engine.Match(s.Search), engine.Is("shelf", shelves...))
			reparsed, err := engine.Parse(where.String())
			require.NoError(t, err)

			var want []int
			for _, d := range all {
				if s.matches(d) && slices.Contains(shelves, d.Shelf) {
					want = append(want, d.ID)
				}
			}
			q := engine.Query{Where: reparsed, Order: engine.Relevance(), Limit: len(all) + 1, SortValues: true}
			first, err := c.Find(t.Context(), q)
			require.NoError(t, err)
			require.ElementsMatch(t, want, first.IDs, where)
			requireRanked(t, first, s.relevances(all), where)
			requireHighlights(t, c, s, all[:min(len(all), 20)])

			for plan, view := range c.View().EachPlan() {
				page, err := view.Find(t.Context(), q)
				require.NoError(t, err)
				require.Equal(t, first, page, "%s: %s", plan, where)
				require.True(t, slices.Equal(first.IDs, pagedIDs(t, view, q, 1+len(want)/3)), "%s: %s", plan, where)
			}
		}
	})
}

// requireRanked checks a page's relevances, and that it is in order of them and then of id.
func requireRanked(t *rapid.T, page engine.Page[int], want map[int]float64, where engine.Filter) {
	for i, id := range page.IDs {
		got := page.SortValues[i][0]
		relevance, found := want[id]
		require.Equal(t, !found, got.Missing, where)
		require.InDelta(t, relevance, got.Number, 1e-5, "%s: doc %d", where, id)
		if i > 0 {
			before := page.SortValues[i-1][0]
			require.True(t, before.Number > got.Number || before == got && page.IDs[i-1] > id, where)
		}
	}
}

// requireHighlights checks that a title has a highlight exactly if it has a wanted term.
func requireHighlights(t *rapid.T, c *docs, s modelSearch, some []doc) {
	h, err := c.Highlighter(t.Context(), s.Search, "title")
	require.NoError(t, err)
	for _, d := range some {
		has := slices.ContainsFunc(s.terms, func(term modelTerm) bool {
			byTier := term.occurrences(d, "title")
			return !term.excluded && slices.Max(byTier[:noTier]) > 0
		})
		require.Equal(t, has, len(h.Matches(d.Title)) > 0, "%q in %q", s.Text, d.Title)
	}
}

func pagedIDs(t *rapid.T, view engine.View[int], q engine.Query, limit int) (ids []int) {
	q.Limit = limit
	for {
		page, err := view.Find(t.Context(), q)
		require.NoError(t, err)
		ids = append(ids, page.IDs...)
		if page.Next == "" {
			return ids
		}
		q.After = page.Next
	}
}
