package value

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/shortlist/shortlist/engine/internal/fault"
)

const rangeMark = ".."

// Matching is [Compare], except that text such as "10..50" is equal to every score from the one to the other.
func Matching(t Type, relation Relation, v Value) (Range, error) {
	if relation != Equal || v.Type != String || !strings.Contains(v.text, rangeMark) {
		return Compare(t, relation, v)
	}
	low, high, _ := strings.Cut(v.text, rangeMark)
	if thirdDot := strings.HasPrefix(high, "."); thirdDot || strings.Contains(high, rangeMark) || v.text == rangeMark {
		return Range{}, fmt.Errorf("%s is no range; write A..B, A.. or ..B", fault.Quote(v.text))
	}
	from, err := upwardsOf(t, strings.TrimSpace(low))
	if err != nil {
		return Range{}, err
	}
	to, err := upTo(t, strings.TrimSpace(high))
	return from.Intersect(to), err
}

func upwardsOf(t Type, end string) (Range, error) {
	if end == "" {
		return Range{High: math.MaxUint64}, nil
	}
	return Compare(t, AtLeast, Of(end))
}

// upTo includes the whole of a period, such as a day.
func upTo(t Type, end string) (Range, error) {
	if end == "" {
		return Range{High: math.MaxUint64}, nil
	}
	if t == Time {
		if start, layout, ok := parseTimeText(end); ok && layout.next != nil {
			return Compare(t, Below, ofTime(layout.next(start)))
		}
	}
	return Compare(t, AtMost, Of(end))
}

func nextYear(t time.Time) time.Time   { return t.AddDate(1, 0, 0) }
func nextMonth(t time.Time) time.Time  { return t.AddDate(0, 1, 0) }
func nextDay(t time.Time) time.Time    { return t.AddDate(0, 0, 1) }
func nextHour(t time.Time) time.Time   { return t.Add(time.Hour) }
func nextMinute(t time.Time) time.Time { return t.Add(time.Minute) }
