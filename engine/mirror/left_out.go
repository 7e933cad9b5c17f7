package mirror

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/shortlist/shortlist/engine"
)

const (
	// maxLeftOut bounds each of the two kinds of item that are left out.
	maxLeftOut = 1000
	// retriesPerMark bounds the queries that bad rows add to each check, and to each CatchUp.
	retriesPerMark = 16
)

// leftOut has the items that are not in the index as the database has them, by id.
type leftOut map[string]leftOutItem

type leftOutItem struct {
	*engine.ItemError
	// unreadable is set if ByID failed on it. The position has moved past its change, so only this entry
	// says that it must be read again.
	unreadable bool
}

// add notes an item that cannot be indexed, unless the list is full. Forgetting one loses only the report.
func (l leftOut) add(bad *engine.ItemError) {
	if len(l) < maxLeftOut {
		l[bad.ID] = leftOutItem{ItemError: bad}
	}
}

// addUnreadable notes an item whose row cannot be read. That must not be forgotten, so too many are an error.
func (l leftOut) addUnreadable(id string, cause error) error {
	if len(l.unreadable()) >= maxLeftOut {
		return fmt.Errorf("more than %d rows cannot be read: %w", maxLeftOut, cause)
	}
	l[id] = leftOutItem{ItemError: &engine.ItemError{ID: id, Err: cause}, unreadable: true}
	return nil
}

func (l leftOut) ids() []string { return slices.Sorted(maps.Keys(l)) }

// unreadable returns the ids of the rows that cannot be read, in an order that differs from call to call.
func (l leftOut) unreadable() []string {
	var ids []string
	for id, item := range l {
		if item.unreadable {
			ids = append(ids, id)
		}
	}
	return ids
}

func (l leftOut) someUnreadable() []string {
	ids := l.unreadable()
	return ids[:min(len(ids), retriesPerMark)]
}

func (l leftOut) equal(other leftOut) bool { return maps.Equal(l, other) }

func (l leftOut) errors() []*engine.ItemError {
	var errs []*engine.ItemError
	for _, id := range l.ids()[:min(len(l), maxLeftOut)] {
		errs = append(errs, l[id].ItemError)
	}
	return errs
}

// newSince returns the errors of the items that an earlier list lacks.
func (l leftOut) newSince(earlier leftOut) []*engine.ItemError {
	return slices.DeleteFunc(l.errors(), func(bad *engine.ItemError) bool { return earlier[bad.ID].ItemError != nil })
}

// A leftOutEntry is an item as it is saved.
type leftOutEntry struct {
	ID         []byte `json:"id"` // JSON would mangle a text that is not UTF-8
	Field      string `json:"field,omitempty"`
	Cause      string `json:"cause"`
	Unreadable bool   `json:"unreadable,omitempty"`
}

func (l leftOut) records() []leftOutEntry {
	entries := []leftOutEntry{}
	for _, id := range l.ids() {
		item := l[id]
		entries = append(entries, leftOutEntry{ID: []byte(id), Field: item.Field, Cause: item.Err.Error(), Unreadable: item.unreadable})
	}
	return entries
}

func (s saved) leftOut() leftOut {
	l := leftOut{}
	for _, entry := range load[[]leftOutEntry](s, leftOutRecord) {
		bad := &engine.ItemError{ID: string(entry.ID), Field: entry.Field, Err: errors.New(entry.Cause)}
		l[bad.ID] = leftOutItem{ItemError: bad, unreadable: entry.Unreadable}
	}
	return l
}
