package workload

import (
	"math/rand/v2"
	"strings"

	"github.com/shortlist/shortlist/engine"
)

// vocabulary returns 20,000 made-up words, commonest first.
func vocabulary() []string {
	random := rand.New(rand.NewPCG(4, 4))
	words := make([]string, 20_000)
	for i := range words {
		words[i] = randomWord(random)
	}
	return words
}

// randomWord returns 3 to 9 letters, whose frequencies are about as skewed as in English. A vowel is
// always followed by a consonant, and a consonant usually by a vowel.
func randomWord(random *rand.Rand) string {
	const (
		consonants = "ttttnnnnssshhhrrrddllccmmwfgypbvkjxqz"
		vowels     = "eeeeeaaaoooiiiu"
	)
	word := make([]byte, 3+random.IntN(7))
	vowelNext := random.IntN(3) == 0
	for i := range word {
		// A consonant is drawn even where a vowel replaces it. Skipping that draw would change the words.
		word[i] = consonants[random.IntN(len(consonants))]
		if vowelNext {
			word[i] = vowels[random.IntN(len(vowels))]
			vowelNext = false
		} else {
			vowelNext = random.IntN(5) > 0
		}
	}
	return string(word)
}

// Titles returns a title of 3 to 12 words for each of n petitions. The title of id i is at index i-1.
func Titles(n int) []string { return texts(n, 3, 12) }

// texts returns n texts, whose lengths in words are spread evenly over a range.
func texts(n, shortest, longest int) []string {
	random := rand.New(rand.NewPCG(5, 5))
	words := vocabulary()
	rank := rand.NewZipf(random, 1.05, 2.7, uint64(len(words)-1))
	titles := make([]string, n)
	for i := range titles {
		title := make([]string, shortest+random.IntN(longest-shortest+1))
		for j := range title {
			title[j] = words[rank.Uint64()]
		}
		titles[i] = strings.Join(title, " ")
	}
	return titles
}

// DefineTitled defines the list workload's collection with a text field for the titles.
func DefineTitled(db *engine.DB, titles []string) (*engine.Collection[Petition, int64], error) {
	title := engine.Text("title", func(p Petition) string { return titles[p.ID-1] })
	return engine.Define(db, "petitions", func(p Petition) int64 { return p.ID }, append(PetitionFields(), title)...)
}

// A Search looks for a substring, the needle, in the titles of the petitions that match the "broad" shape.
type Search struct{ Name, Needle string }

// Searches returns searches whose needles range from very common to rare.
func Searches() []Search {
	words := vocabulary()
	longFrom := func(rank int) string { return longWord(words, rank) }
	return []Search{
		{"common word", longFrom(10)},
		{"middling word", longFrom(200)},
		{"rare word", longFrom(5000)},
		{"two words", words[3] + " " + words[20]},
		{"three letters", longFrom(50)[1:4]},
		{"two letters", "ko"},
	}
}

// longWord returns the first word of six or more letters, starting at a rank of frequency.
func longWord(words []string, rank int) string {
	for len(words[rank]) < 6 {
		rank++
	}
	return words[rank]
}

// Query returns the search as a Shortlist query.
func (s Search) Query() engine.Query {
	q := Shapes(0)[0].Query()
	q.Where = engine.And(q.Where, engine.Contains("title", s.Needle))
	return q
}

// FacetFields are the fields whose values the facet workload counts, among the matches of the "broad" shape.
var FacetFields = []string{"locale", "country", "campaign"}

// FacetQuery returns the broad shape with a facet of at most limit values on each of FacetFields.
func FacetQuery(limit int) engine.Query {
	q := Shapes(0)[0].Query()
	for _, field := range FacetFields {
		q.Facets = append(q.Facets, engine.Facet{Field: field, Limit: limit})
	}
	return q
}
