package analysis

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/arabic"
	"github.com/blevesearch/snowballstem/danish"
	"github.com/blevesearch/snowballstem/dutch"
	"github.com/blevesearch/snowballstem/english"
	"github.com/blevesearch/snowballstem/finnish"
	"github.com/blevesearch/snowballstem/french"
	"github.com/blevesearch/snowballstem/german"
	"github.com/blevesearch/snowballstem/hungarian"
	"github.com/blevesearch/snowballstem/italian"
	"github.com/blevesearch/snowballstem/norwegian"
	"github.com/blevesearch/snowballstem/portuguese"
	"github.com/blevesearch/snowballstem/romanian"
	"github.com/blevesearch/snowballstem/russian"
	"github.com/blevesearch/snowballstem/spanish"
	"github.com/blevesearch/snowballstem/swedish"
	"github.com/blevesearch/snowballstem/turkish"
)

// maxStemmedBytes is the length beyond which a word is taken for no word of any language.
const maxStemmedBytes = 64

// A Language has a stemmer and stop words. A nil Language has neither.
type Language struct {
	stemmer func(*snowballstem.Env) bool
	// endings are how the language spells those of its endings that folding changes. A stem must follow
	// from the folded word alone, and the stemmers look for the accents. The first that fits is used.
	endings   []ending
	stopWords map[string]bool
}

type ending struct{ folded, spelt string }

type definition struct {
	stemmer            func(*snowballstem.Env) bool
	endings, stopWords string
}

// The stop words are the commonest articles, prepositions, conjunctions, auxiliaries and question words.
// Those that are also names or nouns, such as "will" and "who", are left out. So are those that fold to one, as
// the Swedish "är" and "år" fold alike.
var definitions = map[string]definition{
	"ar": {arabic.Stem, "", "في من على إلى عن مع و أو أن إن هذا هذه ذلك التي الذي ما لا قد كان هو هي"},
	"da": {danish.Stem, "", "af at de den der det eller en er et for fra i med og om på som til var"},
	"de": {german.Stem, "", "am an auf aus bei das dem den der des die ein eine einem einen einer eines für im in ist mit oder sind und vom von was wie zu zum zur"},
	"en": {english.Stem, "", "a an and any are as at be been but by did do does for from had has have how if in into is it its of on or " +
		"such than that the their then there these they this those to was were what when where which why with"},
	"es": {spanish.Stem, "ación ución logías logía ábamos ían ías ía", "a al con de del el en es la las lo los o para por que se son un una y"},
	"fi": {finnish.Stem, "", "ja tai on oli ovat että se ne kun kuin mutta myös"},
	"fr": {french.Stem, "ées ée ités ité ières ière èrent", "à au aux avec c ce d dans de des du en est et j l la le les ou par pour qu que qui s sur un une"},
	"hu": {hungarian.Stem, "ból ról tól nál nél ért", "a az egy és hogy is meg vagy van"},
	"it": {italian.Stem, "ità", "a al all alla che con d da dei del dell della di e gli i il in l la le lo nel nell nella o per su un una uno"},
	"nl": {dutch.Stem, "", "aan bij dat de die een en het in is met of op te van voor zijn"},
	"no": {norwegian.Stem, "", "av de den det eller en er et for fra i med og om på som til"},
	"pt": {portuguese.Stem, "ações ação ências ência ável ível", "a ao as com da das de do dos e em na nas no nos o os ou para por que um uma"},
	"ro": {romanian.Stem, "", "cu de din este în la o pe pentru sau și un"},
	"ru": {russian.Stem, "ый ий ой ей", "а в во для и из или к как на о об от по с со у что это"},
	"sv": {swedish.Stem, "", "att av de den det eller en ett för från i med och om på som till"},
	"tr": {turkish.Stem, "", "bir bu da de için ile ve veya"},
}

// LanguageOf returns the language with a two-letter code, or nil for "".
func LanguageOf(code string) (*Language, error) {
	if code == "" {
		return nil, nil //nolint:nilnil // A nil Language is a valid one.
	}
	language, known := languages()[code]
	if !known {
		codes := slices.Sorted(maps.Keys(definitions))
		return nil, fmt.Errorf("there is no language %.20q; there are %s", code, strings.Join(codes, ", "))
	}
	return language, nil
}

var languages = sync.OnceValue(func() map[string]*Language {
	all := map[string]*Language{}
	for code, d := range definitions {
		l := &Language{stemmer: d.stemmer, stopWords: map[string]bool{}}
		for spelt := range strings.FieldsSeq(d.endings) {
			l.endings = append(l.endings, ending{folded: Fold(spelt), spelt: spelt})
		}
		for word := range strings.FieldsSeq(Fold(d.stopWords)) {
			l.stopWords[word] = true
		}
		all[code] = l
	}
	return all
})

// IsStopWord reports whether a folded word says too little to search for.
func (l *Language) IsStopWord(word string) bool {
	return l != nil && l.stopWords[strings.TrimSuffix(word, apostrophe)]
}

// Stem returns what a folded word has in common with its other forms.
func (l *Language) Stem(word string) string {
	if l == nil || len(word) > maxStemmedBytes || IsElided(word) {
		return word
	}
	for _, e := range l.endings {
		if start, found := strings.CutSuffix(word, e.folded); found {
			word = start + e.spelt
			break
		}
	}
	env := snowballstem.NewEnv(word)
	l.stemmer(env)
	return Fold(env.Current())
}
