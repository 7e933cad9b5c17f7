package bench

import (
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/bench/internal/workload"
	"github.com/shortlist/shortlist/engine"
)

func BenchmarkRebuild(b *testing.B) {
	c := build(b, open(b, filepath.Join(b.TempDir(), "bench.db")))
	b.ReportAllocs()
	for b.Loop() {
		require.NoError(b, c.Rebuild(b.Context(), engine.Slice(petitions())))
	}
}

// restore measures opening a file.
func restore(b *testing.B, path string) {
	b.ReportAllocs()
	for b.Loop() {
		db, err := engine.Open(path)
		require.NoError(b, err)
		require.NoError(b, db.Close())
	}
}

func BenchmarkRestore(b *testing.B) {
	path := filepath.Join(b.TempDir(), "bench.db")
	db := open(b, path)
	build(b, db)
	require.NoError(b, db.Close())
	restore(b, path)
}

func BenchmarkRestoreWithText(b *testing.B) {
	path := filepath.Join(b.TempDir(), "bench.db")
	db := open(b, path)
	c, err := workload.DefineTitled(db, workload.Titles(*items))
	require.NoError(b, err)
	require.NoError(b, c.Rebuild(b.Context(), engine.Slice(petitions())))
	require.NoError(b, db.Close())
	restore(b, path)
}

// BenchmarkRestoreWithLog replays a log that is just long enough to start a checkpoint.
func BenchmarkRestoreWithLog(b *testing.B) {
	path := filepath.Join(b.TempDir(), "bench.db")
	db := open(b, path)
	c := build(b, db)
	random := rand.New(rand.NewPCG(3, 3))
	for !db.Stats().Collections[0].Checkpointing {
		require.NoError(b, addScores(c, random, 1000))
	}
	require.NoError(b, db.Close()) // Closing abandons the checkpoint, so the whole log remains.
	restore(b, path)
}

// addScores adds one to the weekly score of random petitions, as one transaction.
func addScores(c *collection, random *rand.Rand, petitions int) error {
	return c.Update(func(tx *engine.Tx[workload.Petition, int64]) error {
		for range petitions {
			if err := tx.Add(1+random.Int64N(int64(*items)), "weekly", 1); err != nil {
				return err
			}
		}
		return nil
	})
}

// BenchmarkAdd measures transactions that change one score.
func BenchmarkAdd(b *testing.B) {
	add := func(b *testing.B, db *engine.DB) {
		c := build(b, db)
		random := rand.New(rand.NewPCG(3, 3))
		b.ReportAllocs()
		for b.Loop() {
			if err := addScores(c, random, 1); err != nil {
				b.Fatal(err)
			}
		}
	}
	b.Run("memory", func(b *testing.B) { add(b, engine.OpenMemory()) })
	b.Run("durable", func(b *testing.B) { add(b, open(b, filepath.Join(b.TempDir(), "bench.db"))) })
	b.Run("durable-64", func(b *testing.B) {
		c := build(b, open(b, filepath.Join(b.TempDir(), "bench.db")))
		b.SetParallelism(max(1, 64/runtime.GOMAXPROCS(0)))
		b.ResetTimer()
		b.RunParallel(func(pb *testing.PB) {
			random := rand.New(rand.NewPCG(rand.Uint64(), 3))
			for pb.Next() {
				if err := addScores(c, random, 1); err != nil {
					b.Error(err)
					return
				}
			}
		})
	})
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
