package main

import (
	"context"
	"errors"
	"iter"
	"math/rand/v2"
	"time"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/measure"
)

// A response is one respondent's part in a generated survey of one product.
type response struct {
	id              int64
	brand, category string
	question        string // the survey's wording
	ease            int
	region          string
}

func generateResponses(n int) iter.Seq2[response, error] {
	const respondentsPerSurvey = 400
	return func(yield func(response, error) bool) {
		random := rand.New(rand.NewPCG(1, 2))
		pick := func(among ...string) string { return among[random.IntN(len(among))] }
		var r response
		regionsByLanguage := [][]string{{"Northeast", "South"}, {"Noreste", "Sur"}}
		var regions []string
		for id := range int64(n) {
			if id%respondentsPerSurvey == 0 {
				r.brand = pick("Yamaha", "Yamaha", "Other")
				r.category = pick("motorcycle", "motorbike", "two-wheel", "piano")
				r.question = "ease_of_use"
				if r.category != "piano" {
					r.question = pick("ease_of_use", "easy_to_ride")
				}
				regions = regionsByLanguage[random.IntN(len(regionsByLanguage))]
			}
			r.id = id + 1
			r.region = pick(regions...)
			r.ease = 1 + max(random.IntN(10), random.IntN(10))
			if r.category == "piano" {
				r.ease = 11 - r.ease
			}
			if !yield(r, nil) {
				return
			}
		}
	}
}

func demoSurvey(ctx context.Context, file target, items int, out output) error {
	start := time.Now()
	err := file.withDB(func(db *engine.DB) error {
		responses, err := engine.Define(db, "responses", func(r response) int64 { return r.id },
			engine.Tag("brand", func(r response) string { return r.brand }),
			engine.Tag("category", func(r response) string { return r.category }),
			engine.Tag("region", func(r response) string { return r.region }),
			engine.Dynamic("", func(r response) iter.Seq2[string, int] {
				return func(yield func(string, int) bool) { yield(r.question, r.ease) }
			}))
		if err != nil {
			return err
		}
		return responses.Rebuild(ctx, generateResponses(items))
	})
	if err != nil {
		return err
	}
	out.printf("Saved %d generated respondents in %s.\n", items, rounded(time.Since(start)))

	return file.withMeasures(func(store *measure.Store[string]) error { return tourSurvey(ctx, store, out) })
}

// tourSurvey shows how links change the counts of one question. It goes on after a step fails, and
// returns the errors of all the steps.
func tourSurvey(ctx context.Context, store *measure.Store[string], out output) error {
	var errs []error
	keepError := func(err error) { errs = append(errs, err) }
	show := func(title, category, by string) {
		var r report
		took, err := medianTime(func() (err error) {
			scope := store.Scoped(engine.Is("brand", "Yamaha"), engine.Is("category", category))
			r, err = tabulate(ctx, scope, "ease_of_use", by)
			return err
		})
		keepError(err)
		out.printf("\n%s (%s)\n", title, took)
		r.Sources = nil
		r.chart(out)
	}
	show("Yamaha pianos", "piano", "")
	show("Yamaha motorcycles", "motorcycle", "")

	keepError(store.Equate("category", "motorcycle", "motorbike", "two-wheel"))
	keepError(store.IncludeMeasure("ease_of_use", "easy_to_ride"))
	show("The same, counting motorbike, two-wheel and easy_to_ride", "motorcycle", "")

	keepError(store.Equate("region", "Northeast", "Noreste"))
	keepError(store.Equate("region", "South", "Sur"))
	show("By region, in English or Spanish", "motorcycle", "region")
	return errors.Join(errs...)
}
