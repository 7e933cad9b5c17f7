package words

import (
	"slices"
	"strings"
	"unicode"
	"unsafe"

	"github.com/shortlist/shortlist/engine/internal/analysis"
	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// keyOf returns the key of a word. Keys are in the order of the words' bytes.
func keyOf(word string) sorted.Key { return sorted.Key{N: value.TextScore(word), S: word} }

// startingWith returns the span of the keys that start with some bytes. No UTF-8 has the byte 0xff.
func startingWith(prefix string) sorted.Span {
	return sorted.Span{}.From(sorted.Position{Key: keyOf(prefix)}).Before(sorted.Position{Key: keyOf(prefix + "\xff")})
}

// stemEnd parts a stem from its word in a key.
const stemEnd = "\x00"

func (x *wordIndex) stemKey(word string) sorted.Key {
	return keyOf(x.language.Stem(word) + stemEnd + word)
}

// addWord returns a word's code, and puts it in the dictionary if it is new.
func (x *wordIndex) addWord(edit *index.Edit, word string) uint32 {
	code, added := x.postings.Values.Add(edit, keyOf(word))
	if added {
		x.outlines.Set(edit, code, uint64(analysis.OutlineOf(word)))
		if x.language != nil {
			x.stems.Add(edit, x.stemKey(word))
		}
	}
	return code
}

// loadDictionary fills in what follows from the words, which are in order.
func (x *wordIndex) loadDictionary(words []sorted.Key) (err error) {
	x.outlines = index.ColumnFrom(len(words), func(dst []uint64, first uint32) {
		for i, key := range words[first:][:len(dst)] {
			dst[i] = uint64(analysis.OutlineOf(key.S))
		}
	})
	if x.language == nil {
		return nil
	}
	stems := make([]sorted.Key, len(words))
	for i, key := range words {
		stems[i] = x.stemKey(key.S)
	}
	slices.SortFunc(stems, sorted.Key.Compare)
	x.stems, err = sorted.LoadKeys(stems)
	return err
}

// variants are the codes of the words that one word of a search matches in a field. Each list ascends, and no
// code is in two tiers.
type variants struct {
	byTier [analysis.Tiers][]uint32
	all    []uint32
}

// variantsOf finds the words that match one of a search. They depend only on how each is spelt, and never
// on what else the dictionary holds. So no write changes whether another item matches.
func (x *wordIndex) variantsOf(env *exec.Env, word string, prefix bool, typos *analysis.Typos) variants {
	var v variants
	add := func(tier analysis.Tier, codes []uint32) {
		codes = slices.DeleteFunc(codes, func(code uint32) bool { return holds(v.all, code) })
		slices.Sort(codes)
		v.byTier[tier] = codes
		v.all = append(v.all, codes...)
		slices.Sort(v.all)
	}
	forms := x.formsOf(word)
	if elided, found := analysis.Elided(word); found {
		forms = append(forms, x.formsOf(elided)...)
	}
	add(analysis.Exact, forms)
	if prefix {
		add(analysis.Prefixed, x.postings.AppendCodes(nil, startingWith(word)))
	}
	if typos != nil {
		byEdits := x.mistypedAs(env, typos)
		add(analysis.OneTypo, byEdits[1])
		add(analysis.TwoTypos, byEdits[2])
	}
	const codeBytes = 4
	env.Reserve(int(unsafe.Sizeof(v)) + 2*codeBytes*len(v.all))
	return v
}

// holds reports whether some ascending codes have one.
func holds(codes []uint32, code uint32) bool {
	_, found := slices.BinarySearch(codes, code)
	return found
}

// formsOf returns the codes of the words with the same stem as one.
func (x *wordIndex) formsOf(word string) (codes []uint32) {
	if x.language == nil {
		if code, found := x.postings.Values.Row(keyOf(word)); found {
			codes = append(codes, code)
		}
		return codes
	}
	stem := x.language.Stem(word) + stemEnd
	for _, row := range match.AppendSpan(nil, x.stems.Order(), startingWith(stem)) {
		form := x.stems.Key(row).S[len(stem):]
		if code, found := x.postings.Values.Row(keyOf(form)); found {
			codes = append(codes, code)
		}
	}
	return codes
}

// mistypedAs returns the codes of the words that are near one, by their number of edits. It reads the
// outline of every word, and the few words whose outlines are near.
func (x *wordIndex) mistypedAs(env *exec.Env, typos *analysis.Typos) (byEdits [3][]uint32) {
	x.postings.Values.Order().Scan(sorted.Span{}, false, func(block sorted.Block) bool {
		env.Values = x.outlines.Gather(env.Values, block.Rows)
		for i, outline := range env.Values {
			if !typos.MayBe(analysis.Outline(outline)) {
				continue
			}
			if edits, near := typos.Edits(x.word(block.Rows[i])); near {
				byEdits[edits] = append(byEdits[edits], block.Rows[i])
			}
		}
		return !env.Stopped()
	})
	return byEdits
}

// AppendCompletions implements [field.Completer]. After a space, or with no word, any word may come.
func (x *wordIndex) AppendCompletions(dst []uint32, text string) []uint32 {
	folded := analysis.Fold(text)
	var last analysis.Token
	for token := range analysis.Tokens(folded) {
		last = token
	}
	if strings.ContainsFunc(folded[last.End:], unicode.IsSpace) {
		last.Word = ""
	}
	start := len(dst)
	dst = x.postings.AppendCodes(dst, startingWith(last.Word))
	useful := slices.DeleteFunc(dst[start:], func(code uint32) bool {
		word := x.word(code)
		return analysis.IsPause(word) || analysis.IsElided(word) || x.language.IsStopWord(word)
	})
	return dst[:start+len(useful)]
}
