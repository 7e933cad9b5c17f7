package state

import (
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// Postings give each value a number and a set of rows. A value is forgotten with its last row.
type Postings struct {
	Values sorted.Keys
	sets   index.Array[index.Set] // by number
}

// Set returns the rows that have the value with this number.
func (p *Postings) Set(number uint32) index.Set { return p.sets.Get(number) }

// load fills empty Postings. Values ascend, and rows[i], which must not be empty, are the rows of values[i].
func (p *Postings) load(values []sorted.Key, rows [][]uint32) (err error) {
	e := new(index.Edit)
	for number := range rows {
		*p.sets.Edit(e, uint32(number)) = index.Of(rows[number])
	}
	p.Values, err = sorted.LoadKeys(values)
	return err
}

func (p *Postings) add(e *index.Edit, number, row uint32) { p.sets.Edit(e, number).Add(e, row) }

// remove takes a row from a value, and reports whether that was its last.
func (p *Postings) remove(e *index.Edit, number, row uint32) (forgotten bool) {
	set := p.sets.Edit(e, number)
	if set.Remove(e, row); set.Len() == 0 {
		p.Values.Remove(e, p.Values.Key(number))
	}
	return set.Len() == 0
}

func (p *Postings) bytes() int {
	return p.Values.Bytes() + p.sets.Bytes(func(s *index.Set) int { return s.Bytes() })
}
