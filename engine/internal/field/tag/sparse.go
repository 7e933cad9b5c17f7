package tag

import (
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/wire"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// A Sparse is the index of a tag field that few items may have, such as one question among thousands of
// surveys. Its memory follows the values given, so it usually goes without a forward index, which costs
// memory for every row. It is multi-valued only once some row has had two values.
//
// Its owner edits a copy of it directly. It implements [field.Reader] and [field.Tagged].
type Sparse struct {
	tagIndex
}

// A sparse field gets a column once a quarter of the rows have one of more than 16 values, as ages do.
// The column then costs little for each value, and is counted far faster than many sparse sets. It is
// dropped at half of either number, so that a field near the line is not converted on every write.
const (
	columnFromOneRowIn = 4
	columnFromValues   = 16
)

// NewSparse returns an index with no values.
func NewSparse(def *field.Def) Sparse { return Sparse{tagIndex{def: def, setsOnly: true}} }

// Load fills an empty index for so many items, in which values[i] has the rows rows[i]. The values
// ascend, and so do the rows of each, of which there is at least one. It returns the sum of the sets' sizes.
func (s *Sparse) Load(items int, values []sorted.Key, rows [][]uint32) (cells int, err error) {
	cells, err = s.loadSets(values, rows)
	if err != nil {
		return 0, err
	}
	s.multiValued = cells > s.members.Len()
	if s.wantsColumn(items) {
		s.setsOnly = false
		s.column = columnOf(items, rows)
	}
	return cells, nil
}

// Read is Load for what Write wrote.
func (s *Sparse) Read(d *wire.Decoder, items int) (cells int, err error) {
	values, rows, err := readSets(d, items)
	if err != nil {
		return 0, err
	}
	return s.Load(items, values, rows)
}

// Add gives a row a value, and reports whether the row lacked it.
func (s *Sparse) Add(edit *index.Edit, row uint32, key sorted.Key) bool {
	code, _ := s.postings.Values.Add(edit, key)
	if s.members.Contains(row) {
		if s.postings.Set(code).Contains(row) {
			return false
		}
		s.multiValued = true
		s.dropColumn()
	}
	s.postings.Add(edit, code, row)
	s.members.Add(edit, row)
	if !s.setsOnly {
		s.column.Set(edit, row, uint64(code)+1)
	}
	return true
}

// MembersAmong overwrites dst with those rows of a set that have a value. The set is also given as a list.
func (s *Sparse) MembersAmong(dst []uint32, set index.Set, rows []uint32) []uint32 {
	return intersect(dst, s.members, set, rows)
}

// Remove takes all their values from some members, which ascend. It returns how many values that was.
func (s *Sparse) Remove(edit *index.Edit, rows []uint32) (cells int) {
	for _, row := range rows {
		s.members.Remove(edit, row)
	}
	if !s.setsOnly {
		for _, row := range rows {
			code, _ := s.code(row)
			s.postings.Remove(edit, code, row)
			s.column.Set(edit, row, 0)
		}
		return len(rows)
	}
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

// InitRows marks in the column that some new rows have no value. Until then it reads anything there.
// It is only for an index that has a column.
func (s *Sparse) InitRows(edit *index.Edit, rows []uint32) {
	for _, row := range rows {
		s.column.Set(edit, row, 0)
	}
}

// NeedsConverting reports whether the index should gain or lose its column, among so many rows.
func (s *Sparse) NeedsConverting(rows int) bool { return s.wantsColumn(rows) == s.setsOnly }

// Convert gives the index a column for so many rows, or drops the one that it has.
func (s *Sparse) Convert(rows int) {
	if !s.setsOnly {
		s.dropColumn()
		return
	}
	rowsByCode := make([][]uint32, s.postings.Values.Rows())
	for code := range rowsByCode {
		rowsByCode[code] = s.postings.Set(uint32(code)).AppendRows(nil)
	}
	s.setsOnly = false
	s.column = columnOf(rows, rowsByCode)
}

func (s *Sparse) dropColumn() {
	s.setsOnly = true
	s.column = index.Column{}
}

func (s *Sparse) wantsColumn(rows int) bool {
	leastRows := rows / columnFromOneRowIn
	leastValues := columnFromValues
	if !s.setsOnly {
		leastRows /= 2
		leastValues /= 2
	}
	return !s.multiValued && s.members.Len() >= leastRows && s.postings.Values.Len() > leastValues
}
