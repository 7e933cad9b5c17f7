package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/shortlist/shortlist/bench/internal/workload"
	"github.com/shortlist/shortlist/engine"
)

// A storageRun measures the ways in which data reaches the disk and comes back.
type storageRun struct {
	run
	petitions []workload.Petition // as both sides now hold them
	path      string
	db        *engine.DB
	index     *petitionIndex
	redis     *redisServer
}

func storage(ctx context.Context, r run) (err error) {
	s := &storageRun{run: r, petitions: workload.Petitions(r.items), path: filepath.Join(r.dir, "index.db")}
	if s.redis, err = startRedis(ctx, r.dir); err != nil {
		return err
	}
	defer func() { s.redis.stop() }()
	if err := s.open(); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.db.Close()) }()

	r.printf("%d petitions; Redis %s\n\n", r.items, s.redis.info(ctx, "Server", "redis_version"))
	r.header("Measure", "Shortlist", "p99", "Redis")
	for _, step := range []func(context.Context) error{s.rebuild, s.restore, s.batches, s.singles, s.readers, s.restoreWithLog} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

// open opens the file, after closing it if need be.
func (s *storageRun) open(options ...engine.Option) (err error) {
	if s.db != nil {
		if err := s.db.Close(); err != nil {
			return err
		}
	}
	db, err := engine.Open(s.path, options...)
	if err != nil {
		return err
	}
	s.db = db
	s.index, err = workload.DefinePetitions(db)
	return err
}

// check confirms that both sides hold the same data.
func (s *storageRun) check(ctx context.Context) error {
	for _, shape := range workload.Shapes(s.items) {
		if _, err := agree(askIndex(ctx, s.index, shape.Query()), s.redis.askShape(ctx, shape), sameScore(s.petitions, shape.Score)); err != nil {
			return fmt.Errorf("%s: %w", shape.Name, err)
		}
	}
	return s.redis.Del(ctx, "result").Err()
}

// duel times the two sides in turn, three times each. Each side times itself, to leave out its set-up.
func (s *storageRun) duel(name string, ours, theirs func() (time.Duration, error)) error {
	var times [2]samples
	for range 3 {
		for side, call := range [...]func() (time.Duration, error){ours, theirs} {
			took, err := call()
			if err != nil {
				return err
			}
			times[side] = append(times[side], took)
			slices.Sort(times[side])
		}
	}
	s.row(name, duration(times[0].median()), "", beside(times[1].median(), times[0].median()))
	return nil
}

func (s *storageRun) rebuild(ctx context.Context) error {
	return s.duel("Rebuild and save; Redis loads and saves nothing", func() (time.Duration, error) {
		return timed(func() error { return s.index.Rebuild(ctx, engine.Slice(s.petitions)) })
	}, func() (time.Duration, error) {
		if err := s.redis.FlushAll(ctx).Err(); err != nil {
			return 0, err
		}
		return timed(func() error { return s.redis.loadPetitions(ctx, s.petitions) })
	})
}

func (s *storageRun) restore(ctx context.Context) error {
	if err := s.redis.Save(ctx).Err(); err != nil {
		return err
	}
	err := s.duel("Restore; Redis starts from its RDB file", s.timeOpen, func() (time.Duration, error) {
		s.redis.stop()
		return timed(func() error {
			server, err := startRedis(ctx, s.dir)
			if err == nil {
				s.redis = server
			}
			return err
		})
	})
	if err != nil {
		return err
	}
	rdb, err := os.Stat(filepath.Join(s.dir, "dump.rdb"))
	if err != nil {
		return err
	}
	s.row("Snapshot", megabytes(s.db.Stats().Collections[0].SnapshotBytes), "", megabytes(rdb.Size()))
	return s.check(ctx)
}

func (s *storageRun) timeOpen() (time.Duration, error) {
	if err := s.db.Close(); err != nil {
		return 0, err
	}
	return timed(func() error { return s.open() })
}

func megabytes(bytes int64) string { return figure(float64(bytes)/1e6) + " MB" }

// makeRedisDurable has Redis sync its log before each reply.
func (s *storageRun) makeRedisDurable(ctx context.Context) error {
	err := s.redis.Do(ctx, "CONFIG", "SET", "appendfsync", "always", "appendonly", "yes").Err()
	for err == nil && s.redis.info(ctx, "Persistence", "aof_rewrite_in_progress") != "0" {
		time.Sleep(10 * time.Millisecond)
		err = ctx.Err()
	}
	return err
}

const batchItems = 1000

// batches writes the same transactions to both sides.
func (s *storageRun) batches(ctx context.Context) error {
	if err := s.makeRedisDurable(ctx); err != nil {
		return err
	}
	maker, random := workload.NewPetitionMaker(s.items, 2), rand.New(rand.NewPCG(3, 3))
	for _, kind := range []struct {
		name string
		next func() (petitions, old []workload.Petition)
	}{
		{"Durable Put of 1,000 new items", func() (petitions, _ []workload.Petition) {
			for i := range batchItems {
				petitions = append(petitions, maker.Make(int64(len(s.petitions)+i+1)))
			}
			s.petitions = append(s.petitions, petitions...)
			return petitions, nil
		}},
		{"Durable Put of 1,000 random items, all values new", func() (petitions, old []workload.Petition) {
			for seen := map[int]bool{}; len(seen) < batchItems; {
				if i := random.IntN(len(s.petitions)); !seen[i] {
					p := maker.Make(int64(i + 1))
					petitions, old, s.petitions[i], seen[i] = append(petitions, p), append(old, s.petitions[i]), p, true
				}
			}
			return petitions, old
		}},
	} {
		var times [2]samples
		for range max(5, s.items/5000) {
			petitions, old := kind.next()
			ours, err := timed(func() error { return s.index.Put(petitions...) })
			if err != nil {
				return err
			}
			theirs, err := timed(func() error { return s.redis.putPetitions(ctx, petitions, old) })
			if err != nil {
				return err
			}
			times[0], times[1] = append(times[0], ours), append(times[1], theirs)
		}
		slices.Sort(times[0])
		slices.Sort(times[1])
		s.row(append([]string{kind.name}, comparison(times[:])...)...)
	}
	return s.check(ctx)
}

// sign adds one to the weekly score of random petitions, as one transaction.
func (s *storageRun) sign(petitions int) error {
	return s.index.Update(func(tx *engine.Tx[workload.Petition, int64]) (err error) {
		for i := 0; i < petitions && err == nil; i++ {
			err = tx.Add(1+rand.Int64N(int64(s.items)), "weekly", 1)
		}
		return err
	})
}

func (s *storageRun) singles(ctx context.Context) error {
	ours := func() error { return s.sign(1) }
	theirs := func() error { return s.redis.ZIncrBy(ctx, "weekly", 1, fmt.Sprint(1+rand.IntN(s.items))).Err() }
	for _, goroutines := range []int{1, 64} {
		cells := []string{fmt.Sprintf("Durable single Add, %d at a time", goroutines), "", "", ""}
		for cell, call := range map[int]func() error{1: ours, 3: theirs} {
			var err error
			if cells[cell], err = s.rate(goroutines, call); err != nil {
				return err
			}
		}
		s.row(cells...)
	}
	if err := s.open(engine.LossWindow(100 * time.Millisecond)); err != nil {
		return err
	}
	rate, err := s.rate(1, ours)
	s.row("Single Add with a loss window of 100 ms", rate, "", "")
	return errors.Join(err, s.open())
}

// readers compares a reader's times when idle, beside a writer, and while a checkpoint also runs.
func (s *storageRun) readers(ctx context.Context) error {
	read := askIndex(ctx, s.index, workload.Shapes(s.items)[0].Query()).call
	idle, err := s.sample(read)
	if err != nil {
		return err
	}
	s.row("Broad query, idle", duration(idle.median()), duration(idle.p99()), "")

	// Write until a checkpoint has run from start to end.
	var writer errgroup.Group
	var phase atomic.Int32 // writing, checkpointing, done
	writer.Go(func() error {
		defer phase.Store(2)
		for before := s.db.Stats().Collections[0].LastCheckpoint; ; {
			stats := s.db.Stats().Collections[0]
			if stats.Checkpointing {
				phase.Store(1)
			} else if stats.LastCheckpoint.After(before) {
				return nil
			}
			for range 4 {
				if err := s.sign(batchItems / 4); err != nil {
					return err
				}
			}
		}
	})
	var busy [2]samples
	for now := int32(0); now < 2 && err == nil; now = phase.Load() {
		var took time.Duration
		took, err = timed(read)
		busy[now] = append(busy[now], took)
	}
	for i, name := range []string{"Broad query beside a writer", "Broad query beside a writer and a checkpoint"} {
		if slices.Sort(busy[i]); len(busy[i]) > 0 {
			s.row(name, duration(busy[i].median()), beside(busy[i].p99(), idle.p99()), "")
		}
	}
	return errors.Join(err, writer.Wait())
}

// restoreWithLog measures the slowest boot: with the log that was long enough to start a checkpoint.
func (s *storageRun) restoreWithLog(context.Context) error {
	for !s.db.Stats().Collections[0].Checkpointing {
		if err := s.sign(batchItems); err != nil {
			return err
		}
	}
	took, err := s.timeOpen() // closing abandons the checkpoint
	s.row("Restore with the longest log, "+megabytes(s.db.Stats().Collections[0].LogBytes), duration(took), "", "")
	return err
}
