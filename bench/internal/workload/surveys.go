package workload

import (
	"iter"
	"math"
	"math/rand/v2"
	"strconv"

	"github.com/shortlist/shortlist/engine"
)

// The dimensions of the survey workload.
const (
	SurveySize     = 417  // the average number of respondents in a survey
	SparseMeasures = 2000 // the number of rarely asked questions, each on a 5-point scale
	SparseEach     = 3    // how many of those each survey asks
	YoungestAge    = 18
	Ages           = 60
)

// A Survey holds the values that all its respondents have in common.
type Survey struct {
	ID, Country int
	Rated       bool            // whether it asks the rating and the yes/no question
	Sparse      [SparseEach]int // the numbers of the sparse measures that it asks
}

// A Respondent is an item of the survey workload. A value of 0 means that there is no answer.
type Respondent struct {
	*Survey
	ID                 int32
	Age, Rating, YesNo int8
	SparseAnswers      [SparseEach]int8
}

// Respondents returns n respondents, grouped by survey. Country 0 has 53% of the surveys.
func Respondents(n int) []Respondent {
	random := rand.New(rand.NewPCG(7, 1))
	upTo := func(n int) int8 { return int8(1 + random.IntN(n)) }
	all := make([]Respondent, n)
	survey := &Survey{ID: -1}
	remaining := 0 // how many more respondents the current survey gets
	for i := range all {
		if remaining == 0 {
			survey = &Survey{ID: survey.ID + 1, Rated: random.IntN(10) < 3}
			remaining = SurveySize/2 + random.IntN(SurveySize)
			otherCountry := random.IntN(100) >= 53
			if otherCountry {
				survey.Country = 1 + random.IntN(20)
			}
			copy(survey.Sparse[:], random.Perm(SparseMeasures))
		}
		remaining--

		r := &all[i]
		r.Survey = survey
		r.ID = int32(i + 1)
		r.Age = YoungestAge - 1 + upTo(Ages)
		if survey.Rated {
			r.Rating = upTo(5)
			r.YesNo = upTo(2)
		}
		for q := range r.SparseAnswers {
			r.SparseAnswers[q] = upTo(5)
		}
	}
	return all
}

// Weight returns a respondent's weight, as raking leaves them: about 1, rarely the same, and from 0.2 to 5.
func (r Respondent) Weight() float64 {
	random := rand.New(rand.NewPCG(9, uint64(r.ID)))
	return min(max(math.Exp(0.5*random.NormFloat64()), 0.2), 5)
}

// WeightField returns the field "weight".
func WeightField() engine.Field[Respondent] { return engine.Number("weight", Respondent.Weight) }

// SomeSurveys returns the ids of a random 30% of the respondents' surveys.
func SomeSurveys(respondents []Respondent) []int {
	surveys := respondents[len(respondents)-1].Survey.ID + 1
	return rand.New(rand.NewPCG(8, 1)).Perm(surveys)[:surveys*3/10]
}

// DefineRespondents defines the survey workload's collection, with any other fields.
func DefineRespondents(db *engine.DB, others ...engine.Field[Respondent]) (*engine.Collection[Respondent, int32], error) {
	fields := []engine.Field[Respondent]{
		engine.Tag("survey", func(r Respondent) int { return r.Survey.ID }),
		engine.Tag("country", func(r Respondent) int { return r.Country }),
		engine.Dynamic("", func(r Respondent) iter.Seq2[string, int8] {
			return func(yield func(string, int8) bool) {
				if !yield("age", r.Age) {
					return
				}
				if !r.Rated {
					return
				}
				if !yield("rating", r.Rating) {
					return
				}
				yield("yes", r.YesNo)
			}
		}),
		SparseField(),
	}
	return engine.Define(db, "respondents", func(r Respondent) int32 { return r.ID }, append(fields, others...)...)
}

// SparseField returns the dynamic field that holds the sparse measures, named "q.0" and so on.
func SparseField() engine.Field[Respondent] {
	names := make([]string, SparseMeasures)
	for i := range names {
		names[i] = strconv.Itoa(i)
	}
	return engine.Dynamic("q.", func(r Respondent) iter.Seq2[string, int8] {
		return func(yield func(string, int8) bool) {
			for q, answer := range r.SparseAnswers {
				if !yield(names[r.Sparse[q]], answer) {
					return
				}
			}
		}
	})
}
