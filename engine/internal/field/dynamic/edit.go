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
	e := editor{group: g, edit: edit}
	return e.apply(batch)
}

// An editor applies one batch of writes to a group.
type editor struct {
	*group
	edit    *index.Edit
	touched map[string]uint32 // the number of each name that the batch may have changed the shape of

	setsOpened int // to find the values that the batch replaced; tests assert it
}

func (e *editor) apply(batch field.Batch) error {
	e.touched = map[string]uint32{}
	e.learnNames(batch)
	if e.Len() > MaxNames {
		return errTooManyNames
	}
	e.initRows(batch.Writes)
	e.clearRows(batch.Writes)
	e.addValues(batch)
	e.convert(batch.IDs.Rows())
	return nil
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

// initRows tells each column of the rows that are new.
func (e *editor) initRows(writes []field.Write) {
	if e.withColumn.Len() == 0 {
		return
	}
	var newRows []uint32
	for _, w := range writes {
		if w.NewRow {
			newRows = append(newRows, w.Row)
		}
	}
	if len(newRows) == 0 {
		return
	}
	for _, number := range e.withColumn.AppendRows(nil) {
		e.tags(number).InitRows(e.edit, newRows)
		e.touched[e.members.Get(number).def.Name] = number // more rows may leave its column too empty
	}
}

// clearRows leaves the rows that are put or deleted with no value under any name.
func (e *editor) clearRows(writes []field.Write) {
	rowsByName := map[uint32][]uint32{}
	var numbers []uint32
	for _, w := range writes {
		if w.Kind == mutation.Set || w.NewRow {
			continue
		}
		numbers = e.byRow.appendNumbers(numbers[:0], w.Row)
		e.setsOpened += len(numbers)
		for _, number := range numbers {
			if e.members.Get(number).tags.Members().Contains(w.Row) {
				rowsByName[number] = append(rowsByName[number], w.Row)
			}
		}
	}
	for number, rows := range rowsByName {
		slices.Sort(rows)
		cells, sets := e.tags(number).Remove(e.edit, slices.Compact(rows))
		e.cells -= cells
		e.setsOpened += sets
	}
}

// addValues gives the rows that are put their values, and notes the names of each.
func (e *editor) addValues(batch field.Batch) {
	var numbers []uint32
	for _, w := range batch.Writes {
		if w.Kind == mutation.Set {
			continue
		}
		numbers = numbers[:0]
		for _, cell := range w.Named {
			if cell.Field != batch.Position {
				continue
			}
			number := e.touched[cell.Name]
			numbers = append(numbers, number)
			added := e.tags(number).Add(e.edit, w.Row, cell.Value)
			if added {
				e.cells++
			}
		}
		e.byRow.set(e.edit, w.Row, numbers)
	}
}

// convert changes the layout of each touched name, if its values now call for that.
func (e *editor) convert(rows int) {
	for _, number := range e.touched {
		if e.members.Get(number).tags.NeedsConverting(rows) {
			e.tags(number).Convert(rows)
		}
		if e.members.Get(number).tags.HasColumn() {
			e.withColumn.Add(e.edit, number)
		} else {
			e.withColumn.Remove(e.edit, number)
		}
	}
}
