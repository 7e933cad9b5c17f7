package tag

import (
	"encoding/binary"
	"errors"
	"math"

	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/field/postings"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// load returns the index for so many items in which values[i] has the rows of sets[i]. The values ascend,
// and each has a row.
func load(def *field.Def, items int, values []sorted.Key, sets []index.Set) (field.Index, error) {
	x := newIndex(def)
	if !x.multiValued {
		for i := range sets {
			sets[i].PreferDense() // Such sets are disjoint, so at most 64 are dense.
		}
	}
	cells, err := x.loadSets(values, sets)
	if err != nil {
		return nil, err
	}
	if x.multiValued {
		x.lists = listsOf(items, &x.postings)
		return x, nil
	}
	if cells != x.members.Len() {
		return nil, errors.New("an item has two values of a single-valued field")
	}
	x.column = columnOf(items, &x.postings)
	return x, nil
}

// loadSets fills in all but the forward index. It returns the sum of the sets' sizes.
func (x *tagIndex) loadSets(values []sorted.Key, sets []index.Set) (cells int, err error) {
	x.postings, err = postings.Load(values, sets)
	if err != nil {
		return 0, err
	}
	var members index.Scratch
	for _, set := range sets {
		members.Add(set)
		cells += set.Len()
	}
	x.members = members.Take()
	return cells, nil
}

// eachBatch visits the rows of every code in order, some at a time.
func eachBatch(p *postings.Index, visit func(code uint32, rows []uint32)) {
	var space []uint32
	for code := range uint32(p.Values.Rows()) {
		for rows := range p.Set(code).Batches(&space) {
			visit(code, rows)
		}
	}
}

// columnOf turns the rows of each code into the code, plus one, of each row.
func columnOf(items int, p *postings.Index) index.Column {
	switch codes := p.Values.Rows(); {
	case codes < math.MaxUint8:
		return columnThrough[uint8](items, p)
	case codes < math.MaxUint16:
		return columnThrough[uint16](items, p)
	}
	return columnThrough[uint32](items, p)
}

// columnThrough is columnOf by way of an array of some type. A narrow one saves memory and stays in the cache.
func columnThrough[C uint8 | uint16 | uint32](items int, p *postings.Index) index.Column {
	codes := make([]C, items)
	eachBatch(p, func(code uint32, rows []uint32) {
		for _, row := range rows {
			codes[row] = C(code + 1)
		}
	})
	return index.ColumnFrom(items, func(dst []uint64, first uint32) {
		for i, code := range codes[first:][:len(dst)] {
			dst[i] = uint64(code)
		}
	})
}

// listsOf turns the rows of each code into the codes of each row, by a counting sort.
func listsOf(items int, p *postings.Index) index.Texts {
	// next[row] is where the row's next byte goes. Once all are written, that is where its list ends.
	next := make([]int, items+1)
	var varint [binary.MaxVarintLen32]byte
	eachBatch(p, func(code uint32, rows []uint32) {
		size := binary.PutUvarint(varint[:], uint64(code))
		for _, row := range rows {
			next[row+1] += size
		}
	})
	for row := range items {
		next[row+1] += next[row]
	}

	packed := make([]byte, next[items])
	eachBatch(p, func(code uint32, rows []uint32) {
		for _, row := range rows {
			next[row] += binary.PutUvarint(packed[next[row]:], uint64(code))
		}
	})
	lists := string(packed)
	return index.TextsOf(items, func(row uint32) string {
		if row == 0 {
			return lists[:next[0]]
		}
		return lists[next[row-1]:next[row]]
	})
}
