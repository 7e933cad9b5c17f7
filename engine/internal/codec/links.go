package codec

import (
	"errors"

	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

func (s *snapshotWriter) links(all []*state.Links) {
	s.count(len(all))
	for _, l := range all {
		s.linksID(l.LinksID)
		s.string(l.Field)
		s.bool(l.Folded)
		s.graph(&l.Graph)
		s.keys(&l.Markers.Readers, func(row uint32) { s.int(int64(l.Markers.Scores.Get(row) - signBit)) })
	}
}

func (d *decoder) links() (all []*state.Links) {
	for n := d.count(); n > 0 && d.err == nil; n-- {
		l := &state.Links{LinksID: d.linksID(), Field: string(d.bytes()), Folded: d.bool(), Graph: d.graph()}
		if len(all) > 0 && all[len(all)-1].Compare(l.LinksID) >= 0 {
			d.fail(errors.New("sets of links are out of order"))
		}
		var scores []uint64
		readers, err := sorted.LoadKeys(d.keys(func() { scores = append(scores, signBit+uint64(d.int())) }))
		d.fail(err)
		l.Markers = state.Markers{Readers: readers, Scores: index.ColumnOf(scores)}
		all = append(all, l)
	}
	return all
}

func (e *encoder) linksID(id state.LinksID) {
	e.uint(uint64(id.Kind))
	e.string(id.Name)
}

func (d *decoder) linksID() state.LinksID {
	id := state.LinksID{Kind: state.LinkKind(d.below(int(state.EquatesMeasure) + 1)), Name: string(d.bytes())}
	if id.Kind == 0 {
		d.fail(errors.New("links have no kind"))
	}
	return id
}

func (s *snapshotWriter) graph(g *state.Graph) {
	s.renumber(&g.Nodes)
	for node := range state.InOrder(&g.Nodes) {
		if s.set(g.Out(node)); !s.flush(flushBytes) {
			return
		}
	}
}

func (d *decoder) graph() (g state.Graph) {
	values := d.keys(func() {})
	out := make([][]uint32, len(values))
	for node := 0; node < len(out) && d.err == nil; node++ {
		out[node] = d.set(len(values))
	}
	if d.err == nil {
		var err error
		g, err = state.LoadGraph(values, out)
		d.fail(err)
	}
	return g
}

func (e *encoder) linkOp(op *state.LinkOp) {
	e.uint(uint64(op.Kind))
	e.linksID(op.Of)
	e.string(op.Field)
	if op.Kind == state.Replace {
		s := snapshotWriter{encoder: *e}
		s.graph(op.Graph)
		*e = s.encoder
		return
	}
	e.key(op.From, signBit)
	switch op.Kind {
	case state.Link, state.Unlink:
		e.count(len(op.To))
		for _, key := range op.To {
			e.key(key, signBit)
		}
	case state.Mark:
		e.int(int64(op.Score - signBit))
	}
}

func (d *decoder) linkOp() state.LinkOp {
	op := state.LinkOp{Kind: state.LinkOpKind(d.below(int(state.Replace) + 1)), Of: d.linksID(), Field: string(d.bytes())}
	if op.Kind == state.Replace {
		op.Graph = new(d.graph())
		return op
	}
	switch op.From = d.key(signBit); op.Kind {
	case state.Link, state.Unlink:
		op.To = make([]sorted.Key, d.count())
		for i := range op.To {
			op.To[i] = d.key(signBit)
		}
	case state.Mark:
		op.Score = signBit + uint64(d.int())
	case 0:
		d.fail(errMalformed)
	}
	return op
}
