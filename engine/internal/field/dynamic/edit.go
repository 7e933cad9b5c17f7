package dynamic

import (
	"slices"
	"strings"

	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/field/tag"
	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

func (g *group) Clone() field.Index { return new(*g) }

func (g *group) Apply(edit *index.Edit, batch field.Batch) error {
	e := editor{group: g, edit: edit, touched: map[string]uint32{}}
	e.learnNames(batch)
	if g.Len() > MaxNames {
		return errTooManyNames
	}
	e.clearRows(batch.Writes)
	e.addValues(batch)
	e.convert(batch.IDs.Rows())
	return nil
}

// An editor applies one batch of writes to a group.
type editor struct {
	*group
	edit    *index.Edit
	touched map[string]uint32 // the number of each name that the batch may have changed the shape of
}

// tags returns the editor's own copy of the field with a name's number.
func (e *editor) tags(number uint32) *tag.Sparse {
	m := e.members.Get(number)
	if m.owner != e.edit {
		m = new(*m)
		m.owner = e.edit
		*e.members.Edit(e.edit, number) = m
	}
	return &m.tags
}

// learnNames adds the batch's new names. It takes them from every operation, even one that a later one
// undoes, because a replay of the log sees several transactions as one batch.
func (e *editor) learnNames(batch field.Batch) {
	for i := range batch.Ops {
		for _, cell := range batch.Ops[i].Named {
			if _, known := e.touched[cell.Name]; known || cell.Field != batch.Position {
				continue
			}
			number, added := e.names.Add(e.edit, sorted.Key{S: cell.Name})
			e.touched[cell.Name] = number
			if added {
				*e.members.Edit(e.edit, number) = e.newMember(strings.Clone(cell.Name), e.edit)
			}
		}
	}
}

// clearRows leaves the rows that are put or deleted with no value under any name.
func (e *editor) clearRows(writes []field.Write) {
	var newRows, oldRows []uint32
	for _, w := range writes {
		if w.NewRow {
			newRows = append(newRows, w.Row)
		} else if w.Kind != mutation.Set {
			oldRows = append(oldRows, w.Row)
		}
	}
	if len(newRows) == 0 && len(oldRows) == 0 {
		return
	}
	slices.Sort(oldRows)
	oldSet := index.Of(oldRows)

	var found []uint32
	for number := range uint32(e.Len()) {
		m := e.members.Get(number)
		if len(newRows) > 0 && !m.tags.SetsOnly() {
			e.tags(number).InitRows(e.edit, newRows)
			e.touched[m.def.Name] = number // more rows may leave its column too empty
		}
		found = m.tags.MembersAmong(found, oldSet, oldRows)
		if len(found) > 0 {
			e.cells -= e.tags(number).Remove(e.edit, found)
		}
	}
}

func (e *editor) addValues(batch field.Batch) {
	for _, w := range batch.Writes {
		for _, cell := range w.Named {
			if cell.Field != batch.Position {
				continue
			}
			added := e.tags(e.touched[cell.Name]).Add(e.edit, w.Row, cell.Value)
			if added {
				e.cells++
			}
		}
	}
}

// convert gives each touched name a column, or takes it away, if its values now call for that.
func (e *editor) convert(rows int) {
	for _, number := range e.touched {
		if e.members.Get(number).tags.NeedsConverting(rows) {
			e.tags(number).Convert(rows)
		}
	}
}
