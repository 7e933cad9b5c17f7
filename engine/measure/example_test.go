package measure_test

import (
	"context"
	"fmt"
	"iter"
	"maps"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/measure"
)

// Yamaha makes motorcycles and pianos, and "ease of use" means something else for each.
func Example() {
	type Respondent struct {
		ID              int64
		Brand, Category string
		Answers         map[string]int
	}
	ctx := context.Background()
	respondents, err := engine.Define(engine.OpenMemory(), "respondents", func(r Respondent) int64 { return r.ID },
		engine.Tag("brand", func(r Respondent) string { return r.Brand }),
		engine.Tag("category", func(r Respondent) string { return r.Category }),
		engine.Dynamic("", func(r Respondent) iter.Seq2[string, int] { return maps.All(r.Answers) }))
	check(err)
	check(respondents.Put(
		Respondent{1, "Yamaha", "motorcycle", map[string]int{"ease_of_use": 9}},
		Respondent{2, "Yamaha", "motorbike", map[string]int{"ease_of_use": 10}},
		Respondent{3, "Yamaha", "two-wheel", map[string]int{"easy_to_ride": 5}},
		Respondent{4, "Yamaha", "piano", map[string]int{"ease_of_use": 2}},
		Respondent{5, "Honda", "motorbike", map[string]int{"ease_of_use": 6}},
	))

	store := measure.New(respondents)
	bikes := store.Scoped(engine.Is("brand", "Yamaha"), engine.Is("category", "motorcycle"))
	show := func(title string, scope measure.Scope[int64]) {
		d, err := scope.Distribution(ctx, "ease_of_use")
		check(err)
		fmt.Println(title, d.Counts, "of", d.Base)
	}
	show("all of Yamaha:", store.Scoped(engine.Is("brand", "Yamaha")))
	show("its motorcycles:", bikes)
	check(store.Equate("category", "motorcycle", "motorbike", "two-wheel"))
	show("by any name:", bikes)
	check(store.IncludeMeasure("ease_of_use", "easy_to_ride"))
	show("in either wording:", bikes)

	pleased, err := bikes.Scoped(engine.AtLeast("ease_of_use", 7)).Count(ctx)
	check(err)
	average, err := bikes.Mean(ctx, "ease_of_use")
	check(err)
	fmt.Println("7 to 10:", pleased, "and the mean:", average.Mean)
	// Output:
	// all of Yamaha: [{2 1} {9 1} {10 1}] of 3
	// its motorcycles: [{9 1}] of 1
	// by any name: [{9 1} {10 1}] of 2
	// in either wording: [{5 1} {9 1} {10 1}] of 3
	// 7 to 10: 2 and the mean: 8
}
