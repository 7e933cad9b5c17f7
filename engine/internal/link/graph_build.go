package link

import (
	"errors"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/bulk"
	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// MaxEdges is the most edges in a graph that is made in bulk.
const MaxEdges = 1<<30 - 1

// A GraphBuilder collects edges, and then makes their graph in bulk. The zero GraphBuilder has none.
type GraphBuilder struct {
	dictionary bulk.Dictionary
	edges      bulk.List[edge]
}

// An edge has the codes of two values in the builder's dictionary.
type edge struct {
	from, to uint32
}

// Add takes an edge, which may repeat an earlier one.
func (b *GraphBuilder) Add(from, to sorted.Key) error {
	if b.edges.Len() == MaxEdges {
		return fault.Limit("there are more than the limit of %d links", MaxEdges)
	}
	fromCode := b.dictionary.Code(from)
	toCode := b.dictionary.Code(to)
	b.edges.Append(edge{fromCode, toCode})
	return nil
}

// Build returns the graph. The GraphBuilder must not be used again.
func (b *GraphBuilder) Build() Graph {
	values, codes := b.dictionary.Sorted()
	nodeOf := make([]uint32, len(values)) // by code
	for node, code := range codes {
		nodeOf[code] = uint32(node)
	}

	degrees := make([]int, len(values))
	for i := range b.edges.Len() {
		degrees[nodeOf[b.edges.At(i).from]]++
	}
	out := bulk.EmptyLists(degrees)
	for i := range b.edges.Len() {
		e := b.edges.At(i)
		from := nodeOf[e.from]
		out[from] = append(out[from], nodeOf[e.to])
	}
	*b = GraphBuilder{} // frees the edges before the sets are made

	for node := range out {
		slices.Sort(out[node])
		out[node] = slices.Compact(out[node])
	}
	g, _ := LoadGraph(values, out) // the values are in order, and each came with an edge
	return g
}

// LoadGraph returns the graph in which node i has values[i] and leads to out[i]. The values must ascend.
func LoadGraph(values []sorted.Key, out [][]uint32) (Graph, error) {
	nodes, err := sorted.LoadKeys(values)
	if err != nil {
		return Graph{}, err
	}
	g := Graph{Nodes: nodes}
	edit := new(index.Edit)
	for node, in := range reverse(out) {
		if len(in) == 0 && len(out[node]) == 0 {
			return Graph{}, errors.New("a linked value has no links")
		}
		*g.out.Edit(edit, uint32(node)) = index.Of(out[node])
		*g.in.Edit(edit, uint32(node)) = index.Of(in)
		g.edges += len(out[node])
	}
	return g, nil
}

// reverse returns, for each node, the nodes that lead to it.
func reverse(out [][]uint32) [][]uint32 {
	degrees := make([]int, len(out))
	for _, targets := range out {
		for _, to := range targets {
			degrees[to]++
		}
	}
	in := bulk.EmptyLists(degrees)
	for from, targets := range out {
		for _, to := range targets {
			in[to] = append(in[to], uint32(from))
		}
	}
	return in
}
