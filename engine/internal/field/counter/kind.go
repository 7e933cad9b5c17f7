// Package counter is the kind of field that holds an item's events, and the windows and decays that are
// worked out from them.
//
// Each row has a history: its events summed by step, and a sum for each decay. That is all that is saved.
// Each window and decay has a sorted set of scores, as a number has, so queries cost the same. One more
// sorted set has the time at which each row's oldest step leaves a window, so expiry visits only the rows
// that it changes.
//
// Nothing here reads the clock. The time comes with each write, and never goes back.
package counter

import (
	"errors"

	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/sorted"
)

// The kinds. Their IDs are stored in files and cursors, and must never change. A window or a decay is a
// member of a counter, and takes no type because it cannot be declared by itself.
var (
	Kind = &field.Kind{
		ID:      8,
		Name:    "counter",
		Traits:  field.Traits{Counter: true},
		Types:   []value.Type{value.Int},
		Indexer: indexer{},
	}
	WindowKind = &field.Kind{ID: 9, Name: "window", Traits: field.Traits{Sortable: true, Scored: true, Derived: true}}
	DecayKind  = &field.Kind{ID: 10, Name: "decay", Traits: field.Traits{Sortable: true, Derived: true}}
)

// The N of a counter's key says what its S holds. These numbers are stored in logs, and must never change.
const (
	historyKey = 0 // a layout, and a history in that layout, which replaces the item's
	eventKey   = 1 // a time and an amount, which are added to the item's history
)

type indexer struct{}

func (indexer) Key(*field.Def, value.Value) (sorted.Key, bool, error) {
	return sorted.Key{}, false, errors.New("a counter holds events, and no single value")
}

func (indexer) CheckKey(key sorted.Key) error {
	if key.N == eventKey {
		_, err := eventOf(key)
		return err
	}
	l, text, err := splitHistoryKey(key, nil)
	if err != nil {
		return err
	}
	return l.check(text)
}

func (indexer) Empty(def *field.Def) field.Index { return newIndex(layoutOf(def), def.Retained) }

func (indexer) NewBuilder(def *field.Def, _ int) field.Builder {
	return &builder{index: newIndex(layoutOf(def), def.Retained)}
}

// Members implements [field.Composite].
func (indexer) Members(def *field.Def) ([]field.Def, error) {
	measures, err := parseParams(def.Params)
	if err != nil {
		return nil, err
	}
	members := make([]field.Def, len(measures))
	for i, m := range measures {
		members[i] = field.Def{Name: m.Name, Kind: WindowKind, Type: value.Int, Params: Params([]Measure{m})}
		if m.IsDecay {
			members[i].Kind = DecayKind
			members[i].Type = value.Uint
		}
	}
	return members, nil
}
