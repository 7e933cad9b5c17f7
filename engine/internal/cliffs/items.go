package main

import (
	"context"
	"math/rand/v2"

	"github.com/shortlist/shortlist/engine"
)

// An item has fields that mislead a planner: skewed ones, sparse ones, and ones that go with or
// against each other and the id.
type item struct {
	id                        int64
	locale, country, campaign int // skewed; 70% have no campaign
	author                    int // ten items each
	labels                    []int
	active                    bool

	weekly   int // mostly ties
	created  int // rises with the id
	updated  int // a little after created, and for a few much later
	price    int // goes with nothing else
	margin   int // falls as price rises
	discount int // 90% have none
}

const prices = 100_000

func build(ctx context.Context, items int) (engine.View[int64], error) {
	c, err := engine.Define(engine.OpenMemory(), "items", func(i item) int64 { return i.id },
		engine.Tag("locale", func(i item) int { return i.locale }),
		engine.Tag("country", func(i item) int { return i.country }),
		engine.Tag("campaign", func(i item) int { return i.campaign }).If(func(i item) bool { return i.campaign >= 0 }),
		engine.Tag("author", func(i item) int { return i.author }),
		engine.Tag("tier", func(i item) int { return i.price * 20 / prices }),
		engine.Tag("month", func(i item) int { return i.created * 60 / items }),
		engine.Tags("labels", func(i item) []int { return i.labels }),
		engine.Flag("active", func(i item) bool { return i.active }),
		engine.Flag("archived", func(i item) bool { return i.created < items/5 }),
		engine.Flag("hot", func(i item) bool { return i.weekly > 10_000 }),
		engine.Number("weekly", func(i item) int { return i.weekly }),
		engine.Number("created", func(i item) int { return i.created }),
		engine.Number("updated", func(i item) int { return i.updated }),
		engine.Number("price", func(i item) int { return i.price }),
		engine.Number("margin", func(i item) int { return i.margin }),
		engine.Number("discount", func(i item) int { return i.discount }).If(func(i item) bool { return i.discount >= 0 }),
	)
	if err != nil {
		return engine.View[int64]{}, err
	}
	random := rand.New(rand.NewPCG(1, 1))
	zipf := func(skew float64, values uint64) func() int {
		z := rand.NewZipf(random, skew, 1, values-1)
		return func() int { return int(z.Uint64()) }
	}
	locale, country, campaign, label, weekly := zipf(1.2, 12), zipf(1.2, 60), zipf(1.1, 2000), zipf(1.1, 200), zipf(1.3, 1_000_000)
	err = c.Rebuild(ctx, func(yield func(item, error) bool) {
		for n := range items {
			i := item{
				id: int64(n), locale: locale(), country: country(), campaign: -1, author: random.IntN(items / 10), active: random.IntN(10) < 7,
				weekly: weekly(), created: n, updated: n + random.IntN(100), price: random.IntN(prices), discount: -1,
			}
			i.margin = (prices-i.price)*9/10 + random.IntN(prices/10)
			for range random.IntN(4) {
				i.labels = append(i.labels, label())
			}
			if random.IntN(10) < 3 {
				i.campaign = campaign()
			}
			if random.IntN(20) == 0 {
				i.updated = n + random.IntN(items-n)
			}
			if random.IntN(10) == 0 {
				i.discount = random.IntN(100)
			}
			if !yield(i, nil) {
				return
			}
		}
	})
	return c.View(), err
}
