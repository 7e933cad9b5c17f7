package words

import (
	"context"
	"encoding/binary"
	"maps"
	"math/bits"
	"slices"
	"strings"

	"github.com/shortlist/shortlist/engine/internal/analysis"
	"github.com/shortlist/shortlist/engine/internal/bulk"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/field/postings"
	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/engine/internal/tuning"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// A builder gives words provisional codes, in the order in which they are first met.
type builder struct {
	def   *field.Def
	codes map[string]uint32
	words []sorted.Key      // by code
	lists bulk.List[string] // by item

	list []byte // working space
}

func (b *builder) Add(cells []mutation.Cell, _ []mutation.NamedCell) error {
	b.list = b.list[:0]
	for i := range cells {
		for token := range analysis.Tokens(cells[i].Value.S) {
			b.list = binary.AppendUvarint(b.list, uint64(b.code(token.Word)))
		}
	}
	b.lists.Append(string(b.list))
	return nil
}

func (b *builder) code(word string) uint32 {
	code, known := b.codes[word]
	if !known {
		word = strings.Clone(word) // It would keep its whole text in memory.
		code = uint32(len(b.words))
		b.codes[word] = code
		b.words = append(b.words, keyOf(word))
	}
	return code
}

func (b *builder) Build(ctx context.Context, _ *sorted.Keys, items []uint32) (field.Index, error) {
	words, final, occurrences := b.finalCodes(items)
	x := newIndex(b.def)
	var codes []uint32
	x.loadLists(len(items), words, func(row uint32) string {
		codes = appendCodes(codes[:0], b.lists.At(int(items[row])))
		for i, code := range codes {
			codes[i] = final[code]
		}
		return string(appendList(b.list[:0], codes))
	})
	*b = builder{}
	if err := x.invert(ctx, len(items), words, occurrences); err != nil {
		return nil, err
	}
	return x, x.loadDictionary(words)
}

// finalCodes returns in order the words that some items have, and how often each occurs. It also returns
// the position there for each provisional code.
func (b *builder) finalCodes(items []uint32) (words []sorted.Key, final []uint32, occurrences []int) {
	counts := make([]int, len(b.words))
	var codes []uint32
	for _, item := range items {
		codes = appendCodes(codes[:0], b.lists.At(int(item)))
		for _, code := range codes {
			counts[code]++
		}
	}
	final = make([]uint32, len(b.words))
	all, provisional := bulk.SortDistinct(b.words)
	for i, code := range provisional {
		if counts[code] > 0 {
			final[code] = uint32(len(words))
			words = append(words, all[i])
			occurrences = append(occurrences, counts[code])
		}
	}
	return words, final, occurrences
}

// loadLists fills in the lists of so many rows, and what follows from them. It reports whether every code
// is that of one of the words.
func (x *wordIndex) loadLists(rows int, words []sorted.Key, listOf func(row uint32) string) (valid bool) {
	weights := make([]uint8, len(words))
	for code, key := range words {
		if !x.language.IsStopWord(key.S) {
			weights[code] = 1
		}
	}
	valid = true
	x.lists = index.TextsOf(rows, listOf)
	var members index.Scratch
	var codes []uint32
	x.lengths = index.ColumnFrom(rows, func(dst []uint64, first uint32) {
		for i := range dst {
			row := first + uint32(i)
			list := x.lists.Get(row)
			codes = appendCodes(codes[:0], list)
			valid = valid && (list == "") == (len(codes) == 0)
			length := 0
			for _, code := range codes {
				if int(code) >= len(weights) {
					valid = false
					break
				}
				length += int(weights[code])
			}
			if list != "" {
				members.AddRows([]uint32{row})
			}
			dst[i] = uint64(length)
			x.totalLength += length
		}
	})
	x.members = members.Take()
	return valid
}

// invert fills in the postings and the repeats from the lists.
func (x *wordIndex) invert(ctx context.Context, rows int, words []sorted.Key, occurrences []int) (err error) {
	rowsByCode := bulk.EmptyLists(occurrences)
	var repeated []map[uint32][]uint32 // by bit, and then by code
	var codes []uint32
	for row := range uint32(rows) {
		if row%tuning.CheckEvery == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		codes = appendCodes(codes[:0], x.lists.Get(row))
		for code, frequency := range frequencies(codes) {
			rowsByCode[code] = append(rowsByCode[code], row)
			for repeats := uint(frequency - 1); repeats != 0; repeats &= repeats - 1 {
				bit := bits.TrailingZeros(repeats)
				for len(repeated) <= bit {
					repeated = append(repeated, map[uint32][]uint32{})
				}
				repeated[bit][code] = append(repeated[bit][code], row)
			}
		}
	}

	x.repeats = make([]postings.Index, len(repeated))
	for bit, byCode := range repeated {
		var keys []sorted.Key
		var sets []index.Set
		for _, code := range slices.Sorted(maps.Keys(byCode)) {
			keys = append(keys, words[code])
			sets = append(sets, index.Of(byCode[code]))
		}
		if x.repeats[bit], err = postings.Load(keys, sets); err != nil {
			return err
		}
	}
	x.postings, err = postings.Load(words, postings.SetsOf(rowsByCode))
	return err
}
