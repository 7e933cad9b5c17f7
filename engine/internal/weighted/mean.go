package weighted

import (
	"math"
	"math/big"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/aggregate"
	"github.com/shortlist/shortlist/engine/internal/exact"
	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/harmony"
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/engine/internal/value"
)

// A Mean describes a number among some respondents.
type Mean struct {
	Sums
	// Total is the sum of each respondent's weight times their number.
	Total float64
	// Deviations is the sum of the squares of each weight times the number's distance from the mean.
	Deviations float64
}

// Value returns the mean, or 0 if nobody has any weight.
func (m Mean) Value() float64 {
	if m.Weight == 0 {
		return 0
	}
	return m.Total / m.Weight
}

// Share returns the mean of a number that is 1 for a part of some respondents, and 0 for the rest.
func Share(part, whole Sums) Mean {
	m := Mean{Sums: whole, Total: part.Weight}
	share := m.Value()
	m.Deviations = part.Squares*(1-share)*(1-share) + (whole.Squares-part.Squares)*share*share
	return m
}

// A Quantity is something that gives each respondent a number.
type Quantity interface {
	answered(n *match.Node) *match.Node
	// scan returns the cells of a node's rows, whose second groups are by's. meanOf describes some of them.
	scan(n *match.Node, weights Weights, by classifier) (all cells, meanOf func(cells) Mean)
}

// Means returns the mean of a quantity in each line of a variable. They mean nothing if the query has failed.
func Means(n *match.Node, weights Weights, of Quantity, by Variable) (lines []Line, means []Mean) {
	n = by.answered(of.answered(n))
	n.MaterializeBitmap()
	g := by.group(n)
	all, meanOf := of.scan(n, weights, g.classifier)

	shown := newSide(g, all, 1)
	byLine := make([]cells, len(shown.lines))
	for line := range byLine {
		byLine[line] = cells{}
	}
	for groups, c := range all {
		for _, line := range shown.linesOf[groups[1]] {
			byLine[line][groups] = c
		}
		const entryBytes = 48
		if !n.Env().Reserve(entryBytes * len(shown.linesOf[groups[1]])) {
			return nil, nil
		}
	}
	for line := 0; line < len(byLine) && !n.Env().StoppedAt(line); line++ {
		means = append(means, meanOf(byLine[line]))
	}
	return shown.lines, means
}

// Number is the Quantity of a number field.
type Number struct {
	Field       field.Field
	NetPromoter bool
}

func (q Number) answered(n *match.Node) *match.Node {
	return match.Both(n, match.OfSet(n.Env(), q.Field.Members()))
}

func (q Number) scan(n *match.Node, weights Weights, by classifier) (cells, func(cells) Mean) {
	s := newScan(n, weights, oneGroup(), by)
	s.numbers = &q
	return s.run(), meanOfMoments
}

// add adds a respondent to some moments.
func (q Number) add(m *moments, weight float64, score uint64) error {
	number := value.Approximate(q.Field.Type, score)
	if math.Abs(number) > maxWeight {
		return fault.Query("cannot estimate the mean of %s: a respondent has %g, and the limit is %g", fault.Quote(q.Field.Name), number, maxWeight)
	}
	if q.NetPromoter {
		if err := checkPromoterScale(q.Field.Name, number); err != nil {
			return err
		}
		number = promoterScore(number)
	}
	product := weight * number
	m.total.Add(product)
	m.squares.AddProduct(product, product)
	m.cross.AddProduct(product, weight)
	return nil
}

func meanOfMoments(some cells) Mean {
	var all cell
	for _, c := range some {
		all.add(&c.tally)
		all.moments.total.AddSum(&c.moments.total)
		all.moments.squares.AddSum(&c.moments.squares)
		all.moments.cross.AddSum(&c.moments.cross)
	}
	m := Mean{Sums: all.sums(), Total: all.moments.total.Float64()}

	// Σ(p − mean·w)² = Σp² − mean·(2Σpw − mean·Σw²). The terms nearly cancel, so they need more than a float.
	const precision = 512
	mean := big.NewFloat(m.Value())
	sum := new(big.Float).SetPrec(precision)
	sum.Mul(mean, all.squares.Big())
	sum.Sub(sum, all.moments.cross.Big())
	sum.Sub(sum, all.moments.cross.Big())
	sum.Mul(sum, mean)
	sum.Add(sum, all.moments.squares.Big())
	deviations, _ := sum.Float64()
	m.Deviations = max(deviations, 0)
	return m
}

// Rating is the Quantity of a measure whose answers mean numbers. A respondent who gave several has their mean.
type Rating struct {
	Survey  aggregate.Survey
	Measure *harmony.Measure
	// NetPromoter replaces each number from 0 to 10 with its part in a net promoter score.
	NetPromoter bool
}

func (q Rating) answered(n *match.Node) *match.Node {
	return match.Both(n, q.Measure.Answered(n.Env()))
}

func (q Rating) scan(n *match.Node, weights Weights, by classifier) (cells, func(cells) Mean) {
	answers, numbers, _ := q.Survey.Numbers(n, q.Measure)
	numberOfAnswer := make(map[storedAnswer]float64, len(answers))
	for i, answer := range answers {
		number := numbers[i]
		numberOfAnswer[storedAnswer{answer.Field, answer.Code}] = number
		if q.NetPromoter {
			n.Env().Fail(checkPromoterScale(q.Measure.Name, number))
		}
	}
	c, answersOf := classifyAnswers(n, q.Measure)
	numberOf := func(group uint64) float64 {
		var given []float64
		for _, answer := range answersOf(group) {
			given = append(given, numberOfAnswer[answer])
		}
		return q.meanOfDistinct(given)
	}
	all := newScan(n, weights, c, by).run()
	return all, func(some cells) Mean { return meanOfGroups(some, numberOf) }
}

func (q Rating) meanOfDistinct(numbers []float64) float64 {
	slices.Sort(numbers)
	numbers = slices.Compact(numbers)
	sum := 0.0
	for _, number := range numbers {
		if q.NetPromoter {
			number = promoterScore(number)
		}
		sum += number
	}
	return sum / float64(len(numbers))
}

func checkPromoterScale(name string, answer float64) error {
	if answer < 0 || answer > 10 || answer != math.Trunc(answer) {
		return fault.Query("a net promoter score needs whole answers from 0 to 10, and %s has %g", fault.Quote(name), answer)
	}
	return nil
}

// promoterScore returns 100 for a promoter, −100 for a detractor and 0 for the rest.
func promoterScore(answer float64) float64 {
	switch {
	case answer >= 9:
		return 100
	case answer <= 6:
		return -100
	}
	return 0
}

// meanOfGroups describes some cells, in each of which everyone has the number of its first group.
func meanOfGroups(some cells, numberOf func(group uint64) float64) Mean {
	var all tally
	var total, deviations exact.Sum
	for groups, c := range some {
		all.add(&c.tally)
		total.AddProduct(c.weight.Float64(), numberOf(groups[0]))
	}
	m := Mean{Sums: all.sums(), Total: total.Float64()}
	for groups, c := range some {
		distance := numberOf(groups[0]) - m.Value()
		deviations.AddProduct(c.squares.Float64(), distance*distance)
	}
	m.Deviations = deviations.Float64()
	return m
}
