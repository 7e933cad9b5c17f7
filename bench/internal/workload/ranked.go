package workload

import "github.com/shortlist/shortlist/engine"

// A Corpus is a text for each of some petitions. That of id i is at index i-1.
type Corpus struct {
	Name  string
	Texts func() []string
}

// Corpora returns so many titles, and a tenth as many texts of about 150 words.
func Corpora(items int) []Corpus {
	return []Corpus{
		{"titles", func() []string { return Titles(items) }},
		{"texts", func() []string { return texts(items/10, 50, 250) }},
	}
}

// DefineRanked defines the list workload's collection with a field of words. It has no language, so that
// every peer can be made to find the same items.
func DefineRanked(db *engine.DB, texts []string) (*engine.Collection[Petition, int64], error) {
	text := engine.Words("text", func(p Petition) string { return texts[p.ID-1] })
	return engine.Define(db, "petitions", func(p Petition) int64 { return p.ID }, append(PetitionFields(), text)...)
}

// A RankedSearch asks for the best matches of some words.
type RankedSearch struct {
	Name string
	engine.Search
	// Corrected is the word that a typo stands for.
	Corrected string
	// Tagged narrows the search to the "broad" shape: active petitions of locale 0.
	Tagged bool
}

// RankedSearches returns five searches, each alone and then under two tags.
func RankedSearches() (all []RankedSearch) {
	words := vocabulary()
	meant := longWord(words, 200)
	for _, s := range []RankedSearch{
		{Name: "common word", Search: engine.Search{Text: longWord(words, 10)}},
		{Name: "two words", Search: engine.Search{Text: words[3] + " " + words[20]}},
		{Name: "rare word", Search: engine.Search{Text: longWord(words, 5000)}},
		{Name: "prefix", Search: engine.Search{Text: longWord(words, 50)[:3], Prefix: true}},
		{Name: "typo", Search: engine.Search{Text: meant[:4] + "q" + meant[5:], Typos: true}, Corrected: meant},
	} {
		tagged := s
		tagged.Name += ", two tags"
		tagged.Tagged = true
		all = append(all, s, tagged)
	}
	return all
}

// Query returns the search as a Shortlist query.
func (s RankedSearch) Query() engine.Query {
	q := engine.Query{Where: engine.Match(s.Search), Order: engine.Relevance(), Limit: PageSize}
	if s.Tagged {
		q.Where = engine.And(Shapes(0)[0].Query().Where, q.Where)
	}
	return q
}
