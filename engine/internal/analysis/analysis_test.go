package analysis

import (
	"fmt"
	"hash/crc32"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// Files hold the signature, and a new one makes every words field wait for a rebuild. If an upgrade of the
// segmenter changes it, say so under "Upgrading Shortlist" in docs/operations.md.
func TestTheSignatureIsTheOneInFiles(t *testing.T) { assert.Equal(t, "1.95e4d9af", Signature()) }

func wordsOf(text string) (words []string) {
	for token := range Tokens(Fold(text)) {
		words = append(words, token.Word)
	}
	return words
}

// A change to this digest needs a new rulesVersion.
func TestTheWordsOfEveryCharacterNeverChange(t *testing.T) {
	digest := crc32.NewIEEE()
	for r := range rune(0x20000) {
		text := "a" + string(r) + " " + string(r) + "'e"
		folded := Fold(text)
		require.Equal(t, folded, Fold(folded), "%U", r)
		require.Equal(t, folded, FoldMapped(text).Text, "%U", r)
		digest.Write([]byte(strings.Join(wordsOf(text), " ")))
	}
	assert.Equal(t, "28ca67ec", fmt.Sprintf("%08x", digest.Sum32()))
}

func TestEachLanguageJoinsTheFormsOfAWord(t *testing.T) {
	forms := map[string]string{
		"ar": "الكتاب كتاب", "da": "hus huset huse", "de": "Haus Häuser Hauses", "en": "run running runs", "es": "organización organizaciones",
		"fi": "talo talossa talosta", "fr": "fermé fermée fermées fermer", "hu": "ház házak házban", "it": "libro libri", "nl": "boek boeken",
		"no": "hus huset husene", "pt": "informação informações", "ro": "copil copilul copilului", "ru": "новый новая новые",
		"sv": "bil bilen bilar", "tr": "kitap kitaplar kitapta",
	}
	require.Len(t, forms, len(definitions))
	for code, text := range forms {
		language, err := LanguageOf(code)
		require.NoError(t, err)
		words := wordsOf(text)
		for _, word := range words[1:] {
			assert.Equal(t, language.Stem(words[0]), language.Stem(word), "%s: %s", code, word)
		}
	}
}

func TestNoWordBreaksAStemmer(t *testing.T) {
	letters := rapid.RuneFrom([]rune("aeiouynsltrqdgmاليةتنوйиеяаሀ東1_."))
	rapid.Check(t, func(t *rapid.T) {
		for _, word := range rapid.SliceOfN(rapid.StringOfN(letters, 1, 12, -1), 20, 20).Draw(t, "words") {
			for _, language := range languages() {
				require.True(t, utf8.ValidString(language.Stem(word)))
			}
		}
	})
}
