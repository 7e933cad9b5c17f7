package measure_test

import (
	"context"
	"fmt"
	"iter"
	"log"
	"maps"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/measure"
)

// exampleStore has five respondents in three regions. The last was asked for stars, and not a rating.
func exampleStore() *measure.Store[int] {
	type Respondent struct {
		ID      int
		Region  string
		Answers map[string]int
	}
	respondents := must(engine.Define(engine.OpenMemory(), "respondents", func(r Respondent) int { return r.ID },
		engine.Tag("region", func(r Respondent) string { return r.Region }),
		engine.Dynamic("", func(r Respondent) iter.Seq2[string, int] { return maps.All(r.Answers) })))
	check(respondents.Put(
		Respondent{1, "North", map[string]int{"rating": 2}},
		Respondent{2, "North", map[string]int{"rating": 10}},
		Respondent{3, "South", map[string]int{"rating": 10}},
		Respondent{4, "Sur", map[string]int{"rating": 8}},
		Respondent{5, "Sur", map[string]int{"stars": 8}},
	))
	return measure.New(respondents)
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func ExampleStore_Scoped() {
	ctx := context.Background()
	north := exampleStore().Scoped(engine.Is("region", "North"))
	pleased := north.Scoped(engine.AtLeast("rating", 7))
	fmt.Println(must(pleased.IDs(ctx)), "of", must(north.Count(ctx)))
	// Output: [2] of 2
}

func ExampleScope_Distribution() {
	d := must(exampleStore().Scoped().Distribution(context.Background(), "rating"))
	fmt.Println(d.Counts, "of", d.Base)
	// Output: [{2 1} {8 1} {10 2}] of 4
}

func ExampleScope_Cross() {
	table := must(exampleStore().Scoped().Cross(context.Background(), "rating", "region"))
	fmt.Println(table.Columns)
	for i, row := range table.Rows {
		fmt.Println(row.Value, table.Counts[i])
	}
	// Output:
	// [{North 2} {South 1} {Sur 1}]
	// 2 [1 0 0]
	// 8 [0 0 1]
	// 10 [1 1 0]
}

func ExampleScope_Mean() {
	average := must(exampleStore().Scoped().Mean(context.Background(), "rating"))
	fmt.Println(average.Mean, "from", average.Base)
	// Output: 7.5 from 4
}

// With no filters, the benchmark is everyone.
func ExampleScope_Compare() {
	c := must(exampleStore().Scoped(engine.Is("region", "North")).Compare(context.Background(), "rating"))
	fmt.Println(c.Scope.Counts, "of", c.Scope.Base)
	fmt.Println(c.Benchmark.Counts, "of", c.Benchmark.Base)
	// Output:
	// [{2 1} {8 0} {10 1}] of 2
	// [{2 1} {8 1} {10 2}] of 4
}

func ExampleScope_Measures() {
	fmt.Println(must(exampleStore().Scoped().Measures(context.Background())))
	// Output: [{rating 4} {stars 1}]
}

func ExampleStore_Equate() {
	store := exampleStore()
	check(store.Equate("region", "South", "Sur"))
	fmt.Println(must(store.Scoped().Distribution(context.Background(), "region")).Counts)
	// Output: [{North 2} {South 3}]
}

func ExampleStore_Include() {
	store := exampleStore()
	check(store.Include("region", "South", "Sur"))
	fmt.Println(must(store.Scoped().Distribution(context.Background(), "region")).Counts)
	// Output: [{North 2} {South 3} {Sur 2}]
}

func ExampleStore_EquateMeasures() {
	store := exampleStore()
	check(store.EquateMeasures("rating", "stars"))
	fmt.Println(must(store.Scoped().Measures(context.Background())))
	// Output: [{rating 5} {stars 5}]
}

func ExampleStore_IncludeMeasure() {
	store := exampleStore()
	check(store.IncludeMeasure("rating", "stars"))
	fmt.Println(must(store.Scoped().Measures(context.Background())))
	// Output: [{rating 5} {stars 1}]
}

func ExampleStore_Unlink() {
	store := exampleStore()
	check(store.Include("region", "South", "Sur"))
	fmt.Printf("%+v\n", must(store.Links()))
	check(store.Unlink("region", "South", "Sur"))
	fmt.Println(must(store.Links()))
	// Output:
	// [{Field:region From:South To:Sur BothWays:false}]
	// []
}
