package measure

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/harmony"
	"github.com/shortlist/shortlist/engine/internal/link"
	"github.com/shortlist/shortlist/engine/internal/schema"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/engine/internal/store"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/sorted"
)

// A Link says that From covers To: whoever has To counts for From too. Links add up over any number
// of hops, and may form cycles.
type Link struct {
	// Field is the one whose values From and To are. If it is empty, they are measures.
	Field string `json:"field"`
	From  string `json:"from"`
	To    string `json:"to"`
	// BothWays is set if To also covers From.
	BothWays bool `json:"bothWays"`
}

// Equate says that values of a field mean the same as the first, whose name they are counted
// under. No item need have them yet. Like all writes of links, it is one transaction.
func (s *Store[K]) Equate(field, value string, same ...string) error {
	return s.linkValues(link.Equates, field, value, same)
}

// Include says that a value of a field covers others, and not the reverse. Each keeps its own count
// in a result. Values that come to cover each other mean the same, and share a count.
func (s *Store[K]) Include(field, value string, covered ...string) error {
	return s.linkValues(link.Includes, field, value, covered)
}

// EquateMeasures says that measures are wordings of one question, so each counts all their answers.
func (s *Store[K]) EquateMeasures(measure string, same ...string) error {
	return s.linkMeasures(link.EquatesMeasure, measure, same)
}

// IncludeMeasure says that a measure counts the answers to others, and not the reverse. The links
// between their values apply to it too.
func (s *Store[K]) IncludeMeasure(measure string, covered ...string) error {
	return s.linkMeasures(link.IncludesMeasure, measure, covered)
}

func (s *Store[K]) linkValues(kind link.Kind, name, from string, to []string) error {
	return s.write(to, func(tx *store.Tx) error {
		def, err := linkable(tx.Version(), name)
		if err != nil {
			return err
		}
		return addLinks(tx, link.ID{Kind: kind, Name: name}, from, to, func(text string) (sorted.Key, error) {
			key, err := def.LinkKey(value.Of(text))
			if err != nil {
				return key, fault.Query("a value of %s: %w", fault.Quote(name), err)
			}
			return key, nil
		})
	})
}

func (s *Store[K]) linkMeasures(kind link.Kind, from string, to []string) error {
	return s.write(to, func(tx *store.Tx) error {
		first, err := linkable(tx.Version(), from)
		if err != nil {
			return err
		}
		return addLinks(tx, link.ID{Kind: kind}, from, to, func(name string) (sorted.Key, error) {
			def, err := linkable(tx.Version(), name)
			if err != nil {
				return sorted.Key{}, err
			}
			return harmony.MeasureKey(name), harmony.CheckLinkable(&first, &def)
		})
	})
}

// write runs a transaction that links one value to those in a list.
func (s *Store[K]) write(to []string, write func(*store.Tx) error) error {
	if len(to) > expr.MaxValues {
		return fault.Query("%d links are more than the limit of %d in one call", len(to), expr.MaxValues)
	}
	view := s.current()
	if err := view.Usable(); err != nil {
		return err
	}
	return view.Collection.Update(write)
}

// linkable returns the definition of a field that can have links.
func linkable(v *state.Version, name string) (field.Def, error) {
	def, defined := v.Schema.Definition(name)
	if !defined {
		_, err := v.Field(name) // which says that it is unknown, and what was probably meant
		return def, err
	}
	if err := schema.CheckName(name); err != nil {
		return def, fault.Query("%w", err)
	}
	// A name under a prefix that no item has is probably mistyped, unless it already has links. Before any
	// items are indexed there is no telling, so any name is taken.
	if v.Live.Len() > 0 && !harmony.OfMeasures(v).Has(harmony.MeasureKey(name)) {
		if _, err := v.Field(name); err != nil && !errors.Is(err, fault.ErrNotBuilt) {
			return def, err
		}
	}
	return def, harmony.CheckLinkable(&def, &def)
}

// addLinks links one value to others. keyOf checks each of them, and returns its key.
func addLinks(tx *store.Tx, id link.ID, from string, to []string, keyOf func(string) (sorted.Key, error)) error {
	start, err := keyOf(from)
	if err != nil {
		return err
	}
	op := link.Op{Kind: link.Add, Of: id, Field: id.Name, From: start}
	if len(to) == 0 {
		return fault.Query("there is nothing to link %s to", fault.Quote(from))
	}
	for _, text := range to {
		key, err := keyOf(text)
		if err != nil {
			return err
		}
		if key != op.From {
			op.To = append(op.To, key)
		}
		if id.Kind.BothWays() {
			unlink(tx, id, key, op.From) // the direction names the class, and the later call decides it
		}
	}
	tx.ApplyLinks(op)
	return nil
}

// Unlink removes the link by which from covers to, whether it goes one way or both. For measures, field
// is empty. Other links may still lead from one to the other. If there is no such link, the error is
// [engine.ErrNotFound].
func (s *Store[K]) Unlink(field, from, to string) error {
	return s.write(nil, func(tx *store.Tx) error {
		oneWay := link.ID{Kind: link.Includes, Name: field}
		bothWays := link.ID{Kind: link.Equates, Name: field}
		if field == "" {
			oneWay.Kind = link.IncludesMeasure
			bothWays.Kind = link.EquatesMeasure
		}
		// The field may be gone, and its links must still be removable.
		def, _ := tx.Version().Schema.Definition(field)
		keyOf := func(text string) sorted.Key {
			if key, err := def.LinkKey(value.Of(text)); err == nil {
				return key
			}
			return harmony.MeasureKey(text)
		}
		start, end := keyOf(from), keyOf(to)
		included := unlink(tx, oneWay, start, end)
		equated := unlink(tx, bothWays, start, end)
		equatedBack := unlink(tx, bothWays, end, start)
		if !included && !equated && !equatedBack {
			return fmt.Errorf("the link from %s to %s: %w", fault.Quote(from), fault.Quote(to), fault.ErrNotFound)
		}
		return nil
	})
}

// unlink removes one edge, and reports whether it was there.
func unlink(tx *store.Tx, id link.ID, from, to sorted.Key) bool {
	if !tx.Linked(id, from, to) {
		return false
	}
	tx.ApplyLinks(link.Op{Kind: link.Remove, Of: id, Field: id.Name, From: from, To: []sorted.Key{to}})
	return true
}

// Links returns every link as it was given, in order of field and then of values. It is never nil.
func (s *Store[K]) Links() ([]Link, error) {
	view := s.current()
	if err := view.Usable(); err != nil {
		return nil, err
	}
	links := []Link{}
	for _, set := range view.Version.Links {
		if set.Kind == link.Follows {
			continue
		}
		for from, to := range set.Edges() {
			links = append(links, Link{
				Field:    set.Name,
				From:     value.OfTag(from).String(),
				To:       value.OfTag(to).String(),
				BothWays: set.Kind.BothWays(),
			})
		}
	}
	slices.SortStableFunc(links, func(a, b Link) int {
		return cmp.Or(cmp.Compare(a.Field, b.Field), cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To))
	})
	return links, nil
}
