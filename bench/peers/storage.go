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

// A storageRun is the state that the steps of the storage workload share.
type storageRun struct {
	run
	petitions []workload.Petition // as both sides now hold them
	path      string
	db        *engine.DB
	index     *petitionIndex
	redis     *redisServer
}

// storage measures rebuilds, restores and durable writes, in Shortlist and in Redis.
func storage(ctx context.Context, r run) (err error) {
	s := &storageRun{run: r, petitions: workload.Petitions(r.items), path: filepath.Join(r.dir, "index.db")}
	s.redis, err = startRedis(ctx, r.dir)
	if err != nil {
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

// open opens the file, and closes it first if it is open.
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
		ours := indexQuery(ctx, s.index, shape.Query())
		theirs := s.redis.shapeQuery(ctx, shape)
		if _, err := checkAgreement(ours, theirs, sameScore(s.petitions, shape.Score)); err != nil {
			return fmt.Errorf("%s: %w", shape.Name, err)
		}
	}
	return s.redis.Del(ctx, "result").Err()
}

// timeBoth runs the two sides alternately, three times each, and prints their medians. Each side
// returns its own time, so that it can leave out its set-up.
func (s *storageRun) timeBoth(name string, ours, theirs func() (time.Duration, error)) error {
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
	s.row(name, formatDuration(times[0].median()), "", timeWithRatio(times[1].median(), times[0].median()))
	return nil
}

func (s *storageRun) rebuild(ctx context.Context) error {
	return s.timeBoth("Rebuild and save; Redis loads and saves nothing", func() (time.Duration, error) {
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
	err := s.timeBoth("Restore; Redis starts from its RDB file", s.timeOpen, func() (time.Duration, error) {
		s.redis.stop()
		return timed(func() error {
			server, err := startRedis(ctx, s.dir)
			if err != nil {
				return err
			}
			s.redis = server
			return nil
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

func megabytes(bytes int64) string { return formatNumber(float64(bytes)/1e6) + " MB" }

// makeRedisDurable has Redis sync its log before each reply.
func (s *storageRun) makeRedisDurable(ctx context.Context) error {
	if err := s.redis.Do(ctx, "CONFIG", "SET", "appendfsync", "always", "appendonly", "yes").Err(); err != nil {
		return err
	}
	// Turning the log on starts a rewrite of it in the background, which would disturb the measurements.
	for {
		rewriting := s.redis.info(ctx, "Persistence", "aof_rewrite_in_progress") != "0"
		if !rewriting {
			return nil
		}
		time.Sleep(10 * time.Millisecond)
		if err := ctx.Err(); err != nil {
			return err
		}
	}
}

const batchItems = 1000

// batches writes the same transactions to both sides.
func (s *storageRun) batches(ctx context.Context) error {
	if err := s.makeRedisDurable(ctx); err != nil {
		return err
	}
	maker := workload.NewPetitionMaker(s.items, 2)
	random := rand.New(rand.NewPCG(3, 3))
	kinds := []struct {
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
			seen := map[int]bool{}
			for len(seen) < batchItems {
				i := random.IntN(len(s.petitions))
				if seen[i] {
					continue
				}
				seen[i] = true
				p := maker.Make(int64(i + 1))
				petitions = append(petitions, p)
				old = append(old, s.petitions[i])
				s.petitions[i] = p
			}
			return petitions, old
		}},
	}
	for _, kind := range kinds {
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
			times[0] = append(times[0], ours)
			times[1] = append(times[1], theirs)
		}
		slices.Sort(times[0])
		slices.Sort(times[1])
		s.row(append([]string{kind.name}, timeCells(times[:])...)...)
	}
	return s.check(ctx)
}

// addScores adds one to the weekly score of random petitions, as one transaction.
func (s *storageRun) addScores(petitions int) error {
	return s.index.Update(func(tx *engine.Tx[workload.Petition, int64]) error {
		for range petitions {
			id := 1 + rand.Int64N(int64(s.items))
			if err := tx.Add(id, "weekly", 1); err != nil {
				return err
			}
		}
		return nil
	})
}

// singles measures the rate of transactions that each change one score.
func (s *storageRun) singles(ctx context.Context) error {
	ours := func() error { return s.addScores(1) }
	theirs := func() error { return s.redis.ZIncrBy(ctx, "weekly", 1, fmt.Sprint(1+rand.IntN(s.items))).Err() }
	for _, goroutines := range []int{1, 64} {
		ourRate, err := s.rate(goroutines, ours)
		if err != nil {
			return err
		}
		theirRate, err := s.rate(goroutines, theirs)
		if err != nil {
			return err
		}
		s.row(fmt.Sprintf("Durable single Add, %d at a time", goroutines), ourRate, "", theirRate)
	}
	if err := s.bareSync(ours); err != nil {
		return err
	}
	if err := s.open(engine.LossWindow(100 * time.Millisecond)); err != nil {
		return err
	}
	rate, err := s.rate(1, ours)
	s.row("Single Add with a loss window of 100 ms", rate, "", "")
	return errors.Join(err, s.open())
}

// bareSync compares one write with the least that a durable one can cost: a write to a block that the file
// has already, and a sync of its data.
func (s *storageRun) bareSync(write func() error) (err error) {
	const blockBytes, blocks = 4096, 256
	path := filepath.Join(s.dir, "bare")
	if err := os.WriteFile(path, make([]byte, blocks*blockBytes), 0o600); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	var written int64
	times, err := s.compare(write, func() error {
		written++
		_, err := file.WriteAt([]byte("a record of 32 bytes, like ours."), written%blocks*blockBytes)
		return errors.Join(err, syncData(file))
	})
	if err != nil {
		return err
	}
	s.row("One durable Add", timeWithRatio(times[0].median(), times[1].median()), formatDuration(times[0].p99()), "")
	s.row("A bare write and `fdatasync`", formatDuration(times[1].median()), formatDuration(times[1].p99()), "")
	return nil
}

// readers compares a reader's times when idle, beside a writer, and while a checkpoint also runs.
func (s *storageRun) readers(ctx context.Context) error {
	read := indexQuery(ctx, s.index, workload.Shapes(s.items)[0].Query()).call
	idle, err := s.sample(read)
	if err != nil {
		return err
	}
	s.row("Broad query, idle", formatDuration(idle.median()), formatDuration(idle.p99()), "")

	var phase atomic.Int32
	var writer errgroup.Group
	writer.Go(func() error { return s.writeThroughCheckpoint(&phase) })
	var busy [phaseDone]samples // by the phase in which the read started
	now := int32(phaseWriting)
	for now != phaseDone {
		took, err := timed(read)
		if err != nil {
			return errors.Join(err, writer.Wait())
		}
		busy[now] = append(busy[now], took)
		now = phase.Load()
	}
	for i, name := range []string{"Broad query beside a writer", "Broad query beside a writer and a checkpoint"} {
		if len(busy[i]) == 0 {
			continue
		}
		slices.Sort(busy[i])
		s.row(name, formatDuration(busy[i].median()), timeWithRatio(busy[i].p99(), idle.p99()), "")
	}
	return writer.Wait()
}

// The phases of writeThroughCheckpoint, in order.
const (
	phaseWriting = iota
	phaseCheckpointing
	phaseDone
)

// writeThroughCheckpoint writes until a checkpoint has run from start to end. It reports its progress in phase.
func (s *storageRun) writeThroughCheckpoint(phase *atomic.Int32) error {
	defer phase.Store(phaseDone)
	before := s.db.Stats().Collections[0].LastCheckpoint
	for {
		stats := s.db.Stats().Collections[0]
		switch {
		case stats.Checkpointing:
			phase.Store(phaseCheckpointing)
		case stats.LastCheckpoint.After(before):
			return nil
		}
		for range 4 {
			if err := s.addScores(batchItems / 4); err != nil {
				return err
			}
		}
	}
}

// restoreWithLog measures the slowest startup, which replays a log just long enough to start a checkpoint.
func (s *storageRun) restoreWithLog(context.Context) error {
	for !s.db.Stats().Collections[0].Checkpointing {
		if err := s.addScores(batchItems); err != nil {
			return err
		}
	}
	took, err := s.timeOpen() // Closing abandons the checkpoint, so the whole log remains.
	s.row("Restore with the longest log, "+megabytes(s.db.Stats().Collections[0].LogBytes), formatDuration(took), "", "")
	return err
}
