package state

import (
	"slices"
	"strings"

	"github.com/shortlist/shortlist/engine/internal/schema"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// A namesEdit is one batch of writes to a dynamic field.
type namesEdit struct {
	*Names
	e       *index.Edit
	numbers map[string]uint32 // of the names in the batch
}

// applyNames is applyTo for a dynamic field. Names are learnt from all the operations, even undone
// ones, since a replay of the log sees several transactions as one.
func (f *Field) applyNames(e *index.Edit, place int, ops []Op, steps []step, rows int) {
	n := namesEdit{Names: &f.Names, e: e, numbers: map[string]uint32{}}
	for i := range ops {
		for _, a := range ops[i].Answers {
			if _, met := n.numbers[a.Name]; a.Field == place && !met {
				n.learn(f.Field, a.Name)
			}
		}
	}
	var fresh, replaced []uint32
	for _, s := range steps {
		if s.fresh {
			fresh = append(fresh, s.row)
		} else if s.Kind != Set {
			replaced = append(replaced, s.row)
		}
	}
	if len(fresh)+len(replaced) > 0 {
		n.clear(fresh, index.Of(replaced))
	}
	for _, s := range steps {
		for _, a := range s.Answers {
			if a.Field == place {
				n.add(n.edit(n.numbers[a.Name]), s.row, a.Value)
			}
		}
	}
	for _, number := range n.numbers {
		n.reshape(number, rows)
	}
}

func (n *namesEdit) learn(def schema.Field, name string) {
	number, added := n.names.Add(n.e, sorted.Key{S: name})
	if n.numbers[name] = number; added {
		*n.fields.Edit(n.e, number) = newNamed(n.e, def, strings.Clone(name))
	}
}

func (n *namesEdit) edit(number uint32) *Tags {
	f := n.fields.Get(number)
	if f.owner != n.e {
		f = &named{Field: f.Field, owner: n.e}
		*n.fields.Edit(n.e, number) = f
	}
	return &f.Tags
}

// clear leaves some rows with no answers.
func (n *namesEdit) clear(fresh []uint32, replaced index.Set) {
	listed := replaced.AppendRows(nil)
	var answered []uint32
	for number := range uint32(n.Len()) {
		t := &n.fields.Get(number).Tags
		if !t.bare && len(fresh) > 0 {
			t = n.edit(number)
			n.numbers[n.fields.Get(number).Name] = number
			for _, row := range fresh {
				t.one.Set(n.e, row, 0)
			}
		}
		if answered = appendCommon(answered[:0], t.members, replaced, listed); len(answered) > 0 {
			n.remove(n.edit(number), answered)
		}
	}
}

// appendCommon appends the rows that two sets share, reading the smaller. The second is also listed.
func appendCommon(dst []uint32, set, other index.Set, listed []uint32) []uint32 {
	if len(listed) == 0 {
		return dst
	}
	if len(listed) < set.Len() {
		return set.Sift(slices.Grow(dst, len(listed)), listed, true)
	}
	dst = set.AppendRows(dst)
	return other.Sift(dst, dst, true)
}

// remove takes away all the answers of some rows, which ascend and each have one.
func (n *namesEdit) remove(t *Tags, rows []uint32) {
	set := index.Of(rows)
	var having []uint32
	for number := 0; t.bare && number < t.Values.Rows(); number++ {
		having = appendCommon(having[:0], t.Set(uint32(number)), set, rows)
		for _, row := range having {
			t.remove(n.e, uint32(number), row)
		}
		n.answers -= len(having)
	}
	for _, row := range rows {
		if t.members.Remove(n.e, row); !t.bare {
			number, _ := t.Number(row)
			t.remove(n.e, number, row)
			t.one.Set(n.e, row, 0)
			n.answers--
		}
	}
}

func (n *namesEdit) add(t *Tags, row uint32, value sorted.Key) {
	number, _ := t.Values.Add(n.e, value)
	if t.members.Contains(row) {
		if t.Set(number).Contains(row) {
			return
		}
		t.many, t.bare, t.one = true, true, index.Column{}
	}
	t.add(n.e, number, row)
	t.members.Add(n.e, row)
	if n.answers++; !t.bare {
		t.one.Set(n.e, row, uint64(number)+1)
	}
}

// reshape gives a name a column, or takes it away, if its answers have come to call for that.
func (n *namesEdit) reshape(number uint32, rows int) {
	if t := &n.fields.Get(number).Tags; t.wantsColumn(rows) != t.bare {
		return
	}
	t := n.edit(number)
	if t.bare, t.one = !t.bare, (index.Column{}); !t.bare {
		sets := make([][]uint32, t.Values.Rows())
		for number := range sets {
			sets[number] = t.Set(uint32(number)).AppendRows(nil)
		}
		t.one = numbersByRow(rows, sets)
	}
}
