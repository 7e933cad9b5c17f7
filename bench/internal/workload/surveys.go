package workload

import (
	"iter"
	"math/rand/v2"
	"strconv"

	"github.com/shortlist/shortlist/engine"
)

// The shape of the survey workload.
const (
	SurveySize     = 417  // respondents, on average
	SparseMeasures = 2000 // of which each survey asks SparseEach, on a 5-point scale
	SparseEach     = 3
	YoungestAge    = 18
	Ages           = 60
)

// A Survey is what its respondents share.
type Survey struct {
	ID, Country int
	Rated       bool // whether it asks the rating and the yes/no question
	Sparse      [SparseEach]int
}

// A Respondent is an item of the survey workload. An answer of 0 is none.
type Respondent struct {
	*Survey
	ID                 int32
	Age, Rating, YesNo int8
	SparseAnswers      [SparseEach]int8
}

// Respondents returns n of them, each survey's together. Country 0 has 53% of the surveys.
func Respondents(n int) []Respondent {
	random, all := rand.New(rand.NewPCG(7, 1)), make([]Respondent, n)
	upTo := func(n int) int8 { return int8(1 + random.IntN(n)) }
	survey, left := &Survey{ID: -1}, 0
	for i := range all {
		if left--; left <= 0 {
			survey, left = &Survey{ID: survey.ID + 1, Rated: random.IntN(10) < 3}, SurveySize/2+random.IntN(SurveySize)
			if random.IntN(100) >= 53 {
				survey.Country = 1 + random.IntN(20)
			}
			copy(survey.Sparse[:], random.Perm(SparseMeasures))
		}
		r := &all[i]
		r.Survey, r.ID, r.Age = survey, int32(i+1), YoungestAge-1+upTo(Ages)
		if survey.Rated {
			r.Rating, r.YesNo = upTo(5), upTo(2)
		}
		for q := range r.SparseAnswers {
			r.SparseAnswers[q] = upTo(5)
		}
	}
	return all
}

// SomeSurveys returns three in ten of the respondents' surveys.
func SomeSurveys(respondents []Respondent) []int {
	surveys := respondents[len(respondents)-1].Survey.ID + 1
	return rand.New(rand.NewPCG(8, 1)).Perm(surveys)[:surveys*3/10]
}

// DefineRespondents defines the survey workload's collection.
func DefineRespondents(db *engine.DB) (*engine.Collection[Respondent, int32], error) {
	return engine.Define(db, "respondents", func(r Respondent) int32 { return r.ID },
		engine.Tag("survey", func(r Respondent) int { return r.Survey.ID }),
		engine.Tag("country", func(r Respondent) int { return r.Country }),
		engine.Dynamic("", func(r Respondent) iter.Seq2[string, int8] {
			return func(yield func(string, int8) bool) {
				_ = yield("age", r.Age) && r.Rated && yield("rating", r.Rating) && yield("yes", r.YesNo)
			}
		}),
		SparseField())
}

// SparseField holds the sparse measures, as "q.0" and so on.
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
