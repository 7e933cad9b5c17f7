package dynamic

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/shortlist/shortlist/index"
)

// A numberLists gives each of some rows a set of the numbers of names.
//
// An item's names usually have neighbouring numbers, as the questions of one survey do. So a list has an
// entry for each run of 16 numbers that it has any of: which run that is, and a bit for each number.
type numberLists struct {
	lists index.Texts
}

const (
	runNames   = 16
	entryBytes = 4 // two little-endian uint16s
)

// An entry says which names of one run a row has.
type entry struct {
	run, mask uint16
}

func (e entry) appendTo(list []byte) []byte {
	list = binary.LittleEndian.AppendUint16(list, e.run)
	return binary.LittleEndian.AppendUint16(list, e.mask)
}

// appendNumbers appends a row's numbers in ascending order.
func (l *numberLists) appendNumbers(dst []uint32, row uint32) []uint32 {
	for list := l.lists.Get(row); list != ""; list = list[entryBytes:] {
		run := binary.LittleEndian.Uint16([]byte(list[:2]))
		mask := binary.LittleEndian.Uint16([]byte(list[2:entryBytes]))
		for ; mask != 0; mask &= mask - 1 {
			dst = append(dst, uint32(run)*runNames+uint32(bits.TrailingZeros16(mask)))
		}
	}
	return dst
}

// set gives a row some numbers, which it sorts. They may repeat.
func (l *numberLists) set(edit *index.Edit, row uint32, numbers []uint32) {
	slices.Sort(numbers)
	list := make([]byte, 0, 64)
	for len(numbers) > 0 {
		e := entry{run: uint16(numbers[0] / runNames)}
		for len(numbers) > 0 && numbers[0]/runNames == uint32(e.run) {
			e.mask |= 1 << (numbers[0] % runNames)
			numbers = numbers[1:]
		}
		list = e.appendTo(list)
	}
	l.lists.Set(edit, row, string(list))
}

// A rowEntry is an entry in the list of a row.
type rowEntry struct {
	row uint32
	entry
}

// A rowsFunc appends to an empty list the rows that have the name with a number. They may repeat.
type rowsFunc func(dst []uint32, number int) []uint32

// numberListsOf turns the rows of each of some names into the names of each row, by a counting sort.
func numberListsOf(rows, names int, appendRows rowsFunc) numberLists {
	entries := entriesOf(rows, names, appendRows)
	// next[row] is where the row's next entry goes. Once all are written, that is where its list ends.
	next := make([]int, rows+1)
	for _, e := range entries {
		next[e.row+1] += entryBytes
	}
	for row := range rows {
		next[row+1] += next[row]
	}
	packed := make([]byte, next[rows])
	for _, e := range entries {
		next[e.row] = len(e.appendTo(packed[:next[e.row]]))
	}

	lists := string(packed)
	start := 0
	return numberLists{lists: index.TextsOf(rows, func(row uint32) string {
		list := lists[start:next[row]]
		start = next[row]
		return list
	})}
}

// entriesOf returns the entries of all the rows, in order of run.
func entriesOf(rows, names int, appendRows rowsFunc) []rowEntry {
	var entries []rowEntry
	var members []uint32
	masks := make([]uint16, rows) // of the present run
	for first := 0; first < names; first += runNames {
		start := len(entries)
		for bit := range min(runNames, names-first) {
			members = appendRows(members[:0], first+bit)
			for _, row := range members {
				if masks[row] == 0 {
					entries = append(entries, rowEntry{row: row})
				}
				masks[row] |= 1 << bit
			}
		}
		for i := start; i < len(entries); i++ {
			e := &entries[i]
			e.entry = entry{run: uint16(first / runNames), mask: masks[e.row]}
			masks[e.row] = 0
		}
	}
	return entries
}
