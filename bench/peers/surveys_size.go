package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/shortlist/shortlist/bench/internal/workload"
	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/measure"
)

// surveySizes prints the space that we and SQLite need, and returns our store as restored from its file.
func (r run) surveySizes(ctx context.Context, people []workload.Respondent) (_ *measure.Store[int32], done func(), err error) {
	path := filepath.Join(r.dir, "surveys.db")
	db, err := engine.Open(path)
	if err != nil {
		return nil, nil, err
	}
	respondents, err := workload.DefineRespondents(db)
	if err != nil {
		return nil, nil, errors.Join(err, db.Close())
	}
	rebuild, err := timed(func() error { return respondents.Rebuild(ctx, engine.Slice(people)) })
	if err := errors.Join(err, db.Close()); err != nil {
		return nil, nil, err
	}
	// The closed database is kept alive, so that freeing it is not subtracted from the restored one's heap.
	closed := db
	var restore time.Duration
	heap, err := heapGrowth(func() (err error) {
		restore, err = timed(func() (err error) {
			db, err = engine.Open(path)
			return err
		})
		return err
	})
	runtime.KeepAlive(closed)
	if err != nil {
		return nil, nil, err
	}
	respondents, err = workload.DefineRespondents(db)
	if err != nil {
		return nil, nil, errors.Join(err, db.Close())
	}
	sparse, err := sparseHeap(ctx, people)
	if err != nil {
		return nil, nil, errors.Join(err, db.Close())
	}
	var sqlBytes int64
	if r.hasPeer("sqlite") {
		sqlBytes, err = answersAsRows(ctx, filepath.Join(r.dir, "surveys.sqlite"), people)
		if err != nil {
			return nil, nil, errors.Join(err, db.Close())
		}
	}
	answers := 0
	for _, p := range people {
		for range answersOf(p) {
			answers++
		}
	}
	r.printf("%d respondents in %d surveys gave %d answers. Rebuild %s, restore %s.\n\n",
		len(people), people[len(people)-1].Survey.ID+1, answers, formatDuration(rebuild), formatDuration(restore))
	r.header("Held as", "MB", "Bytes an answer")
	size := func(name string, bytes int64, answers int) {
		r.row(name, formatNumber(float64(bytes)/1e6), formatNumber(float64(bytes)/float64(answers)))
	}
	size("Shortlist's heap", heap, answers)
	size(fmt.Sprintf("Of that, %d sparse measures", workload.SparseMeasures), sparse, workload.SparseEach*len(people))
	size("Shortlist's file", db.Stats().FileBytes, answers)
	if r.hasPeer("sqlite") {
		size("SQLite's file, a row an answer", sqlBytes, answers)
	}
	r.printf("\n")
	return measure.New(respondents), func() { _ = db.Close() }, nil
}

// sparseHeap returns how much more heap the respondents take with their sparse measures than without.
func sparseHeap(ctx context.Context, people []workload.Respondent) (int64, error) {
	var heap [2]int64
	for i, fields := range [...][]engine.Field[workload.Respondent]{nil, {workload.SparseField()}} {
		c, err := engine.Define(engine.OpenMemory(), "respondents", func(p workload.Respondent) int32 { return p.ID }, fields...)
		if err != nil {
			return 0, err
		}
		heap[i], err = heapGrowth(func() error { return c.Rebuild(ctx, engine.Slice(people)) })
		runtime.KeepAlive(c)
		if err != nil {
			return 0, err
		}
	}
	return heap[1] - heap[0], nil
}

// answersAsRows stores the answers in their most compact SQL form: small integers, and no index but the key.
// It returns the size of the file.
func answersAsRows(ctx context.Context, path string, people []workload.Respondent) (bytes int64, err error) {
	db, err := sql.Open("sqlite3", path+"?_journal=OFF&_sync=OFF")
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	_, err = db.ExecContext(ctx, `CREATE TABLE respondents (id INTEGER PRIMARY KEY, survey INT, country INT);
		CREATE TABLE answers (respondent INT, measure INT, value INT, PRIMARY KEY (respondent, measure)) WITHOUT ROWID`)
	if err != nil {
		return 0, err
	}
	for batch := range slices.Chunk(people, 20_000) {
		var respondents, rows []string
		for _, p := range batch {
			respondents = append(respondents, fmt.Sprintf("(%d,%d,%d)", p.ID, p.Survey.ID, p.Country))
			for measure, answer := range answersOf(p) {
				rows = append(rows, fmt.Sprintf("(%d,%d,%d)", p.ID, measure, answer))
			}
		}
		statements := "INSERT INTO respondents VALUES " + strings.Join(respondents, ",") + "; INSERT INTO answers VALUES " + strings.Join(rows, ",")
		if _, err := db.ExecContext(ctx, statements); err != nil {
			return 0, err
		}
	}
	info, err := os.Stat(path)
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}

// answersOf yields a respondent's answers, each with the number of its measure. Age, rating and yes/no
// are 0 to 2, and the sparse measures follow.
func answersOf(p workload.Respondent) iter.Seq2[int, int8] {
	const denseMeasures = 3
	return func(yield func(int, int8) bool) {
		answers := append([]int8{p.Age, p.Rating, p.YesNo}, p.SparseAnswers[:]...)
		for i, answer := range answers {
			if answer == 0 {
				continue
			}
			number := i
			if i >= denseMeasures {
				number = denseMeasures + p.Sparse[i-denseMeasures]
			}
			if !yield(number, answer) {
				return
			}
		}
	}
}
