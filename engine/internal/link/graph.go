package link

import (
	"iter"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/bulk"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// A Graph is a persistent set of directed edges between values. Each value that has an edge has a small
// number, its node. The zero Graph is empty.
type Graph struct {
	// Nodes is the dictionary between values and nodes.
	Nodes sorted.Keys
	out   index.Array[index.Set] // by node
	in    index.Array[index.Set] // the same edges backwards, so that removing a node needs no search
	edges int
}

// Len returns the number of edges.
func (g *Graph) Len() int { return g.edges }

// Out returns the nodes that a node leads to. The set is the graph's own, and must not be changed.
func (g *Graph) Out(node uint32) index.Set { return g.out.Get(node) }

// In is Out for the nodes that lead to a node.
func (g *Graph) In(node uint32) index.Set { return g.in.Get(node) }

// Edges yields every edge, in order of its start and then of its end.
func (g *Graph) Edges() iter.Seq2[sorted.Key, sorted.Key] {
	return func(yield func(from, to sorted.Key) bool) {
		for node := range bulk.InOrder(&g.Nodes) {
			from := g.Nodes.Key(node)
			for _, to := range g.values(g.Out(node)) {
				if !yield(from, to) {
					return
				}
			}
		}
	}
}

// values returns the values of some nodes, in order.
func (g *Graph) values(nodes index.Set) []sorted.Key {
	values := make([]sorted.Key, nodes.Len())
	for i, node := range nodes.AppendRows(nil) {
		values[i] = g.Nodes.Key(node)
	}
	slices.SortFunc(values, sorted.Key.Compare)
	return values
}

func (g *Graph) addEdge(edit *index.Edit, from, to uint32) {
	if !g.Out(from).Contains(to) {
		g.out.Edit(edit, from).Add(edit, to)
		g.in.Edit(edit, to).Add(edit, from)
		g.edges++
	}
}

// removeEdge keeps both nodes. Its caller removes one that is left with no edge.
func (g *Graph) removeEdge(edit *index.Edit, from, to uint32) {
	if g.Out(from).Contains(to) {
		g.out.Edit(edit, from).Remove(edit, to)
		g.in.Edit(edit, to).Remove(edit, from)
		g.edges--
	}
}

func (g *Graph) isolated(node uint32) bool { return g.Out(node).Len() == 0 && g.In(node).Len() == 0 }

func (g *Graph) bytes() int {
	held := func(set *index.Set) int { return set.Bytes() }
	return g.Nodes.Bytes() + g.out.Bytes(held) + g.in.Bytes(held)
}
