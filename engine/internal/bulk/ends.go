package bulk

// Ends says which of a field's values, listed item by item, belong to each item. An item may have any
// number of them. The zero Ends has no items.
type Ends struct {
	// ends[i] is how many values the items up to i have. It stays empty while each item has exactly one.
	ends  Numbers
	items int
}

// Add ends the next item, given how many values all the items now have.
func (e *Ends) Add(values int) {
	e.items++
	if e.ends.Len() == 0 && values == e.items {
		return
	}
	for e.ends.Len() < e.items-1 {
		e.ends.Append(uint64(e.ends.Len() + 1))
	}
	e.ends.Append(uint64(values))
}

// Bounds returns where an item's values start and end.
func (e *Ends) Bounds(item uint32) (start, end int) {
	switch {
	case e.ends.Len() == 0:
		return int(item), int(item) + 1
	case item == 0:
		return 0, int(e.ends.At(0))
	}
	return int(e.ends.At(int(item) - 1)), int(e.ends.At(int(item)))
}
