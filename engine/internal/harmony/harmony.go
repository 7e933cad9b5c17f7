// Package harmony gives links between values, and between measures, their meaning: what each covers,
// and which are one. It knows nothing of items.
package harmony

import (
	"slices"

	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/sorted"
)

// A Web is several sets of links, read as one graph. An Equates link leads both ways.
type Web []*state.Links

// OfMeasures returns the links between measures.
func OfMeasures(v *state.Version) Web {
	return Web{}.with(v, state.IncludesMeasure, "").with(v, state.EquatesMeasure, "")
}

// OfValues returns the links between the values of some fields.
func OfValues(v *state.Version, fields ...string) (w Web) {
	for _, field := range fields {
		w = w.with(v, state.Includes, field).with(v, state.Equates, field)
	}
	return w
}

func (w Web) with(v *state.Version, kind state.LinkKind, name string) Web {
	if l := v.LinksOf(state.LinksID{Kind: kind, Name: name}); l != nil && l.Len() > 0 {
		return append(w, l)
	}
	return w
}

// MeasureKey returns a measure's name as links hold it. value.OfTag is the inverse.
func MeasureKey(name string) sorted.Key {
	key, _, _ := value.Tag(value.String, false, value.Of(name)) // any string is a tag
	return key
}

// BothWays reports whether links of a kind lead both ways.
func BothWays(kind state.LinkKind) bool { return kind == state.Equates || kind == state.EquatesMeasure }

// Has reports whether a value has any link.
func (w Web) Has(key sorted.Key) bool {
	return slices.ContainsFunc(w, func(l *state.Links) bool {
		_, found := l.Nodes.Row(key)
		return found
	})
}

// Covered returns a value, and then those that it leads to in any number of hops and that are not yet
// in seen, to which it adds them all.
func (w Web) Covered(from sorted.Key, seen map[sorted.Key]bool) []sorted.Key {
	seen[from] = true
	return w.search(from, true, func(key sorted.Key) bool {
		first := !seen[key]
		seen[key] = true
		return first
	})
}

// search goes along links, or against them, through the values that admit lets in. It must let none in twice.
func (w Web) search(from sorted.Key, along bool, admit func(sorted.Key) bool) []sorted.Key {
	found := []sorted.Key{from}
	var nodes []uint32
	for i := 0; i < len(found); i++ {
		for _, l := range w {
			node, linked := l.Nodes.Row(found[i])
			if nodes = nodes[:0]; linked && (along || BothWays(l.Kind)) {
				nodes = l.Out(node).AppendRows(nodes)
			}
			if linked && (!along || BothWays(l.Kind)) {
				nodes = l.In(node).AppendRows(nodes)
			}
			for _, next := range nodes {
				if key := l.Nodes.Key(next); admit(key) {
					found = append(found, key)
				}
			}
		}
	}
	return found
}

// A Class is values that each cover all the others, and so mean the same.
type Class struct {
	// Members start with the one that names the class: the least that no Equate has as its second
	// value, if there is one. The rest ascend.
	Members []sorted.Key
	Covered []sorted.Key // the members, and all that they include
}

// MaxCovered is the most values that the classes of a web cover, summed over the classes. A chain of
// inclusions makes that grow as its square.
const MaxCovered = 1_000_000

// Classes returns the class of every value that has a link, in no order.
func (w Web) Classes() (classes []Class, err error) {
	classed, total := map[sorted.Key]bool{}, 0
	for _, l := range w {
		for node := range state.InOrder(&l.Nodes) {
			key := l.Nodes.Key(node)
			if classed[key] {
				continue
			}
			covered := map[sorted.Key]bool{}
			c := Class{Covered: w.Covered(key, covered)}
			if total += len(c.Covered); total > MaxCovered {
				return nil, fault.Query("the links of %s make its values cover more than the limit of %d others in all", fault.Quote(l.Name), MaxCovered)
			}
			classed[key] = true
			c.Members = w.search(key, false, func(key sorted.Key) bool {
				member := covered[key] && !classed[key]
				if member {
					classed[key] = true
				}
				return member
			})
			slices.SortFunc(c.Members, sorted.Key.Compare)
			if i := slices.IndexFunc(c.Members, w.neverSecond); i > 0 {
				c.Members = slices.Concat(c.Members[i:i+1], c.Members[:i], c.Members[i+1:])
			}
			classes = append(classes, c)
		}
	}
	return classes, nil
}

func (w Web) neverSecond(key sorted.Key) bool {
	return !slices.ContainsFunc(w, func(l *state.Links) bool {
		node, linked := l.Nodes.Row(key)
		return linked && BothWays(l.Kind) && l.In(node).Len() > 0
	})
}
