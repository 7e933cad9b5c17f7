// Package postings is the inverted index that several kinds of field are built on.
package postings

import (
	"errors"

	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/engine/internal/wire"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// An Index has a dictionary that gives each value a code, and a set of rows for each code. A value
// leaves the dictionary with its last row, and its code may then be used again.
//
// It is a persistent value, as the types of package index are. The zero Index is empty.
type Index struct {
	// Values is the dictionary. A value's code is its row there.
	Values sorted.Keys
	sets   index.Array[index.Set] // by code
}

// Load returns the index in which values[i] has the rows of sets[i]. The values must ascend, and each
// must have a row.
func Load(values []sorted.Key, sets []index.Set) (Index, error) {
	dictionary, err := sorted.LoadKeys(values)
	if err != nil {
		return Index{}, err
	}
	p := Index{Values: dictionary}
	edit := new(index.Edit)
	for code, set := range sets {
		*p.sets.Edit(edit, uint32(code)) = set
	}
	return p, nil
}

// SetsOf returns a set for each list of rows.
func SetsOf(rows [][]uint32) []index.Set {
	sets := make([]index.Set, len(rows))
	for i := range rows {
		sets[i] = index.Of(rows[i])
	}
	return sets
}

// Write writes the values in order, each with its set.
func (p *Index) Write(w *wire.Writer) {
	w.Keys(&p.Values, func(code uint32) { w.Set(p.Set(code)) })
}

// Read reads what Write wrote for so many items, as Load takes it.
func Read(d *wire.Decoder, items int) (values []sorted.Key, sets []index.Set) {
	values = d.Keys(func() {
		set := d.Set(items)
		if set.Len() == 0 {
			d.Fail(errors.New("a value has no items"))
		}
		sets = append(sets, set)
	})
	return values, sets
}

// Set returns the rows that have the value with a code.
func (p *Index) Set(code uint32) index.Set { return p.sets.Get(code) }

// Add gives a row to a value that is in the dictionary.
func (p *Index) Add(edit *index.Edit, code, row uint32) { p.sets.Edit(edit, code).Add(edit, row) }

// PreferDense is [index.Set.PreferDense] for a value's set.
func (p *Index) PreferDense(edit *index.Edit, code uint32) { p.sets.Edit(edit, code).PreferDense() }

// Remove takes a row from a value.
func (p *Index) Remove(edit *index.Edit, code, row uint32) {
	set := p.sets.Edit(edit, code)
	set.Remove(edit, row)
	if set.Len() == 0 {
		p.Values.Remove(edit, p.Values.Key(code))
	}
}

// AppendCodes appends the codes of the values in a span of the dictionary, in order of value.
func (p *Index) AppendCodes(dst []uint32, span sorted.Span) []uint32 {
	return match.AppendSpan(dst, p.Values.Order(), span)
}

// Bytes estimates the heap held by the index.
func (p *Index) Bytes() int {
	return p.Values.Bytes() + p.sets.Bytes(func(set *index.Set) int { return set.Bytes() })
}
