package counter

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/shortlist/shortlist/engine/internal/bulk"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/engine/internal/wire"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// Scores depend on the time, which a builder and a decoder do not know. So they make an index with only its
// histories, and Fit completes it.

type builder struct {
	index     *counterIndex
	histories bulk.List[string]
}

func (b *builder) Add(cells []mutation.Cell, _ []mutation.NamedCell) error {
	if len(cells) == 0 {
		b.histories.Append("")
		return nil
	}
	_, text, err := splitHistoryKey(cells[0].Value, b.index.layout)
	b.histories.Append(strings.Clone(text))
	return err
}

func (b *builder) Build(_ context.Context, _ *sorted.Keys, items []uint32) (field.Index, error) {
	b.index.histories = index.TextsOf(len(items), func(row uint32) string { return b.histories.At(int(items[row])) })
	return b.index, nil
}

func (x *counterIndex) Fit(def *field.Def, to field.Items) (field.Counter, error) {
	l := x.layout.union(layoutOf(def))
	if l.encoded == x.layout.encoded && x.retained == def.Retained && x.Members().Len() == to.Live.Len() {
		return x, nil
	}
	ofRow := func(row uint32) string { return x.histories.Get(row) }
	return x.reload(def, to, ofRow, x.absent)
}

func (x *counterIndex) MoveTo(def *field.Def, to field.Items, absent []sorted.Key, from *sorted.Keys, oldID func(sorted.Key) sorted.Key) (field.Counter, error) {
	ofRow := func(row uint32) string { return x.historyOf(from, oldID(to.IDs.Key(row))) }
	ofAbsent := make(map[sorted.Key]string, len(absent))
	for _, id := range absent {
		ofAbsent[id] = x.historyOf(from, oldID(id))
	}
	return x.reload(def, to, ofRow, ofAbsent)
}

// reload returns an index of some items and absent ids, given their histories in this index's layout. It
// serves a definition and whatever this index does, since another server may still need that.
func (x *counterIndex) reload(def *field.Def, to field.Items, ofRow func(uint32) string, absent map[sorted.Key]string) (_ field.Counter, err error) {
	l := x.layout.union(layoutOf(def))
	next := newIndex(l, def.Retained)
	next.absent = map[sorted.Key]string{}
	var h history
	var encoded []byte
	// load leaves a history in h, trimmed, and returns its text.
	load := func(text string) string {
		text, convertErr := convert(text, x.layout, l, to.Now)
		err = cmp.Or(err, convertErr)
		h.decode(l, text)
		h.trim(l, to.Now)
		encoded, _ = h.encode(encoded) // What fitted before it was trimmed still does.
		return string(encoded)
	}
	for id, kept := range absent {
		_, present := to.IDs.Row(id)
		if text := load(kept); text != "" && !present {
			next.absent[id] = text
		}
	}

	columns := newColumns(len(next.scores), to.Live.Len())
	next.histories = index.TextsOf(to.IDs.Rows(), func(row uint32) string {
		if !to.Live.Contains(row) {
			return ""
		}
		text := load(ofRow(row))
		columns.add(next, row, &h, to.Now)
		return text
	})
	if err != nil {
		return nil, err
	}
	return next, columns.load(next, to.IDs)
}

// columns collect the scores and expiries of all rows, to be sorted in bulk.
type columns struct {
	rows     []uint32
	scores   [][]uint64
	expiring []uint32
	expiries []uint64
	scored   []uint64 // of one row
}

func newColumns(sets, rows int) *columns {
	c := &columns{rows: make([]uint32, 0, rows), scores: make([][]uint64, sets)}
	for i := range c.scores {
		c.scores[i] = make([]uint64, 0, rows)
	}
	return c
}

func (c *columns) add(x *counterIndex, row uint32, h *history, now int64) {
	var expiry int64
	c.scored, expiry = x.appendScores(c.scored[:0], h, now)
	c.rows = append(c.rows, row)
	for i, score := range c.scored {
		c.scores[i] = append(c.scores[i], score)
	}
	if expiry != never {
		c.expiring = append(c.expiring, row)
		c.expiries = append(c.expiries, intScore(expiry))
		x.firstExpiry = min(x.firstExpiry, expiry)
	}
}

func (c *columns) load(x *counterIndex, ids *sorted.Keys) (err error) {
	for i, scores := range c.scores {
		x.scores[i], err = sorted.Load(ids, slices.Clone(c.rows), scores)
		if err != nil {
			return err
		}
	}
	x.expiries, err = sorted.Load(ids, c.expiring, c.expiries)
	return err
}

// Write writes the layout, each row's history, and then those of the absent ids.
func (x *counterIndex) Write(w *wire.Writer, ids *sorted.Keys) {
	w.Text(x.layout.encoded)
	for row := range bulk.InOrder(ids) {
		w.Text(x.histories.Get(row))
		if !w.Continue() {
			return
		}
	}
	w.Count(len(x.absent))
	for _, id := range x.AbsentIDs() {
		w.Key(id, wire.IntegerZero)
		w.Text(x.absent[id])
	}
}

func (indexer) Read(_ context.Context, def *field.Def, d *wire.Decoder, ids *sorted.Keys) (field.Index, error) {
	l, err := parseLayout(d.Text())
	if err != nil {
		return nil, err
	}
	readHistory := func() string {
		text := d.Text()
		d.Fail(l.check(text))
		return text
	}
	x := newIndex(l, def.Retained)
	x.histories = index.TextsOf(ids.Len(), func(uint32) string { return readHistory() })
	x.absent = map[sorted.Key]string{}
	for range d.Elements {
		id := d.Key(wire.IntegerZero)
		x.absent[id] = readHistory()
	}
	return x, d.Err()
}
