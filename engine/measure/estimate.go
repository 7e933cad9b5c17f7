package measure

import (
	"github.com/shortlist/shortlist/engine/internal/estimate"
	"github.com/shortlist/shortlist/engine/internal/weighted"
)

// A Sample describes the respondents in a base.
type Sample struct {
	// WeightedBase is the sum of their weights.
	WeightedBase float64
	// EffectiveBase is Kish's: how many respondents of equal weight would be as precise.
	EffectiveBase float64
	// Small is set if that is below 30. The figures are then rough, and are not tested.
	Small bool
}

// An Estimate is a figure with its standard error and its confidence interval.
type Estimate struct {
	Value  float64
	StdErr float64
	Low    float64
	High   float64
}

// A Share is the part of a base that counts for one line. Its Estimate is from 0 to 1.
type Share struct {
	// Weight is the sum of those respondents' weights.
	Weight float64
	Estimate
}

// A Test is a test of significance. A result has nil where it has too few respondents for one.
type Test struct {
	// Statistic is Student's t for a difference, and F for a whole table.
	Statistic float64
	P         float64
	// Significant is set if P is below 1 less the level of confidence.
	Significant bool
}

// A Difference is a scope's figure less that of the rest of its benchmark. It is all zeros if either is empty.
type Difference struct {
	Estimate
	Test *Test
}

func sampleOf(s weighted.Sums) Sample {
	return Sample{WeightedBase: s.Weight, EffectiveBase: s.Effective(), Small: estimate.Small(s)}
}

func shareOf(e estimate.Estimator, part, whole weighted.Sums) Share {
	return Share{Weight: part.Weight, Estimate: Estimate(e.Share(part, whole))}
}

func differenceOf(d estimate.Estimate, test *estimate.Test) Difference {
	return Difference{Estimate: Estimate(d), Test: (*Test)(test)}
}
