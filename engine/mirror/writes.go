package mirror

import (
	"slices"

	"github.com/shortlist/shortlist/engine/internal/link"
	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/engine/internal/store"
	"github.com/shortlist/shortlist/sorted"
)

// writes is an observer that notes which items and readers are written. Its fields may be read only once
// it has stopped observing.
type writes struct {
	feed    string // "" to note items
	written map[sorted.Key]bool
	all     bool // the whole content was replaced
}

func (m *Mirror) watchWrites() *writes {
	w := &writes{feed: m.saved.feed, written: map[sorted.Key]bool{}}
	m.collection.Observe(w)
	return w
}

// Committed implements [store.Observer].
func (w *writes) Committed(commit store.Commit) {
	if w.feed == "" {
		w.all = w.all || commit.Cause == store.CauseRebuild || commit.Cause == store.CauseRestore
		for _, op := range commit.Change.Ops {
			w.written[op.ID] = true
		}
		return
	}
	for _, op := range commit.Change.Links {
		if op.Of == (link.ID{Kind: link.Follows, Name: w.feed}) && op.Kind != link.Mark {
			w.all = w.all || op.Kind == link.Replace
			w.written[op.From] = true
		}
	}
}

// omitFrom returns an edit without the items and readers that were written.
func (w *writes) omitFrom(e edit) edit {
	e.ops = slices.DeleteFunc(e.ops, func(op mutation.Op) bool { return w.written[op.ID] })
	e.follows = slices.DeleteFunc(e.follows, func(op link.Op) bool { return w.written[op.From] })
	return e
}
