package tag

import (
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/wire"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// A Sparse is the index of a tag field that few items may have, such as one question among thousands of
// surveys. Its memory follows the values given. It is multi-valued only once some row has had two values.
//
// It finds a row's values in one of three ways, none of which costs more as the field grows. See [layout].
//
// Its owner edits a copy of it directly. It implements [field.Reader] and [field.Tagged].
type Sparse struct {
	tagIndex
}

// A layout says how a Sparse finds the values of a row.
type layout uint8

const (
	// inSets looks in the set of every value. That takes no memory, and suits the usual handful of answers.
	inSets layout = iota
	// inPairs keeps a pairSet, for a field with too many values to look in the set of each.
	inPairs
	// inColumn is for a field that many rows have one of many values in, as with ages. A column then costs
	// little for each value, and is counted far faster than many sparse sets.
	inColumn
)

// These decide the layout. A column is given up only at half of its numbers, so that a field near the line is
// not converted on every write.
const (
	columnFromOneRowIn = 4
	columnFromValues   = 16
	pairsFromValues    = 256
)

// NewSparse returns an index with no values.
func NewSparse(def *field.Def) Sparse { return Sparse{tagIndex{def: def, setsOnly: true}} }

// Load fills an empty index for so many items, in which values[i] has the rows of sets[i]. The values
// ascend, and each has a row. It returns the sum of the sets' sizes.
func (s *Sparse) Load(items int, values []sorted.Key, sets []index.Set) (cells int, err error) {
	cells, err = s.loadSets(values, sets)
	if err != nil {
		return 0, err
	}
	s.multiValued = cells > s.members.Len()
	s.Convert(items)
	return cells, nil
}

// Read is Load for what Write wrote.
func (s *Sparse) Read(d *wire.Decoder, items int) (cells int, err error) {
	values, sets, err := readSets(s.def, d, items)
	if err != nil {
		return 0, err
	}
	return s.Load(items, values, sets)
}

// Add gives a row a value, and reports whether the row lacked it.
func (s *Sparse) Add(edit *index.Edit, row uint32, key sorted.Key) bool {
	code, _ := s.postings.Values.Add(edit, key)
	if s.members.Contains(row) {
		if s.postings.Set(code).Contains(row) {
			return false
		}
		s.multiValued = true
		if s.HasColumn() {
			s.setLayout(inSets, 0)
		}
	}
	s.postings.Add(edit, code, row)
	s.members.Add(edit, row)
	switch s.layout() {
	case inColumn:
		s.column.Set(edit, row, uint64(code)+1)
	case inPairs:
		s.pairs.add(edit, row, code)
	case inSets:
	}
	return true
}

// Remove takes all their values from some members, which ascend. It returns how many values that was, and
// how many sets it opened to find them.
func (s *Sparse) Remove(edit *index.Edit, rows []uint32) (cells, sets int) {
	if s.layout() == inSets {
		cells = s.removeBySets(edit, rows)
		sets = s.postings.Values.Rows()
	} else {
		cells = s.removeByRows(edit, rows)
		sets = cells
	}
	for _, row := range rows {
		s.members.Remove(edit, row)
	}
	return cells, sets
}

func (s *Sparse) removeBySets(edit *index.Edit, rows []uint32) (cells int) {
	set := index.Of(rows)
	var found []uint32
	for code := range uint32(s.postings.Values.Rows()) {
		found = intersect(found, s.postings.Set(code), set, rows)
		for _, row := range found {
			s.postings.Remove(edit, code, row)
		}
		cells += len(found)
	}
	return cells
}

func (s *Sparse) removeByRows(edit *index.Edit, rows []uint32) (cells int) {
	var codes []uint32
	for _, row := range rows {
		codes = s.appendCodesOf(codes[:0], row)
		for _, code := range codes {
			s.postings.Remove(edit, code, row)
			s.pairs.remove(edit, row, code)
		}
		if s.HasColumn() {
			s.column.Set(edit, row, 0)
		}
		cells += len(codes)
	}
	return cells
}

// HasColumn reports whether the index has a column, which must be told of new rows.
func (s *Sparse) HasColumn() bool { return !s.setsOnly }

// InitRows marks in the column that some new rows have no value. Until then it reads anything there.
// It is only for an index that has a column.
func (s *Sparse) InitRows(edit *index.Edit, rows []uint32) {
	for _, row := range rows {
		s.column.Set(edit, row, 0)
	}
}

// NeedsConverting reports whether the index should change its layout, among so many rows.
func (s *Sparse) NeedsConverting(rows int) bool { return s.bestLayout(rows) != s.layout() }

// Convert gives the index the best layout for so many rows.
func (s *Sparse) Convert(rows int) { s.setLayout(s.bestLayout(rows), rows) }

func (s *Sparse) layout() layout {
	switch {
	case s.HasColumn():
		return inColumn
	case s.pairs.inUse:
		return inPairs
	}
	return inSets
}

// setLayout builds what a layout needs for so many rows.
func (s *Sparse) setLayout(l layout, rows int) {
	s.setsOnly = l != inColumn
	s.column = index.Column{}
	s.pairs = pairSet{}
	switch l {
	case inColumn:
		s.column = columnOf(rows, &s.postings)
	case inPairs:
		s.pairs = pairsOf(&s.postings)
	case inSets:
	}
}

func (s *Sparse) bestLayout(rows int) layout {
	leastRows := rows / columnFromOneRowIn
	leastValues := columnFromValues
	if s.HasColumn() {
		leastRows /= 2
		leastValues /= 2
	}
	if !s.multiValued && s.members.Len() >= leastRows && s.postings.Values.Len() > leastValues {
		return inColumn
	}
	// Looking in every set means trying every code that was ever given out, in use or not.
	if s.postings.Values.Rows() > pairsFromValues {
		return inPairs
	}
	return inSets
}
