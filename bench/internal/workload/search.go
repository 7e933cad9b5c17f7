package workload

import (
	"math/rand/v2"
	"strings"

	"github.com/shortlist/shortlist/engine"
)

// vocabulary returns 20,000 made-up words, commonest first, with letters about as uneven as English has them.
func vocabulary() []string {
	const consonants, vowels = "ttttnnnnssshhhrrrddllccmmwfgypbvkjxqz", "eeeeeaaaoooiiiu"
	random, words := rand.New(rand.NewPCG(4, 4)), make([]string, 20_000)
	for i := range words {
		word := make([]byte, 3+random.IntN(7))
		for j, vowel := 0, random.IntN(3) == 0; j < len(word); j, vowel = j+1, !vowel && random.IntN(5) > 0 {
			if word[j] = consonants[random.IntN(len(consonants))]; vowel {
				word[j] = vowels[random.IntN(len(vowels))]
			}
		}
		words[i] = string(word)
	}
	return words
}

// Titles returns a title of 3 to 12 words for each of n petitions. That of id i is at i-1.
func Titles(n int) []string {
	random, words, titles := rand.New(rand.NewPCG(5, 5)), vocabulary(), make([]string, n)
	rank := rand.NewZipf(random, 1.05, 2.7, uint64(len(words)-1))
	for i := range titles {
		title := make([]string, 3+random.IntN(10))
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

// A Search is a substring among the petitions of the broad shape.
type Search struct{ Name, Needle string }

// Searches returns needles from very common to rare.
func Searches() []Search {
	words := vocabulary()
	longFrom := func(rank int) string {
		for len(words[rank]) < 6 {
			rank++
		}
		return words[rank]
	}
	return []Search{
		{"common word", longFrom(10)}, {"middling word", longFrom(200)}, {"rare word", longFrom(5000)},
		{"two words", words[3] + " " + words[20]}, {"three letters", longFrom(50)[1:4]}, {"two letters", "ko"},
	}
}

// Query returns the search as Shortlist asks it.
func (s Search) Query() engine.Query {
	q := Shapes(0)[0].Query()
	q.Where = engine.And(q.Where, engine.Contains("title", s.Needle))
	return q
}

// FacetFields are what the facet workload counts by, under the broad shape.
var FacetFields = []string{"locale", "country", "campaign"}

// FacetQuery returns the broad shape with a facet of at most limit values on each of FacetFields.
func FacetQuery(limit int) engine.Query {
	q := Shapes(0)[0].Query()
	for _, field := range FacetFields {
		q.Facets = append(q.Facets, engine.Facet{Field: field, Limit: limit})
	}
	return q
}
