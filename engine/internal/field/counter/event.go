package counter

import (
	"errors"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/engine/internal/wire"
	"github.com/shortlist/shortlist/sorted"
)

// The first and last microseconds of the years 1 to 9999.
const (
	firstTime = -62_135_596_800_000_000
	lastTime  = 253_402_300_799_999_999
)

type event struct {
	at, amount int64
}

func newEvent(at time.Time, amount int) (event, error) {
	if at.IsZero() {
		return event{}, errors.New("an event has the zero time")
	}
	score, err := value.Score(value.Time, value.Of(at))
	return event{at: value.Micros(score), amount: int64(amount)}, err
}

// EventKey returns the key that adds an event to an item's history.
func EventKey(at time.Time, amount int) (sorted.Key, error) {
	e, err := newEvent(at, amount)
	encoded := make(wire.Encoder, 0, 24)
	encoded.Int(e.at)
	encoded.Int(e.amount)
	return sorted.Key{N: eventKey, S: string(encoded)}, err
}

func eventOf(key sorted.Key) (event, error) {
	r := reader{rest: key.S}
	e := event{at: r.int()}
	e.amount = r.int()
	if r.failed || r.rest != "" || e.at < firstTime || e.at > lastTime {
		return e, errMalformed
	}
	return e, nil
}

// An Encoder turns what a getter yields into keys, for one definition. It is safe for concurrent use.
type Encoder struct {
	layout *layout
}

// NewEncoder returns the encoder of a definition. It may be used only once a schema has accepted that.
func NewEncoder(def *field.Def) Encoder { return Encoder{layout: layoutOf(def)} }

// HistoryKey returns the key that gives an item just these events. It leaves out the steps that have
// expired by a time, which must not be after the collection's.
func (c Encoder) HistoryKey(events iter.Seq2[time.Time, int], now int64) (sorted.Key, error) {
	s := newSummer(c.layout, now)
	for at, amount := range events {
		e, err := newEvent(at, amount)
		if err != nil {
			return sorted.Key{}, err
		}
		if err := s.add(e); err != nil {
			return sorted.Key{}, err
		}
	}
	text, err := s.history().encode(nil)
	return c.layout.key(string(text)), err
}

// A summer makes a history from events in any order.
type summer struct {
	layout *layout
	now    int64
	decays []decaySum
	sums   []map[int64]int64 // for each series, by step
}

func newSummer(l *layout, now int64) *summer {
	return &summer{layout: l, now: now, decays: make([]decaySum, len(l.halfLives)), sums: make([]map[int64]int64, len(l.series))}
}

func (s *summer) add(e event) error {
	for i, halfLife := range s.layout.halfLives {
		s.decays[i] = s.decays[i].plus(e, halfLife)
	}
	for i, series := range s.layout.series {
		if err := s.addToStep(i, floorDiv(e.at, series.step), e.amount); err != nil {
			return err
		}
	}
	return nil
}

func (s *summer) addToStep(series int, step, amount int64) error {
	if step < s.layout.series[series].firstStep(s.now) {
		return nil
	}
	if s.sums[series] == nil {
		s.sums[series] = map[int64]int64{}
	}
	sums := s.sums[series]
	sum, fits := add(sums[step], amount)
	if !fits {
		return errOverflow
	}
	sums[step] = sum
	if len(sums) > maxHistoryBytes/2 { // No step takes less.
		return errTooLong
	}
	return nil
}

func (s *summer) history() *history {
	h := &history{decays: s.decays, series: make([][]bucket, len(s.sums))}
	for i, sums := range s.sums {
		for _, step := range slices.Backward(slices.Sorted(maps.Keys(sums))) {
			if sums[step] != 0 {
				h.series[i] = append(h.series[i], bucket{step: step, sum: sums[step]})
			}
		}
	}
	return h
}
