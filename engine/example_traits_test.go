package engine_test

import (
	"fmt"

	"github.com/shortlist/shortlist/engine"
)

// List the fields that can be counted in buckets, whatever their kinds.
func ExampleFieldStats_Traits() {
	type Post struct {
		ID, Likes int
		Title     string
	}
	db := engine.OpenMemory()
	must(engine.Define(db, "posts", func(p Post) int { return p.ID },
		engine.Text("title", func(p Post) string { return p.Title }),
		engine.Number("likes", func(p Post) int { return p.Likes }),
	))
	for _, field := range db.Stats().Collections[0].Fields {
		if field.Traits().Scored {
			fmt.Println(field.Name)
		}
	}
	// Output: likes
}
