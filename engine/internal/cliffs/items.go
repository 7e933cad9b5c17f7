package main

import (
	"context"
	"iter"
	"math/rand/v2"
	"strconv"

	"github.com/shortlist/shortlist/engine"
)

// An item has fields that can mislead a planner's estimates: skewed ones, sparse ones, and ones that
// are correlated, positively or negatively, with each other and with the id.
type item struct {
	id                        int64
	locale, country, campaign int // skewed; 70% have no campaign
	author                    int // each author has about ten items
	labels                    []int
	active                    bool

	weekly   int // mostly ties
	created  int // rises with the id
	updated  int // a little after created, and for a few much later
	price    int // random, and independent of the fields above
	margin   int // falls as price rises
	discount int // 90% have none
}

// prices is the number of distinct prices.
const prices = 100_000

// title returns two words, each of which spells a number.
func title(price, author int) string {
	return strconv.FormatInt(int64(price), 36) + " " + strconv.FormatInt(int64(author), 36)
}

// build returns a view of a collection in memory with the given number of generated items.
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
		engine.Text("title", func(i item) string { return title(i.price, i.author) }),
	)
	if err != nil {
		return engine.View[int64]{}, err
	}
	err = c.Rebuild(ctx, generate(items))
	return c.View(), err
}

// generate returns a source of items with ids from 0, which are the same on every run.
func generate(items int) iter.Seq2[item, error] {
	return func(yield func(item, error) bool) {
		random := rand.New(rand.NewPCG(1, 1))
		zipf := func(skew float64, values uint64) func() int {
			z := rand.NewZipf(random, skew, 1, values-1)
			return func() int { return int(z.Uint64()) }
		}
		locale := zipf(1.2, 12)
		country := zipf(1.2, 60)
		campaign := zipf(1.1, 2000)
		label := zipf(1.1, 200)
		weekly := zipf(1.3, 1_000_000)
		for n := range items {
			i := item{
				id:       int64(n),
				locale:   locale(),
				country:  country(),
				campaign: -1,
				author:   random.IntN(items / 10),
				active:   random.IntN(10) < 7,
				weekly:   weekly(),
				created:  n,
				updated:  n + random.IntN(100),
				price:    random.IntN(prices),
				discount: -1,
			}
			i.margin = (prices-i.price)*9/10 + random.IntN(prices/10)
			labels := random.IntN(4)
			for range labels {
				i.labels = append(i.labels, label())
			}
			hasCampaign := random.IntN(10) < 3
			if hasCampaign {
				i.campaign = campaign()
			}
			updatedMuchLater := random.IntN(20) == 0
			if updatedMuchLater {
				i.updated = n + random.IntN(items-n)
			}
			hasDiscount := random.IntN(10) == 0
			if hasDiscount {
				i.discount = random.IntN(100)
			}
			if !yield(i, nil) {
				return
			}
		}
	}
}
