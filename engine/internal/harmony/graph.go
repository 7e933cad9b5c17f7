// Package harmony is the harmonization of survey answers. It gives the links between values, and between
// measures, their meaning: what each covers, which ones are the same, and so which rows count for a value.
package harmony

import (
	"slices"

	"github.com/shortlist/shortlist/engine/internal/link"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/sorted"
)

// A Graph is several sets of links, read as one.
type Graph []*link.Set

// OfMeasures returns the links between measures.
func OfMeasures(v *state.Version) Graph {
	return Graph{}.with(v, link.IncludesMeasure, "").with(v, link.EquatesMeasure, "")
}

// ofValues returns the links between the values of some fields.
func ofValues(v *state.Version, names []string) Graph {
	var g Graph
	for _, name := range names {
		g = g.with(v, link.Includes, name).with(v, link.Equates, name)
	}
	return g
}

func (g Graph) with(v *state.Version, kind link.Kind, name string) Graph {
	if set := v.LinksOf(link.ID{Kind: kind, Name: name}); set != nil && set.Len() > 0 {
		return append(g, set)
	}
	return g
}

// MeasureKey returns a measure's name as links hold it. value.OfTag is the inverse.
func MeasureKey(name string) sorted.Key {
	key, _, _ := value.Tag(value.String, false, value.Of(name)) // any string is a tag
	return key
}

// Has reports whether a value has any link.
func (g Graph) Has(key sorted.Key) bool {
	return slices.ContainsFunc(g, func(set *link.Set) bool {
		_, found := set.Nodes.Row(key)
		return found
	})
}

// covered returns a value, followed by the values that it leads to in any number of hops. It leaves out
// those that are in seen, and adds the others to it.
func (g Graph) covered(from sorted.Key, seen map[sorted.Key]bool) []sorted.Key {
	seen[from] = true
	return g.search(from, true, func(key sorted.Key) bool {
		first := !seen[key]
		seen[key] = true
		return first
	})
}

// search goes breadth first along the links, or against them. It passes only through the values that
// admit lets in, and admit must let in no value twice.
func (g Graph) search(from sorted.Key, forward bool, admit func(sorted.Key) bool) []sorted.Key {
	found := []sorted.Key{from}
	var neighbours []uint32
	for i := 0; i < len(found); i++ {
		for _, set := range g {
			node, linked := set.Nodes.Row(found[i])
			if !linked {
				continue
			}
			neighbours = neighbours[:0]
			if forward || set.Kind.BothWays() {
				neighbours = set.Out(node).AppendRows(neighbours)
			}
			if !forward || set.Kind.BothWays() {
				neighbours = set.In(node).AppendRows(neighbours)
			}
			for _, next := range neighbours {
				key := set.Nodes.Key(next)
				if admit(key) {
					found = append(found, key)
				}
			}
		}
	}
	return found
}
