package measure

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/harmony"
	"github.com/shortlist/shortlist/engine/internal/plan"
	"github.com/shortlist/shortlist/engine/internal/schema"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/engine/internal/store"
	"github.com/shortlist/shortlist/engine/internal/value"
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

// Equate says that values of a field mean the same as the first, whose name their line in a result
// takes. No item need have them yet. Like all writes of links, it is one transaction.
func (s *Store[K]) Equate(field, value string, same ...string) error {
	return s.linkValues(state.Equates, field, value, same)
}

// Include says that a value of a field covers others, and not the reverse. They keep their own lines
// in a result. Values that come to cover each other mean the same, and share a line.
func (s *Store[K]) Include(field, value string, covered ...string) error {
	return s.linkValues(state.Includes, field, value, covered)
}

// EquateMeasures says that measures are wordings of one question, so each counts all their answers.
func (s *Store[K]) EquateMeasures(measure string, same ...string) error {
	return s.linkMeasures(state.EquatesMeasure, measure, same)
}

// IncludeMeasure says that a measure counts the answers to others, and not the reverse. The links
// between their values apply to it too.
func (s *Store[K]) IncludeMeasure(measure string, covered ...string) error {
	return s.linkMeasures(state.IncludesMeasure, measure, covered)
}

func (s *Store[K]) linkValues(kind state.LinkKind, field, from string, to []string) error {
	return s.write(to, func(tx *store.Tx) error {
		def, err := linkable(tx.Version(), field)
		if err != nil {
			return err
		}
		return link(tx, state.LinksID{Kind: kind, Name: field}, from, to, func(text string) (state.Key, error) {
			key, err := state.CheckTag(def, value.Of(text))
			if err != nil {
				return key, fault.Query("a value of %s: %w", fault.Quote(field), err)
			}
			return key, nil
		})
	})
}

func (s *Store[K]) linkMeasures(kind state.LinkKind, from string, to []string) error {
	return s.write(to, func(tx *store.Tx) error {
		first, err := linkable(tx.Version(), from)
		if err != nil {
			return err
		}
		return link(tx, state.LinksID{Kind: kind}, from, to, func(name string) (state.Key, error) {
			def, err := linkable(tx.Version(), name)
			return harmony.MeasureKey(name), cmp.Or(err, plan.Linkable(first, def))
		})
	})
}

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

// linkable returns the definition of a field that can have links. Before the items are indexed, a
// dynamic name cannot be told from a slip, and any is taken.
func linkable(v *state.Version, name string) (schema.Field, error) {
	def, defined := v.Schema.Definition(name)
	if defined {
		if err := schema.CheckName(name); err != nil {
			return def, fault.Query("%w", err)
		}
	}
	if !defined || v.Live.Len() > 0 && !harmony.OfMeasures(v).Has(harmony.MeasureKey(name)) {
		if _, err := v.Field(name); err != nil && !errors.Is(err, fault.ErrNotBuilt) {
			return def, err
		}
	}
	return def, plan.Linkable(def, def)
}

func link(tx *store.Tx, id state.LinksID, from string, to []string, keyOf func(string) (state.Key, error)) (err error) {
	op := state.LinkOp{Kind: state.Link, Of: id, Field: id.Name}
	if op.From, err = keyOf(from); err != nil {
		return err
	}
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
		if harmony.BothWays(id.Kind) {
			unlink(tx, id, key, op.From) // the later call decides the name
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
		oneWay, bothWays := state.LinksID{Kind: state.Includes, Name: field}, state.LinksID{Kind: state.Equates, Name: field}
		if field == "" {
			oneWay.Kind, bothWays.Kind = state.IncludesMeasure, state.EquatesMeasure
		}
		// The field may be gone, and its links must still be removable.
		def, _ := tx.Version().Schema.Definition(field)
		keyOf := func(text string) state.Key {
			if key, err := state.CheckTag(def, value.Of(text)); err == nil {
				return key
			}
			return harmony.MeasureKey(text)
		}
		a, b := keyOf(from), keyOf(to)
		if !slices.Contains([]bool{unlink(tx, oneWay, a, b), unlink(tx, bothWays, a, b), unlink(tx, bothWays, b, a)}, true) {
			return fmt.Errorf("the link from %s to %s: %w", fault.Quote(from), fault.Quote(to), fault.ErrNotFound)
		}
		return nil
	})
}

// unlink removes one edge, and reports whether it was there.
func unlink(tx *store.Tx, id state.LinksID, from, to state.Key) bool {
	if !tx.Linked(id, from, to) {
		return false
	}
	tx.ApplyLinks(state.LinkOp{Kind: state.Unlink, Of: id, Field: id.Name, From: from, To: []state.Key{to}})
	return true
}

// Links returns every link as it was given, in order of field and then of values. It is never nil.
func (s *Store[K]) Links() ([]Link, error) {
	view := s.current()
	if err := view.Usable(); err != nil {
		return nil, err
	}
	links := []Link{}
	for _, l := range view.Version.Links {
		if l.Kind == state.Follows {
			continue
		}
		for from, to := range l.Edges() {
			links = append(links, Link{l.Name, value.OfTag(from).String(), value.OfTag(to).String(), harmony.BothWays(l.Kind)})
		}
	}
	slices.SortStableFunc(links, func(a, b Link) int {
		return cmp.Or(cmp.Compare(a.Field, b.Field), cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To))
	})
	return links, nil
}
