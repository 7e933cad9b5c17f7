package counter

import (
	"maps"
	"slices"
	"strings"

	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// An editor changes a clone of an index, at one time.
type editor struct {
	*counterIndex
	edit *index.Edit
	ids  *sorted.Keys
	now  int64

	// Space that is reused from row to row.
	history history
	text    []byte
	scored  []uint64
}

func (x *counterIndex) Apply(edit *index.Edit, batch field.Batch) error {
	e := editor{counterIndex: x, edit: edit, ids: batch.IDs, now: batch.Now}
	if !x.retained {
		for _, w := range batch.Writes {
			if err := e.write(w, batch.Position); err != nil {
				return err
			}
		}
		return nil
	}

	// A Put does not replace retained events, so even the operations that it undoes for other fields count.
	// An id that is deleted and put again keeps its row throughout, and one that is new has it already.
	for i := range batch.Ops {
		if err := e.writeRetained(&batch.Ops[i], batch.Position); err != nil {
			return err
		}
	}
	return nil
}

// write applies an operation to a counter whose events come with each Put.
func (e *editor) write(w field.Write, position int) error {
	cells := w.CellsOf(position)
	switch {
	case len(cells) > 0:
		return e.set(w.Row, cells[0].Value)
	case w.Kind == mutation.Put:
		e.setHistory(w.Row, "")
	case w.Kind == mutation.Delete:
		e.remove(w.Row)
	}
	return nil
}

func (e *editor) writeRetained(op *mutation.Op, position int) error {
	row, hasRow := e.ids.Row(op.ID)
	present := hasRow && e.Members().Contains(row)
	_, wasLeftOut := e.absent[op.ID]
	switch op.Kind {
	case mutation.Put:
		// With no row, a later operation deletes the item. Its events wait among the absent until then.
		if !hasRow {
			e.setAbsent(op.ID, e.absent[op.ID])
		} else if !present {
			e.setHistory(row, e.absent[op.ID])
			e.deleteAbsent(op.ID)
		}
	case mutation.Delete:
		switch {
		case !op.LeftOut:
			e.deleteAbsent(op.ID)
		case present:
			e.setAbsent(op.ID, e.histories.Get(row))
		default:
			e.setAbsent(op.ID, e.absent[op.ID])
		}
		if present {
			e.remove(row)
		}
	case mutation.Set:
		cells := op.CellsOf(position)
		if len(cells) > 0 && present {
			return e.set(row, cells[0].Value)
		}
		if len(cells) > 0 && wasLeftOut {
			text, err := e.textAfter(e.absent[op.ID], cells[0].Value)
			e.setAbsent(op.ID, text)
			return err
		}
	}
	return nil
}

// textAfter returns a history's text after a key of either form.
func (e *editor) textAfter(text string, key sorted.Key) (string, error) {
	if key.N == eventKey {
		added, err := eventOf(key)
		if err != nil {
			return "", err
		}
		e.text, err = e.layout.record(e.text, text, added, e.now)
		return string(e.text), err
	}
	from, text, err := splitHistoryKey(key, e.layout)
	if err != nil {
		return "", err
	}
	return convert(text, from, e.layout, e.now)
}

// set applies a key of either form to a row.
func (e *editor) set(row uint32, key sorted.Key) error {
	text, err := e.textAfter(e.histories.Get(row), key)
	if err != nil {
		return err
	}
	if key.N != eventKey {
		e.setHistory(row, text)
		return nil
	}

	// One event changes each score by itself, so the rest of the history need not be read.
	added, _ := eventOf(key)
	e.histories.Set(e.edit, row, text)
	l := e.layout
	expiry := int64(never)
	for i, w := range l.windows {
		step := floorDiv(added.at, w.step)
		if step >= w.firstStep(e.now) {
			score, _ := e.scores[i].Score(row)
			e.scores[i].Put(e.edit, e.ids, row, score+uint64(added.amount))
			expiry = min(expiry, w.expiry(step))
		}
	}
	r := reader{rest: text}
	for i, halfLife := range l.halfLives {
		e.scores[len(l.windows)+i].Put(e.edit, e.ids, row, r.decay().score(halfLife))
	}
	if earlier, found := e.expiries.Score(row); expiry != never && (!found || expiry < value.Micros(earlier)) {
		e.setExpiry(row, expiry)
	}
	return nil
}

// setHistory gives a row a history, less what has expired, and works out its scores.
func (e *editor) setHistory(row uint32, text string) {
	e.history.decode(e.layout, text)
	e.history.trim(e.layout, e.now)
	e.text, _ = e.history.encode(e.text) // What fitted before it was trimmed still does.
	if string(e.text) != e.histories.Get(row) {
		e.histories.Set(e.edit, row, string(e.text))
	}
	var expiry int64
	e.scored, expiry = e.appendScores(e.scored[:0], &e.history, e.now)
	for i, score := range e.scored {
		e.scores[i].Put(e.edit, e.ids, row, score)
	}
	e.setExpiry(row, expiry)
}

func (e *editor) setExpiry(row uint32, expiry int64) {
	if expiry == never {
		e.expiries.Remove(e.edit, e.ids, row)
		return
	}
	e.expiries.Put(e.edit, e.ids, row, intScore(expiry))
	e.firstExpiry = min(e.firstExpiry, expiry)
}

func (e *editor) remove(row uint32) {
	if e.histories.Get(row) != "" {
		e.histories.Set(e.edit, row, "")
	}
	for i := range e.scores {
		e.scores[i].Remove(e.edit, e.ids, row)
	}
	e.expiries.Remove(e.edit, e.ids, row)
}

func (e *editor) setAbsent(id sorted.Key, text string) {
	e.ownAbsent()
	e.absent[id] = strings.Clone(text) // The text may be part of a block of many rows.
}

func (e *editor) deleteAbsent(id sorted.Key) {
	if _, found := e.absent[id]; found {
		e.ownAbsent()
		delete(e.absent, id)
	}
}

func (e *editor) ownAbsent() {
	if e.absentOwner != e.edit {
		shared := e.absent
		e.absent = make(map[sorted.Key]string, len(shared)+1)
		maps.Copy(e.absent, shared)
		e.absentOwner = e.edit
	}
}

func (x *counterIndex) AbsentIDs() []sorted.Key {
	return slices.SortedFunc(maps.Keys(x.absent), sorted.Key.Compare)
}
