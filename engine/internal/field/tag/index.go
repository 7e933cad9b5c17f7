package tag

import (
	"encoding/binary"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/bulk"
	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/field/postings"
	"github.com/shortlist/shortlist/engine/internal/tuning"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/index"
)

// A tagIndex indexes a field both ways. The postings give each value's rows. The forward index gives
// each row's values: it finds the sets that a write must leave, and lets a query test a row against
// thousands of values with one look-up.
type tagIndex struct {
	def      *field.Def
	postings postings.Index
	members  index.Set

	multiValued bool
	setsOnly    bool // rows are tested against the sets, because there is neither a column nor lists

	// The forward index is one of these.
	column index.Column // unless multiValued: each row's code plus one, or 0
	lists  index.Texts  // if multiValued: each row's codes, ascending, as varints

	// pairs is empty unless setsOnly is set and there are many values. See sparse.go.
	pairs pairSet
}

func newIndex(def *field.Def) *tagIndex {
	return &tagIndex{def: def, multiValued: def.Kind.MultiValued}
}

func (x *tagIndex) Members() index.Set { return x.members }

func (x *tagIndex) Postings() *postings.Index { return &x.postings }

func (x *tagIndex) MultiValued() bool { return x.multiValued }

func (x *tagIndex) Column() *index.Column {
	if x.multiValued || x.setsOnly {
		return nil
	}
	return &x.column
}

func (x *tagIndex) ReadCost() tuning.Cost {
	switch {
	case x.pairs.inUse:
		return tuning.SeekOrder
	case x.setsOnly:
		return float64(x.postings.Values.Rows()) * tuning.ProbeSparse
	}
	return x.probeCost()
}

// probeCost returns the cost of testing a row against some values.
func (x *tagIndex) probeCost() tuning.Cost {
	switch {
	case x.setsOnly:
		return tuning.ProbeSparse
	case x.multiValued:
		return tuning.ProbeList
	}
	return tuning.ProbeColumn
}

// code returns the code of a row's value from the column.
func (x *tagIndex) code(row uint32) (code uint32, found bool) {
	plusOne := x.column.Get(row)
	return uint32(plusOne - 1), plusOne != 0
}

func (x *tagIndex) AppendCodes(dst, rows []uint32) []uint32 {
	if x.Column() == nil {
		for _, row := range rows {
			dst = x.appendCodesOf(dst, row)
		}
		return dst
	}
	var space [64]uint64
	for batch := range slices.Chunk(rows, len(space)) {
		for _, plusOne := range x.column.Gather(space[:], batch) {
			if plusOne != 0 {
				dst = append(dst, uint32(plusOne-1))
			}
		}
	}
	return dst
}

// appendCodesOf appends the codes of one row's values, in ascending order.
func (x *tagIndex) appendCodesOf(dst []uint32, row uint32) []uint32 {
	if x.setsOnly {
		return x.appendSparseCodesOf(dst, row)
	}
	if !x.multiValued {
		if code, found := x.code(row); found {
			dst = append(dst, code)
		}
		return dst
	}
	list := []byte(x.lists.Get(row))
	for len(list) > 0 {
		code, size := binary.Uvarint(list)
		dst = append(dst, uint32(code))
		list = list[size:]
	}
	return dst
}

// appendSparseCodesOf is appendCodesOf for an index with neither a column nor lists.
func (x *tagIndex) appendSparseCodesOf(dst []uint32, row uint32) []uint32 {
	if !x.members.Contains(row) {
		return dst
	}
	if x.pairs.inUse {
		return x.pairs.appendCodes(dst, row)
	}
	for code := range uint32(x.postings.Values.Rows()) {
		if x.postings.Set(code).Contains(row) {
			dst = append(dst, code)
		}
	}
	return dst
}

func (x *tagIndex) EachValue(env *exec.Env, rows []uint32, visit func(row uint32, text string)) {
	if x.setsOnly && !x.pairs.inUse {
		x.eachValueBySets(env, rows, visit)
		return
	}
	for _, row := range rows {
		if !x.members.Contains(row) {
			continue
		}
		env.Work.RowsProbed++
		env.Codes = x.appendCodesOf(env.Codes[:0], row)
		slices.SortFunc(env.Codes, x.postings.Values.Compare)
		for _, code := range env.Codes {
			visit(row, x.text(code))
		}
	}
}

// eachValueBySets looks for the rows in the set of every value.
func (x *tagIndex) eachValueBySets(env *exec.Env, rows []uint32, visit func(row uint32, text string)) {
	wanted := index.Of(rows)
	var found []uint32
	for code := range bulk.InOrder(&x.postings.Values) {
		if env.Stopped() {
			return
		}
		env.Work.SetsOpened++
		found = intersect(found, x.postings.Set(code), wanted, rows)
		for _, row := range found {
			visit(row, x.text(code))
		}
	}
}

// intersect overwrites dst with the rows that two sets share. The rows of the second are also given as
// a list. It reads the smaller set, which bounds the work.
func intersect(dst []uint32, set, other index.Set, otherRows []uint32) []uint32 {
	dst = dst[:0]
	switch {
	case len(otherRows) == 0:
		return dst
	case len(otherRows) < set.Len():
		return set.Sift(slices.Grow(dst, len(otherRows)), otherRows, true)
	}
	dst = set.AppendRows(dst)
	return other.Sift(dst, dst, true)
}

func (x *tagIndex) text(code uint32) string { return value.OfTag(x.postings.Values.Key(code)).String() }

func (x *tagIndex) Bytes() int {
	return x.postings.Bytes() + x.members.Bytes() + x.column.Bytes() + x.lists.Bytes() + x.pairs.keys.Bytes()
}
