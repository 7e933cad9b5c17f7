package codec

import (
	"github.com/shortlist/shortlist/engine/internal/schema"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/engine/internal/wire"
)

// A JournalPosition is a place between two changes of a job's journal. The zero value is its start.
type JournalPosition struct {
	offset int
	schema *schema.Schema // of the change before, or nil
	format wire.Format    // of that schema
}

// ReadJournal decodes a journal from a position, until it ends or at least maxOps operations on items are
// read. It joins the neighbours that have one schema, and gives every change that it returns a Schema.
func ReadJournal(journal []byte, from JournalPosition, maxOps int) (changes []state.Change, next JournalPosition, err error) {
	d := wire.NewDecoder(journal[from.offset:])
	last := from.schema
	if last != nil {
		d.Format = from.format
	}
	for ops := 0; d.More() && ops < maxOps; {
		c := readChange(d, last, new(schemaCache))
		if err := d.Err(); err != nil {
			return nil, from, err
		}
		ops += len(c.Ops)
		if len(changes) > 0 && last.Equal(c.Schema) {
			changes[len(changes)-1].Extend(c)
		} else {
			changes = append(changes, c)
			last = c.Schema
		}
	}
	return changes, JournalPosition{offset: len(journal) - d.Len(), schema: last, format: d.Format}, nil
}
