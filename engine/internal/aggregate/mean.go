package aggregate

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/harmony"
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/sorted"
)

// maxDecimalLength bounds the text of a number, so that no sum of them can overflow.
const maxDecimalLength = 64

// Mean returns how many of a node's rows answered a measure, and the mean of their answers. That is 0 if
// none did. Each respondent counts once, with the mean of the numbers that they gave.
func (s Survey) Mean(n *match.Node, m *harmony.Measure) (base int, mean float64) {
	env := n.Env()
	answers, numbers, base := s.Numbers(n, m)
	if env.Err() != nil || base == 0 {
		return 0, 0
	}
	sum := 0.0
	given := 0
	for i, answer := range answers {
		sum += float64(numbers[i] * float64(answer.Count)) // the conversion forbids a fused multiply-add
		given += answer.Count
	}
	if given > base { // some respondents gave several answers
		sum = sumOfMeans(n, m, answers, numbers)
	}
	return base, sum / float64(base)
}

// Numbers returns the stored answers that any of a node's rows gave, and the number that each means. base is
// how many rows gave any. It fails the query if an answer means no number.
func (s Survey) Numbers(n *match.Node, m *harmony.Measure) (answers []harmony.Answer, numbers []float64, base int) {
	env := n.Env()
	answers, base = s.answers(n, m)
	synonyms, err := m.Synonyms()
	env.Fail(err)

	// They are in the order of their values, so that a sum of them does not depend on dictionary codes.
	slices.SortStableFunc(answers, func(a, b harmony.Answer) int { return a.Key.Compare(b.Key) })
	numbers = make([]float64, len(answers))
	for i, answer := range answers {
		meaning, number, found := firstNumber(append(slices.Clip(synonyms[answer.Key]), answer.Key))
		if !found {
			env.Fail(fault.Query("cannot take the mean of %s: the answer %s is not a number; equate it with one, or leave it out of the scope",
				fault.Quote(m.Name), fault.Quote(textOf(answer.Key))))
			return nil, nil, 0
		}
		s.Sources.Add(m, meaning, answers[i:i+1])
		numbers[i] = number
	}
	return answers, numbers, base
}

// firstNumber returns the first of some tag values that is a number written plainly.
func firstNumber(keys []sorted.Key) (key sorted.Key, number float64, found bool) {
	for _, key := range keys {
		text := textOf(key)
		plain := strings.Trim(text, "+-.0123456789") == "" && len(text) <= maxDecimalLength
		if !plain {
			continue
		}
		if number, err := strconv.ParseFloat(text, 64); err == nil {
			return key, number, true
		}
	}
	return key, 0, false
}

// sumOfMeans adds up, over a node's rows, the mean of the distinct numbers that each of them answered.
// numbers[i] is the number of answers[i].
func sumOfMeans(n *match.Node, m *harmony.Measure, answers []harmony.Answer, numbers []float64) float64 {
	type response struct {
		row    uint32
		number float64
	}
	env := n.Env()
	var responses []response
	for i := range answers {
		rows := match.Both(n, m.AnyOf(env, answers[i:i+1])).List()
		for _, row := range rows.List {
			responses = append(responses, response{row, numbers[i]})
		}
		rows.Release(env)
	}
	// Sorting by id keeps the sum from depending on rows.
	slices.SortFunc(responses, func(a, b response) int {
		return cmp.Or(env.IDs.Compare(a.row, b.row), cmp.Compare(a.number, b.number))
	})
	responses = slices.Compact(responses)

	sum := 0.0
	for len(responses) > 0 {
		own := 0.0
		count := 0
		for count < len(responses) && responses[count].row == responses[0].row {
			own += responses[count].number
			count++
		}
		sum += own / float64(count)
		responses = responses[count:]
	}
	return sum
}
