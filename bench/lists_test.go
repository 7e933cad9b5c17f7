package bench

import (
	"flag"
	"math/rand/v2"
	"path/filepath"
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

func BenchmarkRebuild(b *testing.B) {
	c := build(b, open(b, filepath.Join(b.TempDir(), "bench.db")))
	b.ReportAllocs()
	for b.Loop() {
		require.NoError(b, c.Rebuild(b.Context(), engine.Slice(petitions())))
	}
}

func BenchmarkRestore(b *testing.B) {
	path := filepath.Join(b.TempDir(), "bench.db")
	db := open(b, path)
	build(b, db)
	require.NoError(b, db.Close())
	b.ReportAllocs()
	for b.Loop() {
		db, err := engine.Open(path)
		require.NoError(b, err)
		require.NoError(b, db.Close())
	}
}

// BenchmarkPut measures transactions of 1,000 items, without the disk.
func BenchmarkPut(b *testing.B) {
	random, next := rand.New(rand.NewPCG(2, 2)), int64(*items)
	for name, id := range map[string]func() int64{
		"new":     func() int64 { next++; return next },
		"replace": func() int64 { return 1 + random.Int64N(int64(*items)) },
	} {
		b.Run(name, func(b *testing.B) {
			c, maker := build(b, engine.OpenMemory()), workload.NewPetitionMaker(*items, 2)
			batch := make([]workload.Petition, 1000)
			b.ReportAllocs()
			for b.Loop() {
				for i := range batch {
					batch[i] = maker.Make(id())
				}
				require.NoError(b, c.Put(batch...))
			}
		})
	}
}
