package bulk

// A Column collects the values of one field, item by item. An item may have any number of them.
// The zero Column has no items.
type Column[T any] struct {
	Values List[T]
	// ends[i] is how many values the items up to i have. It stays empty while each item has exactly one.
	ends  List[int]
	items int
}

// EndItem gives the next item all the values that were appended since the last call.
func (c *Column[T]) EndItem() {
	c.items++
	if c.ends.Len() == 0 && c.Values.Len() == c.items {
		return
	}
	for c.ends.Len() < c.items-1 {
		c.ends.Append(c.ends.Len() + 1)
	}
	c.ends.Append(c.Values.Len())
}

// Bounds returns where an item's values start and end in Values.
func (c *Column[T]) Bounds(item uint32) (start, end int) {
	switch {
	case c.ends.Len() == 0:
		return int(item), int(item) + 1
	case item == 0:
		return 0, c.ends.At(0)
	}
	return c.ends.At(int(item) - 1), c.ends.At(int(item))
}

// First returns an item's first value, if it has one.
func (c *Column[T]) First(item uint32) (first T, found bool) {
	start, end := c.Bounds(item)
	if start == end {
		return first, false
	}
	return c.Values.At(start), true
}
