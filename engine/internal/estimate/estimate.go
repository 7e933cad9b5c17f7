// Package estimate gives the standard errors, intervals and tests of a weighted survey.
//
// It takes respondents to be drawn independently, with no strata or clusters, and finds variances by Taylor
// linearization. docs/weights.md names each method, and says where R's survey package differs.
package estimate

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/shortlist/shortlist/engine/internal/weighted"
)

const (
	// SmallBase is the effective base below which a result is marked, and is not tested.
	SmallBase = 30
	// minExpected is the least effective count that a test's approximation needs.
	minExpected = 5
)

// Small reports whether some respondents are too few to be tested.
func Small(s weighted.Sums) bool {
	const rounding = 1e-9 // Thirty equal weights are enough.
	return s.Effective() < SmallBase-rounding
}

// An Estimate is a value with its standard error and its confidence interval.
type Estimate struct {
	Value, StdErr, Low, High float64
}

// A Test is the result of a test of significance.
type Test struct {
	Statistic, P float64
	Significant  bool
}

// An Estimator works at one level of confidence. It is for one goroutine.
type Estimator struct {
	alpha     float64
	quantiles map[tail]float64 // They are slow to find, and every line of a column needs the same.
}

type tail struct {
	alpha   float64
	degrees int
}

// New returns an Estimator for a level such as 0.95.
func New(confidence float64) Estimator {
	return Estimator{alpha: 1 - confidence, quantiles: map[tail]float64{}}
}

func studentsT(degrees int) distuv.StudentsT {
	return distuv.StudentsT{Sigma: 1, Nu: float64(max(degrees, 1))}
}

// critical returns the value that Student's t passes, on either side, with a probability.
func (e Estimator) critical(alpha float64, degrees int) float64 {
	quantile, known := e.quantiles[tail{alpha, degrees}]
	if !known {
		quantile = -studentsT(degrees).Quantile(alpha / 2)
		e.quantiles[tail{alpha, degrees}] = quantile
	}
	return quantile
}

// variance returns that of a mean, before the correction for the number of respondents.
func variance(m weighted.Mean) float64 {
	if m.Weight == 0 {
		return 0
	}
	return m.Deviations / m.Weight / m.Weight
}

// standardError applies Bessel's correction to a variance that was found from so many respondents.
func standardError(variance float64, respondents int) float64 {
	if respondents < 2 {
		return 0
	}
	return math.Sqrt(max(variance, 0) * float64(respondents) / float64(respondents-1))
}

// Mean estimates a mean, with Student's interval.
func (e Estimator) Mean(m weighted.Mean) Estimate {
	return e.symmetric(m.Value(), standardError(variance(m), m.Size), m.Size-1)
}

func (e Estimator) symmetric(value, stdErr float64, degrees int) Estimate {
	margin := stdErr * e.critical(e.alpha, degrees)
	return Estimate{Value: value, StdErr: stdErr, Low: value - margin, High: value + margin}
}

// Share estimates the share of a part in a whole. The interval is symmetric in the log of the odds, so it
// stays within 0 and 1.
func (e Estimator) Share(part, whole weighted.Sums) Estimate {
	m := weighted.Share(part, whole)
	share := m.Value()
	if share == 0 || share == 1 {
		// There are no odds, so this is Clopper and Pearson's bound on the effective base.
		margin := 1 - math.Pow(e.alpha/2, 1/whole.Effective())
		return Estimate{Value: share, Low: max(share-margin, 0), High: min(share+margin, 1)}
	}
	stdErr := standardError(variance(m), m.Size)
	logOdds := e.symmetric(math.Log(share/(1-share)), stdErr/(share*(1-share)), m.Size-1)
	return Estimate{Value: share, StdErr: stdErr, Low: logistic(logOdds.Low), High: logistic(logOdds.High)}
}

func logistic(x float64) float64 { return 1 / (1 + math.Exp(-x)) }
