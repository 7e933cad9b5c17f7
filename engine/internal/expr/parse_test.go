package expr

import (
	"cmp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine/internal/fault"
)

// written maps filter text to the way that String writes it, or to "" if that is the same.
var written = map[string]string{
	`locale:fr-FR country:CA,US active NOT tag:spam campaign:* (weekly>=10 OR created>2026-01-01) title~"plastic bag" "Release year"<1990`: "",
	`a b OR c`:                          "",
	`a (b OR c) NOT (d e)`:              "",
	`tags:#players:2:coop url:x?y=1`:    "",
	`"OR":"*" "@id":"a b" @id:1,2 c:()`: "",
	`NOT () OR ()`:                      "",
	`or not`:                            "",
	`é:"\x00\"" n>"=1"`:                 "",
	" a\tAND ((b))\n":                   `a b`,
	`a >= 1 b:x, y`:                     `a>=1 b:x,y`,
	`*=~"maple grove"!prefix!typos!any NOT body,title^2.5=~"-x"`: "",
	`title^3,"a b"=~x!any`:          `"a b",title^3=~"x"!any`,
	`"*"=~"" a:=~b a~=~b a>=~b a^2`: `"*"=~"" a:"=~b" a~"=~b" a>=~b a^2`,
	`NOT(a)(b)OR("c")`:              `NOT a b OR c`,
}

func TestParseAndString(t *testing.T) {
	for text, want := range written {
		f, err := Parse(text)
		require.NoError(t, err, text)
		assert.Equal(t, cmp.Or(want, text), f.String())
	}
	_, err := Parse(strings.Repeat("NOT ", MaxDepth) + "a")
	require.NoError(t, err)
	f, err := Parse("a b OR c")
	require.NoError(t, err)
	assert.Equal(t, Or(And(Name("a"), Name("b")), Name("c")), f, "a space binds tighter than OR")
}

func TestParseSaysWhere(t *testing.T) {
	for text, cause := range map[string]string{
		`é:`:                                  "column 3, at the end: expected a value",
		`a: b`:                                `column 3, at " b": expected a value`,
		`a:b,`:                                "column 5, at the end: expected a value",
		`a OR`:                                "column 5, at the end: expected a condition",
		`OR a`:                                `column 1, at "OR a": expected a condition`,
		`a AND OR b`:                          "column 7",
		`(a`:                                  "column 3, at the end: expected a closing bracket",
		`a) b`:                                `column 2, at ") b": this bracket was never opened`,
		`a:"b`:                                "column 3",
		`a:"b"c`:                              "column 6",
		`a=b`:                                 "column 2",
		`a=~`:                                 "expected the words to search for",
		`a=~b!fuzzy`:                          "expected prefix, typos or any",
		`a^x=~b`:                              "expected a weight",
		`a,a=~b`:                              `names "a" twice`,
		`a>1,2`:                               "column 4",
		`a:b,*`:                               "* must stand alone",
		`@id>1`:                               "a list of ids",
		strings.Repeat("(", 1_000_000):        "deeper than the limit of 100",
		strings.Repeat("NOT ", 101) + "a":     "deeper than the limit of 100",
		strings.Repeat("a ", 20_001):          "limit of 20000 conditions",
		"a:" + strings.Repeat("x", 11*4096+1): "limit of 4096 bytes",
		strings.Repeat(" ", MaxText+1):        "longer than the limit",
	} {
		_, err := Parse(text)
		require.ErrorIs(t, err, fault.ErrQuery, cause)
		require.ErrorContains(t, err, cause)
	}
}

func FuzzParse(f *testing.F) {
	for text := range written {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		first, err := Parse(text)
		if err != nil {
			require.ErrorIs(t, err, fault.ErrQuery)
			return
		}
		second, err := Parse(first.String())
		require.NoError(t, err, first.String())
		require.Equal(t, first.String(), second.String())
	})
}
