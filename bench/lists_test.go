package bench

import (
	"flag"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/bench/internal/workload"
	"github.com/shortlist/shortlist/engine"
)

var items = flag.Int("items", 1_000_000, "petitions in the list workload")

var petitions = sync.OnceValue(func() []workload.Petition { return workload.Petitions(*items) })

type collection = engine.Collection[workload.Petition, int64]

func build(b *testing.B, db *engine.DB) *collection {
	c, err := workload.DefinePetitions(db)
	require.NoError(b, err)
	require.NoError(b, c.Rebuild(b.Context(), engine.Slice(petitions())))
	return c
}

func open(b *testing.B, path string) *engine.DB {
	db, err := engine.Open(path)
	require.NoError(b, err)
	b.Cleanup(func() { require.NoError(b, db.Close()) })
	return db
}

// find measures queries, taken in turn.
func find[T any, K engine.ID](b *testing.B, name string, c *engine.Collection[T, K], queries ...engine.Query) {
	b.Run(name, func(b *testing.B) {
		b.ReportAllocs()
		for i, ctx := 0, b.Context(); b.Loop(); i++ {
			if _, err := c.Find(ctx, queries[i%len(queries)]); err != nil {
				b.Fatal(err)
			}
		}
	})
}

func BenchmarkLists(b *testing.B) {
	c := build(b, engine.OpenMemory())
	for _, shape := range workload.Shapes(*items) {
		q := shape.Query()
		find(b, shape.Name, c, q)
		q.SkipTotal = true
		find(b, shape.Name+"-no-total", c, q)
	}
}

// BenchmarkHardPages measures the pages that depend on how the rows lie, with random ids, so that no order
// follows the rows.
func BenchmarkHardPages(b *testing.B) {
	randomID := func(p workload.Petition) [16]byte { return workload.RandomUUID(p.ID) }
	c, err := engine.Define(engine.OpenMemory(), "petitions", randomID, workload.PetitionFields()...)
	require.NoError(b, err)
	require.NoError(b, c.Rebuild(b.Context(), workload.PetitionSource(*items)))
	for _, page := range workload.HardPages(*items) {
		q := page.Query
		find(b, page.Name, c, q)
		q.SkipTotal = true
		find(b, page.Name+"-no-total", c, q)
	}
}

// BenchmarkMixed measures selective queries whose values keep changing.
func BenchmarkMixed(b *testing.B) {
	var queries []engine.Query
	for _, shape := range workload.Mixed(10_000) {
		queries = append(queries, shape.Query())
	}
	find(b, "lists", build(b, engine.OpenMemory()), queries...)
}
