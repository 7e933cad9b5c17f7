package measure_test

import (
	"context"
	"fmt"
	"time"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/measure"
)

// examplePanel has 400 riders, of whom every second weighs half as much again. Those of one brand rate it higher.
func examplePanel() *measure.Store[int] {
	weight := func(id int) float64 { return []float64{0.8, 1.2}[id%2] }
	brand := func(id int) string { return []string{"Ducati", "Honda", "Honda", "Yamaha", "Yamaha"}[id%5] }
	rating := func(id int) int { return 4 + id%7 }
	riders := must(engine.Define(engine.OpenMemory(), "riders", func(id int) int { return id },
		engine.Number("weight", weight),
		engine.Tag("brand", brand),
		engine.Number("age", func(id int) int { return 18 + id%60 }),
		engine.Time("finished", func(id int) time.Time { return time.Date(2026, 1, 1+id/7, 0, 0, 0, 0, time.UTC) }),
		engine.Tag("recommend", func(id int) int {
			if brand(id) == "Ducati" {
				return min(rating(id)+2, 10)
			}
			return rating(id)
		})))
	for id := range 400 {
		check(riders.Put(id))
	}
	return measure.At(riders.View())
}

func ExampleScope_Weighted() {
	riders := examplePanel().Scoped().Weighted("weight").Net("recommend", "Top two", "9", "10")
	d := must(riders.Distribution(context.Background(), "recommend"))
	top := d.Shares[len(d.Shares)-1]
	fmt.Printf("%.3f (%.3f to %.3f) of %d, effectively %.0f\n", top.Value, top.Low, top.High, d.Base, d.EffectiveBase)
	// Output: 0.343 (0.297 to 0.392) of 400, effectively 385
}

func ExampleAnalysis_Cross() {
	riders := examplePanel().Scoped().Unweighted().Confidence(0.99).Banded(measure.Edges("age", 30, 50))
	table := must(riders.Cross(context.Background(), "brand", "age"))
	fmt.Println(table.Columns, table.Test.Significant)
	// Output: [{..30 84} {30..50 140} {50.. 176}] false
}

func ExampleAnalysis_CompareMean() {
	ducati := examplePanel().Scoped(engine.Is("brand", "Ducati")).Weighted("weight")
	c := must(ducati.CompareMean(context.Background(), "recommend"))
	fmt.Printf("%.1f against %.1f; significant: %t\n", c.Scope.Mean, c.Rest.Mean, c.Difference.Test.Significant)
	// Output: 8.6 against 7.0; significant: true
}

func ExampleAnalysis_MeanBy() {
	tracker := examplePanel().Scoped().Weighted("weight").NetPromoter().Banded(measure.Periods("finished", measure.Month, time.UTC))
	for _, month := range must(tracker.MeanBy(context.Background(), "recommend", "finished")) {
		fmt.Printf("%s %.0f\n", month.Value, month.Mean)
	}
	// Output:
	// 2026-01 -3
	// 2026-02 -3
}
