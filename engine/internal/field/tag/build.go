package tag

import (
	"context"
	"encoding/binary"
	"errors"

	"github.com/shortlist/shortlist/engine/internal/bulk"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/field/postings"
	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

type builder struct {
	def        *field.Def
	dictionary bulk.Dictionary
	column     bulk.Column[uint32] // of codes in dictionary
}

func (b *builder) Add(cells []mutation.Cell, _ []mutation.NamedCell) error {
	for i := range cells {
		b.column.Values.Append(b.dictionary.Code(cells[i].Value))
	}
	b.column.EndItem()
	return nil
}

func (b *builder) Build(_ context.Context, _ *sorted.Keys, items []uint32) (field.Index, error) {
	codes := &b.column.Values
	counts := make([]int, b.dictionary.Len())
	for i := range codes.Len() {
		counts[codes.At(i)]++
	}
	rowsByCode := bulk.EmptyLists(counts)
	for row, item := range items {
		start, end := b.column.Bounds(item)
		for i := start; i < end; i++ {
			rows := &rowsByCode[codes.At(i)]
			repeated := len(*rows) > 0 && (*rows)[len(*rows)-1] == uint32(row)
			if !repeated {
				*rows = append(*rows, uint32(row))
			}
		}
	}
	values, rows := b.dictionary.SortedWithRows(rowsByCode)
	return load(b.def, len(items), values, rows)
}

// load returns the index for so many items in which values[i] has the rows rows[i]. The values ascend,
// and so do the rows of each, of which there is at least one.
func load(def *field.Def, items int, values []sorted.Key, rows [][]uint32) (field.Index, error) {
	x := newIndex(def)
	cells, err := x.loadSets(values, rows)
	if err != nil {
		return nil, err
	}
	if x.multiValued {
		x.lists = listsOf(items, rows)
		return x, nil
	}
	if cells != x.members.Len() {
		return nil, errors.New("an item has two values of a single-valued field")
	}
	x.column = columnOf(items, rows)
	return x, nil
}

// loadSets fills in all but the forward index. It returns the sum of the sets' sizes.
func (x *tagIndex) loadSets(values []sorted.Key, rows [][]uint32) (cells int, err error) {
	x.postings, err = postings.Load(values, rows)
	if err != nil {
		return 0, err
	}
	var members index.Scratch
	for code := range rows {
		members.Add(x.postings.Set(uint32(code)))
		cells += len(rows[code])
	}
	x.members = index.Of(members.Dense().AppendRows(nil))
	return cells, nil
}

// columnOf turns the rows of each code into the code, plus one, of each row.
func columnOf(items int, rowsByCode [][]uint32) index.Column {
	codes := make([]uint64, items)
	for code, rows := range rowsByCode {
		for _, row := range rows {
			codes[row] = uint64(code) + 1
		}
	}
	return index.ColumnOf(codes)
}

// listsOf turns the rows of each code into the codes of each row, by a counting sort.
func listsOf(items int, rowsByCode [][]uint32) index.Texts {
	// next[row] is where the row's next byte goes. Once all are written, that is where its list ends.
	next := make([]int, items+1)
	var varint [binary.MaxVarintLen32]byte
	for code, rows := range rowsByCode {
		size := binary.PutUvarint(varint[:], uint64(code))
		for _, row := range rows {
			next[row+1] += size
		}
	}
	for row := range items {
		next[row+1] += next[row]
	}

	packed := make([]byte, next[items])
	for code, rows := range rowsByCode {
		for _, row := range rows {
			next[row] += binary.PutUvarint(packed[next[row]:], uint64(code))
		}
	}
	lists := string(packed)
	return index.TextsOf(items, func(row uint32) string {
		if row == 0 {
			return lists[:next[0]]
		}
		return lists[next[row-1]:next[row]]
	})
}
