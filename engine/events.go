package engine

import (
	"errors"
	"iter"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/bulk"
	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/seam"
	"github.com/shortlist/shortlist/engine/internal/store"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/sorted"
)

// Events are what a [Counter] with no getter holds for one item.
type Events struct {
	Counter string
	// ID is the item's, as text.
	ID string
	// Data has the sums of its steps and decays, in a form that only [DB.ImportEvents] reads.
	Data []byte
}

// ExportEvents yields the events of a collection's counters that have no getter, as of one moment. No
// rebuild could bring those back. An error is the last thing yielded.
func (db *DB) ExportEvents(collection string) iter.Seq2[Events, error] {
	return func(yield func(Events, error) bool) {
		view, err := db.View(collection)
		if err == nil {
			err = seam.Open(view).Usable()
		}
		if err != nil {
			yield(Events{}, err)
			return
		}
		v := seam.Open(view).Version
		for f := range v.Counters() {
			if !f.Retained {
				continue
			}
			ids := f.Counter().AbsentIDs()
			for row := range bulk.InOrder(&v.IDs) {
				ids = append(ids, v.IDs.Key(row))
			}
			slices.SortFunc(ids, sorted.Key.Compare)
			for _, id := range ids {
				history, found := f.Counter().History(&v.IDs, id)
				if found && !yield(Events{Counter: f.Name, ID: value.OfID(v.Schema.ID, id).String(), Data: []byte(history.S)}, nil) {
					return
				}
			}
		}
	}
}

// ImportEvents gives items the events that [DB.ExportEvents] yielded, in place of any that they have, as one
// transaction. The counter's windows and decays may differ. The events of an item that is missing wait for it.
func (db *DB) ImportEvents(collection string, events ...Events) error {
	c, err := db.store.Collection(collection)
	if err != nil {
		return err
	}
	return c.Update(func(tx *store.Tx) error {
		for _, e := range events {
			if err := importEvents(tx, e); err != nil {
				return &ItemError{ID: e.ID, Field: e.Counter, Err: err}
			}
		}
		return nil
	})
}

func importEvents(tx *store.Tx, e Events) error {
	s := tx.Version().Schema
	def, found := s.Definition(e.Counter)
	if !found {
		return s.Unknown(e.Counter)
	}
	if !def.Retained {
		return fault.Query("it is not a counter with no getter")
	}
	id, possible, err := value.ID(s.ID, value.Of(e.ID))
	if err != nil {
		return err
	}
	if !possible || len(id.S) > value.MaxLength {
		return errors.New("its id is out of range")
	}
	history := sorted.Key{S: string(e.Data)}
	if err := def.Kind.CheckKey(history); err != nil {
		return err
	}
	return tx.SetRetained(id, e.Counter, history)
}
