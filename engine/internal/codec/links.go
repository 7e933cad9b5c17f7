package codec

import (
	"errors"

	"github.com/shortlist/shortlist/engine/internal/bulk"
	"github.com/shortlist/shortlist/engine/internal/link"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/engine/internal/wire"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

func writeLinks(w *wire.Writer, sets []*link.Set) {
	w.Count(len(sets))
	for _, set := range sets {
		writeLinkID(&w.Encoder, set.ID)
		w.Text(set.Field)
		w.Bool(set.Folded)
		writeGraph(w, &set.Graph)
		w.Keys(&set.Markers.Readers, func(row uint32) { writeTime(&w.Encoder, set.Markers.Scores.Get(row)) })
	}
}

func readLinks(d *wire.Decoder) []*link.Set {
	var sets []*link.Set
	for range d.Elements {
		set := &link.Set{ID: readLinkID(d)}
		if len(sets) > 0 && sets[len(sets)-1].Compare(set.ID) >= 0 {
			d.Fail(errors.New("sets of links are out of order"))
		}
		set.Field = d.Text()
		set.Folded = d.Bool()
		set.Graph = readGraph(d)
		set.Markers = readMarkers(d)
		sets = append(sets, set)
	}
	return sets
}

func readMarkers(d *wire.Decoder) link.Markers {
	var scores []uint64
	keys := d.Keys(func() { scores = append(scores, readTime(d)) })
	readers, err := sorted.LoadKeys(keys)
	d.Fail(err)
	return link.Markers{Readers: readers, Scores: index.ColumnOf(scores)}
}

// writeTime writes the score of a time as microseconds since 1970.
func writeTime(e *wire.Encoder, score uint64) { e.Int(value.Micros(score)) }

func readTime(d *wire.Decoder) (score uint64) { return value.TimeScore(d.Int()) }

func writeLinkID(e *wire.Encoder, id link.ID) {
	e.Uint(uint64(id.Kind))
	e.Text(id.Name)
}

// readOptionalLinkID reads an id whose kind may be 0.
func readOptionalLinkID(d *wire.Decoder) link.ID {
	kind := link.Kind(d.Below(int(link.EquatesMeasure) + 1))
	return link.ID{Kind: kind, Name: d.Text()}
}

func readLinkID(d *wire.Decoder) link.ID {
	id := readOptionalLinkID(d)
	if id.Kind == 0 {
		d.Fail(errors.New("links have no kind"))
	}
	return id
}

// writeGraph writes the values in order, and then for each the set of those that it leads to.
func writeGraph(w *wire.Writer, g *link.Graph) {
	w.Renumber(&g.Nodes)
	for node := range bulk.InOrder(&g.Nodes) {
		if !w.Continue() {
			return
		}
		w.Set(g.Out(node))
	}
}

func readGraph(d *wire.Decoder) link.Graph {
	values := d.Keys(nil)
	out := make([][]uint32, len(values))
	for node := 0; node < len(out) && d.Err() == nil; node++ {
		out[node] = d.Set(len(values)).AppendRows(nil)
	}
	if d.Err() != nil {
		return link.Graph{}
	}
	g, err := link.LoadGraph(values, out)
	d.Fail(err)
	return g
}

func writeLinkOp(e *wire.Encoder, op *link.Op) {
	e.Uint(uint64(op.Kind))
	writeLinkID(e, op.Of)
	e.Text(op.Field)
	switch op.Kind {
	case link.Add, link.Remove:
		e.Key(op.From, wire.IntegerZero)
		e.Count(len(op.To))
		for _, key := range op.To {
			e.Key(key, wire.IntegerZero)
		}
	case link.Mark:
		e.Key(op.From, wire.IntegerZero)
		writeTime(e, op.Score)
	case link.Forget:
		e.Key(op.From, wire.IntegerZero)
	case link.Replace:
		w := wire.Writer{Encoder: *e}
		writeGraph(&w, op.Graph)
		*e = w.Encoder
	}
}

func readLinkOp(d *wire.Decoder) link.Op {
	var op link.Op
	op.Kind = link.OpKind(d.Below(int(link.Replace) + 1))
	op.Of = readLinkID(d)
	op.Field = d.Text()
	switch op.Kind {
	case link.Add, link.Remove:
		op.From = d.Key(wire.IntegerZero)
		op.To = make([]sorted.Key, d.Count())
		for i := range op.To {
			op.To[i] = d.Key(wire.IntegerZero)
		}
	case link.Mark:
		op.From = d.Key(wire.IntegerZero)
		op.Score = readTime(d)
	case link.Forget:
		op.From = d.Key(wire.IntegerZero)
	case link.Replace:
		op.Graph = new(readGraph(d))
	default:
		d.Fail(errMalformed)
	}
	return op
}
