package state

import (
	"maps"
	"slices"
	"strings"

	"github.com/shortlist/shortlist/sorted"
)

// gathered holds the answers under one name of a dynamic field for a Builder.
type gathered struct {
	numbering
	items [][]uint32 // by the place of a value: the items that gave it, ascending
}

func (c *column) addAnswer(a *Answer, item uint32) error {
	g := c.names[a.Name]
	if g == nil {
		if len(c.names) == MaxNames {
			return errNames
		} else if c.names == nil {
			c.names = map[string]*gathered{}
		}
		g = new(gathered)
		c.names[strings.Clone(a.Name)] = g
	}
	place := g.place(a.Value)
	if int(place) == len(g.items) {
		g.items = append(g.items, nil)
	}
	if items := g.items[place]; len(items) == 0 || items[len(items)-1] != item {
		g.items[place] = append(items, item)
	}
	return nil
}

// loadNames fills the dynamic field in which row r has the answers of items[r].
func (c *column) loadNames(f *Field, items []uint32) error {
	rowOf := make([]uint32, c.items) // plus one, or 0 for an item that a later one replaced
	for row, item := range items {
		rowOf[item] = uint32(row) + 1
	}
	var names []sorted.Key
	for _, name := range slices.Sorted(maps.Keys(c.names)) {
		names = append(names, sorted.Key{S: name})
	}
	return f.LoadNames(len(items), names, func(name string) ([]sorted.Key, [][]uint32) {
		g := c.names[name]
		delete(c.names, name)
		for place, given := range g.items {
			rows := given[:0]
			for _, item := range given {
				if rowOf[item] > 0 {
					rows = append(rows, rowOf[item]-1)
				}
			}
			slices.Sort(rows)
			g.items[place] = rows
		}
		return g.inUse(g.items)
	})
}
