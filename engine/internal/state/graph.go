package state

import (
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// A Graph is a persistent set of directed edges between values. A value is a node for as long as it
// has an edge. The zero Graph is empty.
type Graph struct {
	Nodes sorted.Keys
	out   index.Array[index.Set] // by node
	in    index.Array[index.Set] // the same edges backwards, so that forgetting a node needs no search
	edges int
}

// LoadGraph returns the graph in which node i has values[i], which ascend, and leads to out[i].
func LoadGraph(values []sorted.Key, out [][]uint32) (g Graph, err error) {
	e, counts := new(index.Edit), make([]int, len(values))
	for node := range out {
		set := index.Of(out[node])
		*g.out.Edit(e, uint32(node)), g.edges = set, g.edges+set.Len()
		for _, to := range out[node] {
			counts[to]++
		}
	}
	in := listsOf(counts)
	for node := range out {
		for _, to := range out[node] {
			in[to] = append(in[to], uint32(node))
		}
	}
	for node := range in {
		if len(in[node]) == 0 && len(out[node]) == 0 {
			return g, errors.New("a linked value has no links")
		}
		*g.in.Edit(e, uint32(node)) = index.Of(in[node])
	}
	g.Nodes, err = sorted.LoadKeys(values)
	return g, err
}

// listsOf returns empty lists with the given capacities, in one allocation.
func listsOf(capacities []int) [][]uint32 {
	total := 0
	for _, capacity := range capacities {
		total += capacity
	}
	space, lists := make([]uint32, total), make([][]uint32, len(capacities))
	for i, capacity := range capacities {
		lists[i], space = space[:0:capacity], space[capacity:]
	}
	return lists
}

// Len returns the number of edges.
func (g *Graph) Len() int { return g.edges }

// Out returns the nodes that a node leads to.
func (g *Graph) Out(node uint32) index.Set { return g.out.Get(node) }

// In returns the nodes that lead to a node.
func (g *Graph) In(node uint32) index.Set { return g.in.Get(node) }

// Edges yields every edge, in order of its start and then of its end.
func (g *Graph) Edges() iter.Seq2[sorted.Key, sorted.Key] {
	return func(yield func(from, to sorted.Key) bool) {
		for node := range InOrder(&g.Nodes) {
			from := g.Nodes.Key(node)
			for _, to := range g.Values(g.Out(node)) {
				if !yield(from, to) {
					return
				}
			}
		}
	}
}

// Values returns the values of some nodes, in order.
func (g *Graph) Values(nodes index.Set) []sorted.Key {
	values := make([]sorted.Key, nodes.Len())
	for i, node := range nodes.AppendRows(nil) {
		values[i] = g.Nodes.Key(node)
	}
	slices.SortFunc(values, sorted.Key.Compare)
	return values
}

// InOrder yields the rows of keys in ascending order of key.
func InOrder(keys *sorted.Keys) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		keys.Order().Scan(sorted.Span{}, false, func(b sorted.Block) bool {
			for _, row := range b.Rows {
				if !yield(row) {
					return false
				}
			}
			return true
		})
	}
}

func (g *Graph) link(e *index.Edit, from, to uint32) {
	if !g.Out(from).Contains(to) {
		g.out.Edit(e, from).Add(e, to)
		g.in.Edit(e, to).Add(e, from)
		g.edges++
	}
}

func (g *Graph) unlink(e *index.Edit, from, to uint32) {
	if g.Out(from).Contains(to) {
		g.out.Edit(e, from).Remove(e, to)
		g.in.Edit(e, to).Remove(e, from)
		g.edges--
	}
}

func (g *Graph) isolated(node uint32) bool { return g.Out(node).Len() == 0 && g.In(node).Len() == 0 }

func (g *Graph) bytes() int {
	held := func(s *index.Set) int { return s.Bytes() }
	return g.Nodes.Bytes() + g.out.Bytes(held) + g.in.Bytes(held)
}

// A GraphBuilder collects edges, then makes their graph in bulk. The zero GraphBuilder has none.
type GraphBuilder struct {
	numbering
	edges pile[[2]uint32]
}

// MaxEdges is the most edges in a graph that is made in bulk.
const MaxEdges = 1<<30 - 1

// Add takes an edge, which may repeat an earlier one.
func (b *GraphBuilder) Add(from, to sorted.Key) error {
	if b.edges.len == MaxEdges {
		return fmt.Errorf("there are more than the limit of %d links", MaxEdges)
	}
	b.edges.push([2]uint32{b.place(from), b.place(to)})
	return nil
}

// Build returns the graph. The GraphBuilder must not be used again.
func (b *GraphBuilder) Build() Graph {
	values, places := inOrder(b.values)
	nodes, counts := make([]uint32, len(values)), make([]int, len(values))
	for node, place := range places {
		nodes[place] = uint32(node)
	}
	for i := range b.edges.len {
		counts[nodes[b.edges.at(i)[0]]]++
	}
	out := listsOf(counts)
	for i := range b.edges.len {
		edge := b.edges.at(i)
		out[nodes[edge[0]]] = append(out[nodes[edge[0]]], nodes[edge[1]])
	}
	*b = GraphBuilder{}
	for node := range out {
		slices.Sort(out[node])
		out[node] = slices.Compact(out[node])
	}
	g, _ := LoadGraph(values, out) // the values are in order, and each came with an edge
	return g
}
