package main

import (
	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shortlist/shortlist/bench/internal/workload"
)

// plainRoaring is the baseline for surveys. It keeps a run-optimized bitmap for each value of each
// field, and queries them with Roaring's fastest calls.
type plainRoaring struct {
	surveys, countries, ages, ratings, yeses []*roaring.Bitmap
}

func newPlainRoaring(people []workload.Respondent) *plainRoaring {
	// by returns the set of rows for each value. A negative value means no answer.
	by := func(value func(workload.Respondent) int) (sets []*roaring.Bitmap) {
		for row, p := range people {
			for len(sets) <= value(p) {
				sets = append(sets, roaring.New())
			}
			if value(p) >= 0 {
				sets[value(p)].AddInt(row)
			}
		}
		for _, set := range sets {
			set.RunOptimize()
		}
		return sets
	}
	return &plainRoaring{
		surveys:   by(func(p workload.Respondent) int { return p.Survey.ID }),
		countries: by(func(p workload.Respondent) int { return p.Country }),
		ages:      by(func(p workload.Respondent) int { return int(p.Age) - workload.YoungestAge }),
		ratings:   by(func(p workload.Respondent) int { return int(p.Rating) - 1 }),
		yeses:     by(func(p workload.Respondent) int { return int(p.YesNo) - 1 }),
	}
}

func countsWithin(scope *roaring.Bitmap, answers []*roaring.Bitmap) (counts []int64) {
	for _, answer := range answers {
		counts = append(counts, int64(scope.AndCardinality(answer)))
	}
	return counts
}

func (p *plainRoaring) ratingInCountry() ([]int64, error) {
	return countsWithin(p.countries[0], p.ratings), nil
}

func (p *plainRoaring) ratingByYes() (counts []int64, _ error) {
	for _, rating := range p.ratings {
		counts = append(counts, countsWithin(rating, p.yeses)...)
	}
	return counts, nil
}

func (p *plainRoaring) ageWithin(surveys []int) intsQuery {
	return func() ([]int64, error) {
		sets := make([]*roaring.Bitmap, len(surveys))
		for i, survey := range surveys {
			sets[i] = p.surveys[survey]
		}
		return countsWithin(roaring.FastOr(sets...), p.ages), nil
	}
}

func (p *plainRoaring) age() ([]int64, error) {
	counts := make([]int64, len(p.ages))
	for i, age := range p.ages {
		counts[i] = int64(age.GetCardinality())
	}
	return counts, nil
}
