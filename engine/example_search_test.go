package engine_test

import (
	"context"
	"fmt"
	"log"

	"github.com/shortlist/shortlist/engine"
)

type article struct {
	ID    int
	Title string
}

var articles = []article{{1, "Tuning Postgres for Go servers"}, {2, "Postgres, tuned"}, {3, "A party for the arts"}}

func exampleArticles() *engine.Collection[article, int] {
	c, err := engine.Define(engine.OpenMemory(), "articles", func(a article) int { return a.ID },
		engine.Words("title", func(a article) string { return a.Title }).Language("en"))
	if err != nil {
		log.Fatal(err)
	}
	if err := c.Put(articles...); err != nil {
		log.Fatal(err)
	}
	return c
}

func ExampleMatch() {
	search := engine.Search{Text: "postgers tune", Prefix: true, Typos: true}
	page, err := exampleArticles().Find(context.Background(), engine.Query{Where: engine.Match(search), Order: engine.Relevance()})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(page.IDs, page.Total)
	// Output: [2 1] 2
}

func ExampleRelevance() {
	q := engine.Query{Where: engine.Match(engine.Search{Text: "postgres"}), Order: engine.Relevance(), SortValues: true}
	page, err := exampleArticles().Find(context.Background(), q)
	if err != nil {
		log.Fatal(err)
	}
	for i, id := range page.IDs {
		fmt.Printf("%d scores %.2f\n", id, page.SortValues[i][0].Number)
	}
	// Output:
	// 2 scores 0.52
	// 1 scores 0.39
}

func ExampleHighlighter() {
	h, err := exampleArticles().Highlighter(context.Background(), engine.Search{Text: "go server"}, "title")
	if err != nil {
		log.Fatal(err)
	}
	excerpt := h.Excerpt(articles[0].Title, 15)
	fmt.Println(h.Matches(articles[0].Title), excerpt.Text, excerpt.Matches)
	// Output: [{20 22} {23 30}] for Go servers [{4 6} {7 14}]
}
