package words

import (
	"errors"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/analysis"
	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/field/postings"
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// A wordIndex indexes a field both ways. The postings find and score many rows at once. The lists score a
// few rows, find phrases, and tell a write which sets to leave.
type wordIndex struct {
	language *analysis.Language
	members  index.Set

	postings postings.Index
	// repeats[i] has a word's rows in which bit i is set in its number of repeats, which is one less than
	// its frequency. Most words occur once in a text, and so take no room here.
	repeats []postings.Index
	lists   index.Texts // each row's codes in the order of its text, as varints

	lengths     index.Column // by row: its words that are no stop words
	totalLength int

	// These follow from the dictionary.
	stems    sorted.Keys  // a key for each word, of its stem and then itself; empty with no language
	outlines index.Column // by code
}

func newIndex(def *field.Def) *wordIndex { return &wordIndex{language: LanguageOf(def)} }

func (x *wordIndex) Clone() field.Index {
	clone := *x
	clone.repeats = slices.Clone(x.repeats)
	return &clone
}

func (x *wordIndex) Members() index.Set { return x.members }

func (x *wordIndex) Postings() *postings.Index { return &x.postings }

func (x *wordIndex) Condition(*exec.Env, *expr.Filter) (*match.Node, error) {
	return nil, errors.New("words can only be searched, with Match or =~")
}

// EachValue gives a row's words, with a space between those that need one.
func (x *wordIndex) EachValue(_ *exec.Env, rows []uint32, visit func(row uint32, text string)) {
	var codes []uint32
	var words []string
	for _, row := range rows {
		codes = appendCodes(codes[:0], x.lists.Get(row))
		words = words[:0]
		for _, code := range codes {
			words = append(words, x.word(code))
		}
		if len(words) > 0 {
			visit(row, analysis.Join(words))
		}
	}
}

func (x *wordIndex) word(code uint32) string { return x.postings.Values.Key(code).S }

// averageLength is for estimates of cost.
func (x *wordIndex) averageLength() float64 {
	return float64(x.totalLength) / float64(max(1, x.members.Len()))
}

func (x *wordIndex) Bytes() int {
	bytes := x.members.Bytes() + x.postings.Bytes() + x.lists.Bytes() + x.lengths.Bytes() + x.stems.Bytes() + x.outlines.Bytes()
	for i := range x.repeats {
		bytes += x.repeats[i].Bytes()
	}
	return bytes
}
