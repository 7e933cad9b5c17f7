package engine_test

import (
	"context"
	"fmt"

	"github.com/shortlist/shortlist/engine"
)

func ExampleCollection_Find() {
	page := must(examplePetitions().Find(context.Background(), engine.Query{
		Where: engine.And(engine.Is("locale", "fr-FR"), engine.Is("country", "CA", "US"), engine.Is("active", true)),
		Order: engine.Desc("weekly"),
	}))
	fmt.Println(page.IDs, page.Total)
	// Output: [3 1] 2
}

func ExampleCollection_Count() {
	where := engine.Or(engine.Not(engine.Is("active", true)), engine.Above("weekly", 75))
	fmt.Println(must(examplePetitions().Count(context.Background(), where)))
	// Output: 2
}

func ExampleCollection_All() {
	for id, err := range examplePetitions().All(context.Background(), engine.Query{Where: engine.Is("country", "CA")}) {
		check(err)
		fmt.Println(id)
	}
	// Output:
	// 1
	// 2
	// 3
}

func ExampleCollection_Rank() {
	petitions := examplePetitions()
	q := engine.Query{Where: engine.Is("active", true), Order: engine.Desc("weekly")}
	for _, id := range []int64{3, 4} {
		position, found, err := petitions.Rank(context.Background(), q, id)
		check(err)
		fmt.Println(position, found)
	}
	// Output:
	// 1 true
	// 0 false
}

func ExampleCollection_Explain() {
	q := engine.Query{Where: engine.And(engine.Is("active", true), engine.Is("locale", "en-US"))}
	explanation := must(examplePetitions().Explain(context.Background(), q))
	for _, set := range explanation.Sets { // or print all of it, with the plan and the work
		fmt.Println(set.Condition, set.Size)
	}
	// Output:
	// locale:en-US 1
	// active:true 3
}

func ExampleCollection_Stamp() {
	ctx, petitions := context.Background(), examplePetitions()
	english := engine.Query{Where: engine.Is("locale", "en-US")}
	etag := must(petitions.Stamp(ctx, english))

	check(petitions.Put(Petition{ID: 5, Locale: "fr-FR"}))
	fmt.Println("fresh after a French one:", must(petitions.Stamp(ctx, english)) == etag)
	check(petitions.Put(Petition{ID: 6, Locale: "en-US"}))
	fmt.Println("fresh after an English one:", must(petitions.Stamp(ctx, english)) == etag)
	// Output:
	// fresh after a French one: true
	// fresh after an English one: false
}

func ExampleCollection_View() {
	ctx, petitions := context.Background(), examplePetitions()
	view := petitions.View()
	check(petitions.Delete(1, 2))
	fmt.Println(must(view.Count(ctx, engine.Filter{})), "then,", must(petitions.Count(ctx, engine.Filter{})), "now")
	// Output: 4 then, 2 now
}

func ExampleView_Values() {
	fmt.Println(must(examplePetitions().View().Values(context.Background(), "country", 1, 4, 404)))
	// Output: [[CA FR] [BE] []]
}

func ExampleCollection_Suggest() {
	fmt.Println(must(examplePetitions().Suggest(context.Background(), engine.Is("active", true), "locale", "fr", 5)))
	// Output: [{fr-FR 2}]
}

func ExampleCollection_Summarize() {
	s := must(examplePetitions().Summarize(context.Background(), engine.Filter{}, "weekly"))
	fmt.Println(s.Count, "from", s.Min, "to", s.Max, "with a mean of", s.Mean)
	// Output: 4 from 40 to 99 with a mean of 76
}

func ExampleParse() {
	where := must(engine.Parse("country:CA NOT locale:en-US OR weekly>95"))
	fmt.Println(must(examplePetitions().Count(context.Background(), where)))
	_, err := engine.Parse("(active OR")
	fmt.Println(err)
	// Output:
	// 3
	// invalid query: filter text, column 11, at the end: expected a condition
}

func ExampleIntersect() {
	q := engine.Intersect("-weekly", "locale:fr-FR", "active")
	q.Limit = 10
	printIDs(examplePetitions(), q)
	// Output: [3 1]
}

func ExampleArrange() {
	ids := []int64{3, 2, 1}
	rows := []Petition{{ID: 1}, {ID: 3}} // as your database returned them; 2 was deleted meanwhile
	for _, p := range engine.Arrange(ids, rows, func(p Petition) int64 { return p.ID }) {
		fmt.Println(p.ID)
	}
	// Output:
	// 3
	// 1
}
