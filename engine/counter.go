package engine

import (
	"fmt"
	"iter"
	"time"

	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/field/counter"
	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/engine/internal/seam"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/sorted"
)

// Counter holds an item's events, each a time and an amount, which may be negative. Queries use its windows
// and decays. The database expires events by itself, so nothing needs to run on a schedule.
//
// A Put or a rebuild replaces the events with those of get, and [Tx.Record] adds one. With a nil get, the
// events have no other source, and only deleting the item or a rebuild without it discards them. A window
// or decay that is added later then starts from the steps that are still kept.
func Counter[T any](name string, get func(T) iter.Seq2[time.Time, int], scores ...CounterScore) Field[T] {
	measures := make([]counter.Measure, len(scores))
	for i, s := range scores {
		measures[i] = s.measure
	}
	f := Field[T]{def: field.Def{Name: name, Kind: counter.Kind, Type: value.Int, Params: counter.Params(measures), Retained: get == nil}}
	if get == nil {
		f.read = func(T, *mutation.Op, target) error { return nil }
		return f
	}
	encoder := counter.NewEncoder(&f.def)
	f.read = func(item T, op *mutation.Op, to target) error {
		events := get(item)
		if events == nil {
			return nil
		}
		history, err := encoder.HistoryKey(events, to.collection.Now())
		op.Cells = append(op.Cells, mutation.Cell{Field: to.position, Value: history})
		return err
	}
	return f
}

// A CounterScore is a [Window] or a [Decay]. Its name is a field's name in queries.
type CounterScore struct {
	measure counter.Measure
}

// Window is an integer score that can be used wherever a [Number] is read. It sums the events dated at or
// after now minus its length, rounded down to a whole step since the Unix epoch. Events in the future count
// at once, and an item with none scores 0. A step is at least a millisecond, and a window has up to 100,000.
func Window(name string, length, step time.Duration) CounterScore {
	return CounterScore{counter.Measure{Name: name, Length: length, Step: step}}
}

// Decay orders items by the sum of amount × 2^(−age ÷ halfLife). Time alone never changes that order, however
// old the events. It serves orders and cursors only: a range on it is [ErrQuery].
func Decay(name string, halfLife time.Duration) CounterScore {
	return CounterScore{counter.Measure{Name: name, IsDecay: true, Length: halfLife}}
}

// Record adds an event to an item's [Counter]. To undo one, record the opposite amount at the same time.
// As with [Tx.Add], a missing item is [ErrNotFound], and overflow is an error.
func (tx *Tx[T, K]) Record(id K, field string, at time.Time, amount int) error {
	return tx.rescore(id, field, func(id sorted.Key) error {
		event, err := counter.EventKey(at, amount)
		if err != nil {
			return err
		}
		return tx.inner.Record(id, field, event)
	})
}

// A Step is the sum of an item's events in one step of a [Window].
type Step struct {
	Start time.Time `json:"start"`
	Count int       `json:"count"`
}

// Steps returns an item's count for every step of a window, oldest first and up to the present one, as for
// a sparkline. They add up to its score, so the last includes any events in the future. A missing item is
// [ErrNotFound].
func (c *Collection[T, K]) Steps(id K, window string) ([]Step, error) {
	view := seam.Open(c.View())
	if err := view.Usable(); err != nil {
		return nil, err
	}
	f, err := view.Version.Field(window)
	if err != nil {
		return nil, err
	}
	stepped, isWindow := f.Reader.(field.Stepped)
	if !isWindow {
		return nil, fault.Query("%q is a %s field, and only a window has steps", window, f.Kind)
	}
	key, err := c.schema.IDKey(value.Of(id))
	if err != nil {
		return nil, err
	}
	row, found := view.Version.IDs.Row(key)
	if !found {
		return nil, fmt.Errorf("item %s: %w", fault.Quote(value.Of(id).String()), ErrNotFound)
	}

	// The collection's time stands still while nothing expires. It may move on as far as that stays so.
	now := max(view.Version.Now, time.Now().UnixMicro())
	if due, expires := view.Version.NextExpiry(); expires {
		now = max(view.Version.Now, min(now, due-1))
	}
	start, length, counts := stepped.Steps(row, now)
	steps := make([]Step, len(counts))
	for i, count := range counts {
		steps[i] = Step{Start: time.UnixMicro(start + int64(i)*length.Microseconds()).UTC(), Count: count}
	}
	return steps, nil
}
