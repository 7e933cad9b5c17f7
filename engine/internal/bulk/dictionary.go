package bulk

import "github.com/shortlist/shortlist/sorted"

// A Dictionary gives values codes in the order in which they are first met. The zero Dictionary is empty.
type Dictionary struct {
	values   []sorted.Key // by code
	integers map[uint64]uint32
	strings  map[string]uint32
}

// Len returns the number of values.
func (d *Dictionary) Len() int { return len(d.values) }

// Code returns the code of a tag value, and gives it the next one if it is new.
func (d *Dictionary) Code(value sorted.Key) uint32 {
	// A flag's two values, and often a tag's commonest, are met first and so are found without hashing.
	for code, early := range d.values[:min(2, len(d.values))] {
		if early == value {
			return uint32(code)
		}
	}
	if value.S == "" {
		return codeIn(d, &d.integers, value.N, value)
	}
	return codeIn(d, &d.strings, value.S, value)
}

func codeIn[K comparable](d *Dictionary, codes *map[K]uint32, key K, value sorted.Key) uint32 {
	code, known := (*codes)[key]
	if known {
		return code
	}
	if *codes == nil {
		*codes = map[K]uint32{}
	}
	code = uint32(len(d.values))
	(*codes)[key] = code
	d.values = append(d.values, value)
	return code
}

// Sorted returns the values in order, and the code of each. The Dictionary must not be used again.
func (d *Dictionary) Sorted() (values []sorted.Key, codes []uint32) { return SortDistinct(d.values) }

// SortedWithRows returns the values in order, each with its rows, given the rows of each code. It leaves
// out the values that have none. The Dictionary must not be used again.
func (d *Dictionary) SortedWithRows(rowsByCode [][]uint32) (values []sorted.Key, rows [][]uint32) {
	all, codes := d.Sorted()
	values = all[:0]
	rows = make([][]uint32, 0, len(all))
	for i, code := range codes {
		if len(rowsByCode[code]) > 0 {
			values = append(values, all[i])
			rows = append(rows, rowsByCode[code])
		}
	}
	return values, rows
}
