package engine_test

import (
	"context"
	"fmt"
	"iter"
	"log"
	"maps"
	"strings"
	"time"

	"github.com/shortlist/shortlist/engine"
)

type Product struct {
	SKU, Brand, Title string
	Colours           []string
	InStock           bool
	Price             float64
	Discount          *int
	Added             time.Time
	Specs             map[string]int
}

// productsWith indexes some products by one field.
func productsWith(field engine.Field[Product], items ...Product) *engine.Collection[Product, string] {
	products := must(engine.Define(engine.OpenMemory(), "products", func(p Product) string { return p.SKU }, field))
	check(products.Put(items...))
	return products
}

func ExampleDefine() {
	products := must(engine.Define(engine.OpenMemory(), "products", func(p Product) string { return p.SKU },
		engine.Tag("brand", func(p Product) string { return p.Brand }),
		engine.Number("price", func(p Product) float64 { return p.Price }),
	))
	check(products.Put(Product{SKU: "a", Brand: "Acme", Price: 12}, Product{SKU: "b", Brand: "Acme", Price: 9.5}))
	printIDs(products, engine.Query{Where: engine.Is("brand", "Acme"), Order: engine.Asc("price")})
	// Output: [b a]
}

func ExampleTag() {
	brand := engine.Tag("brand", func(p Product) string { return p.Brand })
	products := productsWith(brand, Product{SKU: "a", Brand: "Acme"}, Product{SKU: "b", Brand: "Zenith"}, Product{SKU: "c"})
	printIDs(products, engine.Query{Where: engine.Is("brand", "Acme")})
	printIDs(products, engine.Query{Where: engine.Has("brand")})
	// Output:
	// [a]
	// [a b]
}

func ExampleTags() {
	colour := engine.Tags("colour", func(p Product) []string { return p.Colours })
	products := productsWith(colour, Product{SKU: "a", Colours: []string{"red", "blue"}}, Product{SKU: "b", Colours: []string{"red"}})
	printIDs(products, engine.Query{Where: engine.Is("colour", "red", "blue")})                                  // either
	printIDs(products, engine.Query{Where: engine.And(engine.Is("colour", "red"), engine.Is("colour", "blue"))}) // both
	// Output:
	// [a b]
	// [a]
}

func ExampleFlag() {
	inStock := engine.Flag("in_stock", func(p Product) bool { return p.InStock })
	products := productsWith(inStock, Product{SKU: "a", InStock: true}, Product{SKU: "b"})
	printIDs(products, engine.Query{Where: engine.Is("in_stock", false)})
	// Output: [b]
}

func ExampleNumber() {
	price := engine.Number("price", func(p Product) float64 { return p.Price })
	products := productsWith(price, Product{SKU: "a", Price: 12}, Product{SKU: "b", Price: 9.5}, Product{SKU: "c", Price: 80})
	printIDs(products, engine.Query{Where: engine.Below("price", 50), Order: engine.Asc("price")})
	// Output: [b a]
}

func ExampleTime() {
	day := func(n int) time.Time { return time.Date(2026, time.January, n, 0, 0, 0, 0, time.UTC) }
	added := engine.Time("added", func(p Product) time.Time { return p.Added })
	products := productsWith(added, Product{SKU: "a", Added: day(1)}, Product{SKU: "b", Added: day(10)}, Product{SKU: "c", Added: day(20)})
	printIDs(products, engine.Query{Where: engine.AtLeast("added", day(10)), Order: engine.Desc("added")})
	// Output: [c b]
}

func ExampleText() {
	title := engine.Text("title", func(p Product) string { return p.Title })
	products := productsWith(title, Product{SKU: "a", Title: "Zinc teapot"}, Product{SKU: "b", Title: "Émaillé teapot"})
	printIDs(products, engine.Query{Where: engine.Contains("title", "TEA"), Order: engine.Asc("title")})
	// Output: [b a]
}

func ExampleDynamic() {
	specs := engine.Dynamic("spec.", func(p Product) iter.Seq2[string, int] { return maps.All(p.Specs) })
	products := productsWith(specs, Product{SKU: "a", Specs: map[string]int{"watts": 60}}, Product{SKU: "b", Specs: map[string]int{"litres": 2}})
	printIDs(products, engine.Query{Where: engine.AtLeast("spec.watts", 40)})
	// Output: [a]
}

func ExampleField_If() {
	discount := engine.Number("discount", func(p Product) int { return *p.Discount }).
		If(func(p Product) bool { return p.Discount != nil })
	products := productsWith(discount, Product{SKU: "a"}, Product{SKU: "b", Discount: new(15)})
	printIDs(products, engine.Query{Where: engine.Has("discount")})
	printIDs(products, engine.Query{Order: engine.Asc("discount")}) // those with none come last
	// Output:
	// [b]
	// [b a]
}

func ExampleField_Fold() {
	brand := engine.Tag("brand", func(p Product) string { return p.Brand }).Fold()
	products := productsWith(brand, Product{SKU: "a", Brand: "Acme"}, Product{SKU: "b", Brand: " ACME "})
	printIDs(products, engine.Query{Where: engine.Is("brand", "acme")})
	// Output: [a b]
}

func ExampleField_Truncate() {
	title := engine.Text("title", func(p Product) string { return p.Title }).Truncate()
	products := productsWith(title, Product{SKU: "a", Title: "Teapot " + strings.Repeat("and more ", 100_000)})
	printIDs(products, engine.Query{Where: engine.Contains("title", "teapot")})
	// Output: [a]
}

func ExampleField_EmptyUntilUsed() {
	specs := engine.Dynamic("spec.", func(p Product) iter.Seq2[string, int] { return maps.All(p.Specs) }).EmptyUntilUsed()
	products := productsWith(specs, Product{SKU: "a", Specs: map[string]int{"watts": 60}})
	printIDs(products, engine.Query{Where: engine.Not(engine.Has("spec.volts"))})
	// Output: [a]
}

func ExampleSkipBadItems() {
	products := productsWith(engine.Text("title", func(p Product) string { return p.Title }))
	source := engine.Slice([]Product{{SKU: "a", Title: "Teapot"}, {SKU: "b", Title: strings.Repeat("x", 300_000)}})
	err := products.Rebuild(context.Background(), source, engine.SkipBadItems(func(bad *engine.ItemError) {
		fmt.Println("left out", bad.ID, "for its", bad.Field)
	}))
	if err != nil {
		log.Fatal(err)
	}
	printIDs(products, engine.Query{})
	// Output:
	// left out b for its title
	// [a]
}
