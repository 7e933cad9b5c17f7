package counter

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/wire"
	"github.com/shortlist/shortlist/sorted"
)

// All times and durations here are in microseconds. A step's number counts from the Unix epoch.

// A window is one without its name.
type window struct {
	step, length int64
}

// firstStep returns the number of the oldest step that counts at a time.
func (w window) firstStep(now int64) int64 {
	if now == field.NoTime {
		return math.MinInt64
	}
	return floorDiv(now-w.length, w.step)
}

// expiry returns the time at which a step stops counting.
func (w window) expiry(step int64) int64 { return (step+1)*w.step + w.length }

func floorDiv(a, b int64) int64 {
	if a%b < 0 {
		return a/b - 1
	}
	return a / b
}

// A layout says what each history of a counter holds. It has no names, so two definitions can share one.
// It is immutable.
type layout struct {
	windows   []window // by step and then by length
	halfLives []int64  // ascending
	// series has the longest window of each step. Its steps are kept, and serve the shorter ones too.
	series []window
	// encoded is the windows and half-lives as they are stored.
	encoded string
}

func newLayout(windows []window, halfLives []int64) *layout {
	slices.SortFunc(windows, func(a, b window) int { return cmp.Or(cmp.Compare(a.step, b.step), cmp.Compare(a.length, b.length)) })
	slices.Sort(halfLives)
	l := &layout{windows: slices.Compact(windows), halfLives: slices.Compact(halfLives)}

	var e wire.Encoder
	e.Count(len(l.windows))
	for i, w := range l.windows {
		e.Int(w.step)
		e.Int(w.length)
		if isLongest := i+1 == len(l.windows) || l.windows[i+1].step != w.step; isLongest {
			l.series = append(l.series, w)
		}
	}
	e.Count(len(l.halfLives))
	for _, halfLife := range l.halfLives {
		e.Int(halfLife)
	}
	l.encoded = string(e)
	return l
}

// layoutOf returns the layout for a definition that its schema has accepted.
func layoutOf(def *field.Def) *layout {
	measures, _ := parseParams(def.Params)
	var windows []window
	var halfLives []int64
	for _, m := range measures {
		if m.IsDecay {
			halfLives = append(halfLives, m.Length.Microseconds())
		} else {
			windows = append(windows, window{step: m.Step.Microseconds(), length: m.Length.Microseconds()})
		}
	}
	return newLayout(windows, halfLives)
}

// union returns the layout that serves both.
func (l *layout) union(other *layout) *layout {
	return newLayout(slices.Concat(l.windows, other.windows), slices.Concat(l.halfLives, other.halfLives))
}

// seriesOf returns the index of the series with a step, or -1.
func (l *layout) seriesOf(step int64) int {
	return slices.IndexFunc(l.series, func(s window) bool { return s.step == step })
}

var errMalformed = errors.New("a counter's events are malformed")

func parseLayout(encoded string) (*layout, error) {
	d := wire.NewDecoder([]byte(encoded))
	duration := func() (int64, time.Duration) {
		micros := d.Int()
		if micros < 0 || micros > math.MaxInt64/int64(time.Microsecond) {
			d.Fail(errMalformed)
		}
		return micros, time.Duration(micros) * time.Microsecond
	}
	var windows []window
	for range d.Elements {
		var w window
		var m Measure
		w.step, m.Step = duration()
		w.length, m.Length = duration()
		d.Fail(m.check())
		windows = append(windows, w)
	}
	var halfLives []int64
	for range d.Elements {
		halfLife, length := duration()
		d.Fail(Measure{IsDecay: true, Length: length}.check())
		halfLives = append(halfLives, halfLife)
	}
	if err := d.End(); err != nil {
		return nil, err
	}
	l := newLayout(windows, halfLives)
	if l.encoded != encoded || len(windows)+len(halfLives) == 0 {
		return nil, errMalformed
	}
	return l, nil
}

// key returns the key that gives an item a history.
func (l *layout) key(history string) sorted.Key {
	var e wire.Encoder
	e.Text(l.encoded)
	return sorted.Key{N: historyKey, S: string(e) + history}
}

// splitHistoryKey is the inverse of key. It returns the likely layout itself if the key has that one.
func splitHistoryKey(key sorted.Key, likely *layout) (l *layout, history string, err error) {
	r := reader{rest: key.S}
	encoded := r.bytes(r.uint())
	if key.N != historyKey || r.failed {
		return nil, "", errMalformed
	}
	if likely != nil && likely.encoded == encoded {
		return likely, r.rest, nil
	}
	l, err = parseLayout(encoded)
	return l, r.rest, err
}
