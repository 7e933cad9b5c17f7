package fold

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
	"pgregory.net/rapid"
)

// tag1 and text1 are the forms of format 1, under the Unicode tables of the Go that builds this test.
func tag1(text string) string {
	return strings.TrimSpace(norm.NFKC.String(cases.Fold().String(norm.NFKD.String(text))))
}

func text1(text string) string {
	text = strings.ToValidUTF8(text, "\uFFFD")
	text = norm.NFKD.String(cases.Fold().String(norm.NFKD.String(text)))
	return norm.NFC.String(strings.Map(func(r rune) rune {
		for _, block := range [...][2]rune{{0x300, 0x36F}, {0x591, 0x5C7}, {0x64B, 0x65F}, {0x1AB0, 0x1AFF}, {0x1DC0, 0x1DFF}, {0xFE00, 0xFE2F}} {
			if block[0] <= r && r <= block[1] && unicode.Is(unicode.Mn, r) {
				return -1
			}
		}
		return r
	}, text))
}

// brokenRule returns which of the package's rules a text breaks, if any.
func brokenRule(text string) string {
	tag, searchable := Tag(text), Text(text)
	switch {
	case Tag(tag) != tag || Text(searchable) != searchable:
		return "folding twice changes it"
	case Tag(tag1(text)) != tag || Text(text1(text)) != searchable:
		return "its form from format 1 folds to another"
	case len(tag) > MaxGrowth*len(text) || len(searchable) > MaxGrowth*len(text):
		return "it grows too much"
	}
	return ""
}

// If the digest changes with a new Go or a new golang.org/x/text, stored items would no longer be found.
// Mend the code, and never the digest.
func TestEveryCodePointKeepsTheRulesAndItsForms(t *testing.T) {
	digest := sha256.New()
	for r := range rune(unicode.MaxRune + 1) {
		if !utf8.ValidRune(r) {
			continue
		}
		text := string(r)
		if rule := brokenRule(text); rule != "" {
			t.Errorf("%U: %s", r, rule)
		}
		digest.Write([]byte(Tag(text) + "|" + Text(text) + "|"))
	}
	assert.Equal(t, "2cb430cae5b6ecbcfa3e7218", fmt.Sprintf("%x", digest.Sum(nil)[:12]))
}

func TestTextsKeepTheRules(t *testing.T) {
	pieces := []string{
		"a", "E", " ", "ß", "İ", "ı", "ς", "ᾳ", "\u0345", "\u0301", "\u0323", "\u00A8", "\u00B4", "ŉ", "″", "’", "«",
		"\u00AD", "\u200D", "\u034F", "\u3164", "\uFE0F", "ｶ", "ﾞ", "\u3099", "\u094D", "\u093C", "क", "\u0E38",
		"\u1100", "\u1161", "\u11A8", "Ꮳ", "ꮳ", "ᏸ", "\uFDFA", "\uA7CB", "\U00010D50", "\U0001CCD6", "\U000105C9", "\xff",
	}
	rapid.Check(t, func(t *rapid.T) {
		for range 50 {
			text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 8).Draw(t, "pieces"), "")
			require.Empty(t, brokenRule(text), "%+q", text)
		}
	})
}

func TestWhatPeopleTypeFindsWhatWasWritten(t *testing.T) {
	for written, typed := range map[string]string{
		"L’été":                "l'ete",
		"Hawaiʻi":              "hawai'i",
		"„So“ “so” «so» ‹so›":  `"so" "so" "so" 'so'`,
		"bi\u00ADcycle":        "bicycle",
		"\uFEFFa\u200Bb\u200F": "ab",
		"ᏣᎳᎩ":                  "ꮳꮃꭹ",
		"\U00010D50\uA7CB":     "\U00010D70\u0264", // capitals that Unicode 16 added
	} {
		assert.Equal(t, Text(typed), Text(written), written)
	}
	assert.Equal(t, "ᏣᎳᎩ", Tag("ꮳꮃꭹ"))
	assert.NotEqual(t, Tag("l'a"), Tag("l’a"), "a tag ignores only case, form and outer spaces")
	assert.NotEqual(t, Text("lodz"), Text("Łódź"), "a letter with no decomposition is a letter of its own")

	const wales, scotland = "🏴\U000E0067\U000E0062\U000E0077\U000E006C\U000E0073\U000E007F", "🏴\U000E0067\U000E0062\U000E0073\U000E0063\U000E0074\U000E007F"
	assert.NotEqual(t, Text(wales), Text(scotland))
}
