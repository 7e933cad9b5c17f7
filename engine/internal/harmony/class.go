package harmony

import (
	"slices"

	"github.com/shortlist/shortlist/engine/internal/bulk"
	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/link"
	"github.com/shortlist/shortlist/sorted"
)

// A Class is values that each cover all the others, and so mean the same. In the graph of links it is a
// strongly connected component.
type Class struct {
	// Members start with the one that names the class, and the rest ascend. The name is the least member
	// that was never equated to another, or just the least if they all were.
	Members []sorted.Key
	// Covered has the members, and all that they include.
	Covered []sorted.Key
}

// MaxCovered is the most values that the classes of a graph cover, summed over the classes. That sum
// grows as the square of a chain of inclusions.
const MaxCovered = 1_000_000

// classes returns the class of every value that has a link, in no order.
func (g Graph) classes() ([]Class, error) {
	var classes []Class
	classified := map[sorted.Key]bool{}
	total := 0
	for _, set := range g {
		for node := range bulk.InOrder(&set.Nodes) {
			key := set.Nodes.Key(node)
			if classified[key] {
				continue
			}
			class := g.classOf(key, classified)
			total += len(class.Covered)
			if total > MaxCovered {
				return nil, fault.Query("the links of %s make its values cover more than the limit of %d others in all", fault.Quote(set.Name), MaxCovered)
			}
			classes = append(classes, class)
		}
	}
	return classes, nil
}

// classOf returns the class of a value that is not yet classified, and marks its members as classified.
func (g Graph) classOf(key sorted.Key, classified map[sorted.Key]bool) Class {
	isCovered := map[sorted.Key]bool{}
	covered := g.covered(key, isCovered)

	// The members are the covered values that also lead back.
	classified[key] = true
	members := g.search(key, false, func(other sorted.Key) bool {
		isMember := isCovered[other] && !classified[other]
		if isMember {
			classified[other] = true
		}
		return isMember
	})
	slices.SortFunc(members, sorted.Key.Compare)
	if name := slices.IndexFunc(members, g.neverEquated); name > 0 {
		members = slices.Concat(members[name:name+1], members[:name], members[name+1:])
	}
	return Class{Members: members, Covered: covered}
}

// neverEquated reports whether no call of Equate gave the value as a synonym of another.
func (g Graph) neverEquated(key sorted.Key) bool {
	return !slices.ContainsFunc(g, func(set *link.Set) bool {
		node, linked := set.Nodes.Row(key)
		return linked && set.Kind.BothWays() && set.In(node).Len() > 0
	})
}
