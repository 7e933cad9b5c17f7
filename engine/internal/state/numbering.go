package state

import "github.com/shortlist/shortlist/sorted"

// A numbering gives values places in the order in which they are first met.
type numbering struct {
	values  []sorted.Key
	numbers map[uint64]uint32 // the places of whole numbers
	words   map[string]uint32 // and of other values
}

func (n *numbering) place(v sorted.Key) uint32 {
	// A flag's two values, and many tags' commonest, are met first and found without hashing.
	for place, early := range n.values[:min(2, len(n.values))] {
		if early == v {
			return uint32(place)
		}
	}
	if v.S == "" {
		return placeIn(n, &n.numbers, v.N, v)
	}
	return placeIn(n, &n.words, v.S, v)
}

func placeIn[K comparable](n *numbering, places *map[K]uint32, key K, v sorted.Key) uint32 {
	place, known := (*places)[key]
	if !known {
		if *places == nil {
			*places = map[K]uint32{}
		}
		place = uint32(len(n.values))
		(*places)[key], n.values = place, append(n.values, v)
	}
	return place
}

// inUse returns the values in order, each with its rows, given the rows at each place. It leaves out
// values with none, which only a replaced item had. The numbering must not be used again.
func (n *numbering) inUse(rowsAt [][]uint32) (values []sorted.Key, rows [][]uint32) {
	all, places := inOrder(n.values)
	values, rows = all[:0], make([][]uint32, 0, len(all))
	for i, place := range places {
		if len(rowsAt[place]) > 0 {
			values, rows = append(values, all[i]), append(rows, rowsAt[place])
		}
	}
	return values, rows
}
