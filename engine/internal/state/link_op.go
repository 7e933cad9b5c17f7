package state

import (
	"slices"

	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// A LinkOpKind is the form of a write to links. The numbers are stored in files.
type LinkOpKind uint8

// The forms. Each has the same effect when repeated.
const (
	Link    LinkOpKind = iota + 1 // From leads to each of To
	Unlink                        // From leads to none of To
	Mark                          // From's marker is at least Score
	Forget                        // From has no edges, either way, and no marker
	Replace                       // the edges are those of Graph
)

// A LinkOp is one write to one set of links, which it makes if need be.
type LinkOp struct {
	Kind  LinkOpKind
	Of    LinksID
	Field string // from now on, the links are among this field's values
	From  sorted.Key
	To    []sorted.Key
	Score uint64
	Graph *Graph // with values already folded, if the field's are
}

// weight is the operation's part in a Change's.
func (op *LinkOp) weight() int {
	if op.Kind == Replace {
		return op.Graph.Nodes.Len() + op.Graph.Len()/replayPenalty
	}
	return 2 + 2*len(op.To)
}

// ApplyLinks performs valid operations.
func (d *Draft) ApplyLinks(ops ...LinkOp) {
	for i := range ops {
		op := &ops[i]
		l := d.editLinks(op.Of)
		if op.Kind == Replace {
			l.Graph = *op.Graph
		}
		if op.Kind == Replace || l.Field != op.Field {
			l.Field = op.Field
			l.attach(d.edit, &d.next)
		}
		from := l.Key(op.From)
		switch op.Kind {
		case Link:
			d.link(l, from, op.To)
		case Unlink:
			l.unlinkValues(d.edit, from, op.To)
		case Mark:
			l.Markers.raise(d.edit, from, op.Score)
			continue // no filter looks at markers, so no stamp moves
		case Forget:
			l.forget(d.edit, from)
		}
		d.next.LinkClock++
	}
}

// editLinks returns the draft's own copy of some links.
func (d *Draft) editLinks(id LinksID) *Links {
	v := &d.next
	if !d.ownsLinks {
		v.Links, d.ownsLinks = slices.Clone(v.Links), true
	}
	i, found := v.placeOfLinks(id)
	if !found {
		v.Links = slices.Insert(v.Links, i, &Links{LinksID: id, owner: d.edit})
	} else if v.Links[i].owner != d.edit {
		v.Links[i] = new(*v.Links[i])
		v.Links[i].owner = d.edit
	}
	return v.Links[i]
}

func (d *Draft) link(l *Links, from sorted.Key, to []sorted.Key) {
	authors := l.authors(&d.next)
	node := func(key sorted.Key) uint32 {
		node, added := l.Nodes.Add(d.edit, key)
		if added && authors != nil {
			l.pair(d.edit, authors, node)
		}
		return node
	}
	for _, key := range to {
		l.link(d.edit, node(from), node(l.Key(key)))
	}
}

func (l *Links) unlinkValues(e *index.Edit, from sorted.Key, to []sorted.Key) {
	for _, key := range to {
		start, hasStart := l.Nodes.Row(from)
		if end, hasEnd := l.Node(key); hasStart && hasEnd {
			l.cut(e, start, end)
		}
	}
}

func (l *Links) forget(e *index.Edit, key sorted.Key) {
	l.Markers.Readers.Remove(e, key)
	node, found := l.Nodes.Row(key)
	if !found {
		return
	}
	for _, to := range l.Out(node).AppendRows(nil) {
		l.cut(e, node, to)
	}
	for _, from := range l.In(node).AppendRows(nil) {
		l.cut(e, from, node)
	}
}

// cut removes an edge between two nodes, and those of them that are left with none.
func (l *Links) cut(e *index.Edit, from, to uint32) {
	l.unlink(e, from, to)
	for _, node := range slices.Compact([]uint32{from, to}) {
		if !l.isolated(node) {
			continue
		}
		if number, paired := l.NumberOf(node); paired {
			*l.nodeOf.Edit(e, number) = 0
		}
		l.Nodes.Remove(e, l.Nodes.Key(node))
	}
}

// pairAuthors keeps follows paired with the authors of items just put, whose numbers may be new.
func (d *Draft) pairAuthors(steps []step) {
	for _, l := range d.next.Links {
		authors := l.authors(&d.next)
		for i := 0; i < len(steps) && authors != nil; i++ {
			if steps[i].Kind != Put {
				continue
			}
			number, found := authors.Number(steps[i].row)
			if !found {
				continue
			}
			node, linked := l.Nodes.Row(authors.Values.Key(number))
			if linked && (l.NodeOf(number) != node || l.numberOf.Get(node) != number+1) {
				l = d.editLinks(l.LinksID)
				l.setPair(d.edit, number, node)
			} else if !linked && l.nodeOf.Get(number) != 0 {
				l = d.editLinks(l.LinksID)
				*l.nodeOf.Edit(d.edit, number) = 0
			}
		}
	}
}

// Outlasts reports whether an operation made during a load of some links must be repeated on its graph.
func (op *LinkOp) Outlasts(load LinksID) bool {
	return op.Of == load && op.Kind != Mark && op.Kind != Replace
}

// AfterLoad returns the operations that end a load: its Replace, then those that outlast it, and then
// marks that put back the markers which repeating a Forget would remove.
func (v *Version) AfterLoad(replace LinkOp, since []LinkOp) []LinkOp {
	ops := append([]LinkOp{replace}, since...)
	for _, op := range since {
		if op.Kind != Forget {
			continue
		}
		if score, found := v.LinksOf(op.Of).Marker(op.From); found {
			op.Kind, op.Score = Mark, score
			ops = append(ops, op)
		}
	}
	return ops
}
