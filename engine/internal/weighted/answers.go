package weighted

import (
	"slices"
	"strconv"

	"github.com/shortlist/shortlist/engine/internal/aggregate"
	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/harmony"
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/engine/internal/tabulate"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/sorted"
)

// Answers is the Variable of a measure. Its lines are the measure's values in natural order, and then its nets.
type Answers struct {
	Survey  aggregate.Survey
	Measure *harmony.Measure
	Nets    []Net
}

// A Net is a line for those who gave any of some values.
type Net struct {
	Name   string
	Values []string
}

// A storedAnswer is a value of one of a measure's fields.
type storedAnswer struct {
	field *field.Field
	code  uint32
}

func (a Answers) answered(n *match.Node) *match.Node {
	return match.Both(n, a.Measure.Answered(n.Env()))
}

func (a Answers) group(n *match.Node) grouping {
	var lines []Line
	linesOfAnswer := map[storedAnswer][]int{}
	addLine := func(line Line, answers []harmony.Answer) {
		for _, answer := range answers {
			stored := storedAnswer{answer.Field, answer.Code}
			linesOfAnswer[stored] = append(linesOfAnswer[stored], len(lines))
		}
		lines = append(lines, line)
	}

	counts, answers := a.Survey.Answers(n, a.Measure)
	for _, count := range tabulate.Natural(counts) {
		addLine(Line{Name: count.Value}, answers[count.Value])
	}
	for _, net := range a.Nets {
		if slices.ContainsFunc(lines, func(line Line) bool { return line.Name == net.Name }) {
			n.Env().Fail(fault.Query("the net %s has the name of another line of %s", fault.Quote(net.Name), fault.Quote(a.Measure.Name)))
		}
		if len(counts) > 0 {
			addLine(Line{Name: net.Name, Net: true}, a.answersOf(n.Env(), net))
		}
	}

	c, answersOf := classifyAnswers(n, a.Measure)
	linesOf := func(group uint64) (found []int) {
		for _, answer := range answersOf(group) {
			found = append(found, linesOfAnswer[answer]...)
		}
		slices.Sort(found)
		return slices.Compact(found)
	}
	return grouping{classifier: c, lines: lines, linesOf: linesOf}
}

// answersOf returns the stored answers that count for a net.
func (a Answers) answersOf(env *exec.Env, net Net) []harmony.Answer {
	m := a.Measure
	keys := make([]sorted.Key, len(net.Values))
	for i, text := range net.Values {
		key, err := m.LinkKey(value.Of(text))
		if err != nil {
			env.Fail(fault.Query("the net %s: %w", fault.Quote(net.Name), err))
			return nil
		}
		// A point of a scale may well have no answers yet, but an unknown word is more likely mistyped.
		point, _ := strconv.Atoi(text)
		if strconv.Itoa(point) != text && !m.Values.Has(key) && len(m.Covering(key)) == 0 {
			env.Fail(fault.Query("the net %s: nobody has given the answer %s to %s", fault.Quote(net.Name), fault.Quote(text), fault.Quote(m.Name)))
		}
		keys[i] = key
	}
	return m.Covering(keys...)
}
