package counter

import (
	"maps"
	"slices"
)

// convert returns a history's text in another layout. What both layouts have is kept exactly. Any other
// window or decay starts from the steps that are kept.
func convert(text string, from, to *layout, now int64) (string, error) {
	if text == "" || from.encoded == to.encoded {
		return text, nil
	}
	var old history
	old.decode(from, text)
	old.trim(from, now)
	events := old.events(from, now)

	s := newSummer(to, now)
	for i, halfLife := range to.halfLives {
		if j := slices.Index(from.halfLives, halfLife); j >= 0 {
			s.decays[i] = old.decays[j]
			continue
		}
		for _, e := range events {
			s.decays[i] = s.decays[i].plus(e, halfLife)
		}
	}
	for i, series := range to.series {
		for _, b := range old.bucketsFor(series, from, events, now) {
			if err := s.addToStep(i, b.step, b.sum); err != nil {
				return "", err
			}
		}
	}
	converted, err := s.history().encode(nil)
	return string(converted), err
}

// bucketsFor returns buckets for a series, which may repeat a step. It takes the history's own as far back
// as they go, if it has that step, and the events for the rest.
func (h *history) bucketsFor(series window, l *layout, events []event, now int64) []bucket {
	var buckets []bucket
	coveredFrom := int64(lastTime)
	if j := l.seriesOf(series.step); j >= 0 {
		buckets = slices.Clone(h.series[j])
		coveredFrom = l.series[j].firstStep(now)
	}
	for _, e := range events {
		if step := floorDiv(e.at, series.step); step < coveredFrom {
			buckets = append(buckets, bucket{step: step, sum: e.amount})
		}
	}
	return buckets
}

// events returns the history as events at the starts of their steps. The series with the
// shortest step comes first, and each of the others adds only what those before it lack.
func (h *history) events(l *layout, now int64) []event {
	var events []event
	for i, series := range l.series {
		// A step whose sum is 0 has no bucket, and may still hold events that must be offset.
		lacking := map[int64]int64{}
		for _, b := range h.series[i] {
			lacking[b.step] = b.sum
		}
		for _, e := range events {
			if step := floorDiv(e.at, series.step); step >= series.firstStep(now) {
				lacking[step] -= e.amount
			}
		}
		for _, step := range slices.Sorted(maps.Keys(lacking)) {
			if lacking[step] != 0 {
				events = append(events, event{at: step * series.step, amount: lacking[step]})
			}
		}
	}
	return events
}
