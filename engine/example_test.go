package engine_test

import (
	"context"
	"fmt"
	"log"

	"github.com/shortlist/shortlist/engine"
)

type Petition struct {
	ID        int64
	Locale    string
	Countries []string
	Active    bool
	Weekly    int
}

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

func examplePetitions() *engine.Collection[Petition, int64] {
	petitions := must(engine.Define(engine.OpenMemory(), "petitions", func(p Petition) int64 { return p.ID },
		engine.Tag("locale", func(p Petition) string { return p.Locale }),
		engine.Tags("country", func(p Petition) []string { return p.Countries }),
		engine.Flag("active", func(p Petition) bool { return p.Active }),
		engine.Number("weekly", func(p Petition) int { return p.Weekly }),
	))
	err := petitions.Rebuild(context.Background(), engine.Slice([]Petition{
		{1, "fr-FR", []string{"CA", "FR"}, true, 40},
		{2, "en-US", []string{"CA"}, true, 90},
		{3, "fr-FR", []string{"CA"}, true, 75},
		{4, "fr-FR", []string{"BE"}, false, 99},
	}))
	return must(petitions, err)
}

func ExampleCollection_Find() {
	page := must(examplePetitions().Find(context.Background(), engine.Query{
		Where: engine.And(engine.Is("locale", "fr-FR"), engine.Is("country", "CA", "US"), engine.Is("active", true)),
		Order: engine.Desc("weekly"),
	}))
	fmt.Println(page.IDs, page.Total)
	// Output: [3 1] 2
}

func ExampleCollection_Update() {
	petitions := examplePetitions()
	err := petitions.Update(func(tx *engine.Tx[Petition, int64]) error {
		if err := tx.Delete(2); err != nil {
			return err
		}
		return tx.Add(1, "weekly", 50)
	})
	page := must(must(petitions, err).Find(context.Background(), engine.Intersect("-weekly", "active")))
	fmt.Println(page.IDs)
	// Output: [1 3]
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
