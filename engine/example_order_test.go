package engine_test

import "github.com/shortlist/shortlist/engine"

func ExampleAsc() {
	printIDs(examplePetitions(), engine.Query{Order: engine.Asc("weekly")})
	// Output: [1 3 2 4]
}

// Ties are in order of id, in the same direction.
func ExampleDesc() {
	printIDs(examplePetitions(), engine.Query{Order: engine.Desc("locale")})
	// Output: [4 3 1 2]
}

func ExampleOrder_Then() {
	printIDs(examplePetitions(), engine.Query{Order: engine.Asc("locale").Then(engine.Desc("weekly"))})
	// Output: [2 4 3 1]
}

func ExampleParseOrder() {
	printIDs(examplePetitions(), engine.Query{Order: engine.ParseOrder("locale", "-weekly")})
	// Output: [2 4 3 1]
}

// Petition 4 is not active, so it stays out.
func ExampleFirst() {
	printIDs(examplePetitions(), engine.Query{Where: engine.Is("active", true), Order: engine.First(4, 1).Then(engine.Desc("weekly"))})
	// Output: [1 2 3]
}

// One seed always gives one order, so pages do not overlap.
func ExampleShuffle() {
	petitions := examplePetitions()
	printIDs(petitions, engine.Query{Order: engine.Shuffle(7), Limit: 2})
	printIDs(petitions, engine.Query{Order: engine.Shuffle(7), Limit: 2, Offset: 2})
	// Output:
	// [3 2]
	// [4 1]
}

func ExampleWeighted() {
	type Post struct{ ID, Likes, Shares int }
	posts := must(engine.Define(engine.OpenMemory(), "posts", func(p Post) int { return p.ID },
		engine.Number("likes", func(p Post) int { return p.Likes }),
		engine.Number("shares", func(p Post) int { return p.Shares }),
	))
	check(posts.Put(Post{1, 10, 0}, Post{2, 2, 4}, Post{3, 5, 1}))
	printIDs(posts, engine.Query{Order: engine.Weighted(map[string]float64{"likes": 1, "shares": 3})})
	// Output: [2 1 3]
}
