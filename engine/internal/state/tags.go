package state

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// Tags indexes a field both ways: each value has a set of rows, and each row knows its values'
// numbers. The second way finds the sets that a write must leave, and lets a query test a row against
// thousands of values with one look-up.
//
// The names of a dynamic field mostly go without the second way, which costs memory for every row
// whether it has a value or not; see Names.
type Tags struct {
	Postings
	members index.Set

	changed   index.Array[uint64] // by number: when an item that had or has the value was last written
	forgotten uint64              // when a value last lost its last item

	many  bool
	bare  bool         // there is neither one nor lists
	one   index.Column // unless many: the row's number plus one, or 0
	lists index.Texts  // if many: the row's numbers, ascending, as varints
}

// Members returns the rows that have a value.
func (t *Tags) Members() index.Set { return t.members }

// Many reports whether a row can have several values.
func (t *Tags) Many() bool { return t.many }

// Bare reports whether only the sets are kept, so that a row cannot be asked for its values.
func (t *Tags) Bare() bool { return t.bare }

// Tally counts rows by their number plus one, and those with no value at 0. It is not for Many.
func (t *Tags) Tally(counts []int32, rows *index.Dense) { t.one.Tally(counts, rows) }

// Number returns the number of a row's value. It is not for Many.
func (t *Tags) Number(row uint32) (number uint32, found bool) {
	n := t.one.Get(row)
	return uint32(n - 1), n != 0
}

// LastChange returns a time on the version's clock after which no item with the value was written.
func (t *Tags) LastChange(value sorted.Key) uint64 {
	if number, found := t.Values.Row(value); found {
		return t.changed.Get(number)
	}
	return t.forgotten
}

// Gather returns each row's number plus one, or 0 if it has no value. It is not for Many.
func (t *Tags) Gather(buf []uint64, rows []uint32) []uint64 { return t.one.Gather(buf, rows) }

// AppendNumbers appends the numbers of a row's values in ascending order.
func (t *Tags) AppendNumbers(dst []uint32, row uint32) []uint32 {
	if !t.many {
		if number, found := t.Number(row); found {
			dst = append(dst, number)
		}
		return dst
	}
	for list := []byte(t.lists.Get(row)); len(list) > 0; {
		number, size := binary.Uvarint(list)
		dst, list = append(dst, uint32(number)), list[size:]
	}
	return dst
}

// Load fills empty Tags for rows below total. Values ascend, and rows[i], which must not be empty,
// are the rows of values[i] in ascending order.
func (t *Tags) Load(total int, values []sorted.Key, rows [][]uint32) error {
	switch pairs, err := t.loadSets(values, rows); {
	case err != nil:
		return err
	case t.many:
		t.lists = invert(total, rows)
	case pairs != t.members.Len():
		return errors.New("an item has two values of a single-valued field")
	default:
		t.one = numbersByRow(total, rows)
	}
	return nil
}

// loadSets is the first half of Load. It returns the sum of the sets' sizes.
func (t *Tags) loadSets(values []sorted.Key, rows [][]uint32) (pairs int, err error) {
	if err := t.load(values, rows); err != nil {
		return 0, err
	}
	var members index.Scratch
	for number := range rows {
		members.Add(t.Set(uint32(number)))
		pairs += len(rows[number])
	}
	t.members = index.Of(members.Dense().AppendRows(nil))
	return pairs, nil
}

func numbersByRow(total int, rows [][]uint32) index.Column {
	numbers := make([]uint64, total)
	for number := range rows {
		for _, row := range rows[number] {
			numbers[row] = uint64(number) + 1
		}
	}
	return index.ColumnOf(numbers)
}

// invert turns the rows of each number into the numbers of each row.
func invert(total int, rows [][]uint32) index.Texts {
	var varint [binary.MaxVarintLen32]byte
	ends := make([]int, total+1) // ends[row] is where the row's next byte goes
	for number := range rows {
		size := binary.PutUvarint(varint[:], uint64(number))
		for _, row := range rows[number] {
			ends[row+1] += size
		}
	}
	for row := range total {
		ends[row+1] += ends[row]
	}
	packed := make([]byte, ends[total])
	for number := range rows {
		for _, row := range rows[number] {
			ends[row] += binary.PutUvarint(packed[ends[row]:], uint64(number))
		}
	}
	lists := string(packed)
	return index.TextsOf(total, func(row uint32) string {
		if row == 0 {
			return lists[:ends[0]]
		}
		return lists[ends[row-1]:ends[row]]
	})
}

// touch notes that a row's item is written, and returns its values' numbers in the given space.
func (t *Tags) touch(e *index.Edit, now uint64, row uint32, space []uint32) []uint32 {
	numbers := t.AppendNumbers(space, row)
	for _, number := range numbers {
		*t.changed.Edit(e, number) = now
	}
	return numbers
}

// assign replaces a row's values. A fresh row has none yet, whatever the column reads.
func (t *Tags) assign(e *index.Edit, now uint64, row uint32, fresh bool, cells []Cell) {
	var oldSpace, newSpace [8]uint32
	old, numbers := oldSpace[:0], newSpace[:0]
	if !fresh {
		old = t.touch(e, now, row, old)
	}
	if len(old) == 1 && len(cells) == 1 && t.Values.Key(old[0]) == cells[0].Value {
		return
	}
	for _, cell := range cells {
		number, _ := t.Values.Add(e, cell.Value)
		numbers = append(numbers, number)
	}
	slices.Sort(numbers)
	numbers = slices.Compact(numbers)

	for _, number := range numbers {
		if _, had := slices.BinarySearch(old, number); !had {
			t.add(e, number, row)
			*t.changed.Edit(e, number) = now
		}
	}
	for _, number := range old {
		if _, kept := slices.BinarySearch(numbers, number); !kept && t.remove(e, number, row) {
			t.forgotten = now
		}
	}
	if len(numbers) > 0 {
		t.members.Add(e, row)
	} else {
		t.members.Remove(e, row)
	}
	t.record(e, row, numbers)
}

func (t *Tags) record(e *index.Edit, row uint32, numbers []uint32) {
	switch {
	case t.many:
		list := make([]byte, 0, 32)
		for _, number := range numbers {
			list = binary.AppendUvarint(list, uint64(number))
		}
		t.lists.Set(e, row, string(list))
	case len(numbers) == 0:
		t.one.Set(e, row, 0)
	default:
		t.one.Set(e, row, uint64(numbers[0])+1)
	}
}

func (t *Tags) bytes() int {
	return t.Postings.bytes() + t.members.Bytes() + t.one.Bytes() + t.lists.Bytes() + t.changed.Bytes(func(*uint64) int { return 0 })
}
