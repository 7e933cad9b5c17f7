package main

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/shortlist/shortlist/bench/internal/workload"
	"github.com/shortlist/shortlist/engine"
)

// conditions repeats the list shapes in conditions that are less kind: other ids, an aged index and cold caches.
func conditions(ctx context.Context, r run) error {
	petitions, shapes := workload.Petitions(r.items), workload.Shapes(r.items)
	columns := [][]string{{"Shape"}}
	for _, shape := range shapes {
		columns[0] = append(columns[0], shape.Name)
	}
	columns[0] = append(columns[0], "Bytes an item")

	plain, err := shortlistLists(ctx, petitions)
	if err != nil {
		return err
	}
	for _, measure := range []func() ([][]string, error){
		func() ([][]string, error) {
			return withIDs(ctx, r, "String ids", plain, petitions, func(id int64) string { return "petition-" + strconv.FormatInt(id, 10) })
		},
		func() ([][]string, error) { return withIDs(ctx, r, "Random UUIDs", plain, petitions, randomUUID) },
		func() ([][]string, error) { return r.aged(ctx) },
		func() ([][]string, error) { return r.cold(plain) },
	} {
		more, err := measure()
		if err != nil {
			return err
		}
		columns = append(columns, more...)
	}
	for line := range columns[0] {
		var cells []string
		for _, column := range columns {
			cells = append(cells, column[line])
		}
		if line == 0 {
			r.header(cells...)
		} else {
			r.row(cells...)
		}
	}
	return nil
}

func randomUUID(id int64) [16]byte {
	hash := sha256.Sum256(strconv.AppendInt(nil, id, 10))
	return [16]byte(hash[:16])
}

// withIDs returns a column for an index with other ids, and one for Redis with the same.
func withIDs[K string | [16]byte](ctx context.Context, r run, title string, plain listSystem, petitions []workload.Petition, idOf func(int64) K) ([][]string, error) {
	numbers, members := make(map[K]int64, len(petitions)), make([]string, len(petitions))
	for i, p := range petitions {
		id := idOf(p.ID)
		numbers[id], members[i] = p.ID, fmt.Sprintf("%s", id) // a UUID as its 16 bytes
	}
	c, err := engine.Define(engine.OpenMemory(), "petitions", func(p workload.Petition) K { return idOf(p.ID) }, workload.PetitionFields()...)
	if err != nil {
		return nil, err
	}
	ours := listSystem{name: title, ownTies: true, prepare: func(shape workload.Shape) (asker, error) {
		q := shape.Query()
		return func() (answer, error) {
			page, err := c.Find(ctx, q)
			a := answer{total: page.Total, ids: make([]int64, len(page.IDs))}
			for i, id := range page.IDs {
				a.ids[i] = numbers[id]
			}
			return a, err
		}, nil
	}}
	if ours.bytes, err = heapGrowth(func() error { return c.Rebuild(ctx, engine.Slice(petitions)) }); err != nil {
		return nil, err
	}
	systems, columns := []listSystem{plain, ours}, [][]string{{title}}
	if r.with("redis") {
		redis, err := redisLists(ctx, r.dir, petitions, members)
		if redis.close != nil {
			defer redis.close()
		}
		if err != nil {
			return nil, err
		}
		systems, columns = append(systems, redis), append(columns, []string{"Redis, the same ids"})
	}
	for _, shape := range workload.Shapes(r.items) {
		askers, _, err := agreeOn(systems, petitions, shape)
		if err != nil {
			return nil, err
		}
		q := shape.Query()
		calls := []func() error{func() error { // without turning the ids back into numbers
			_, err := c.Find(ctx, q)
			return err
		}}
		for _, ask := range askers[2:] {
			calls = append(calls, ask.call)
		}
		times, err := r.compare(calls...)
		if err != nil {
			return nil, err
		}
		for i, cell := range slices.Delete(comparison(times), 1, 2) {
			columns[i] = append(columns[i], cell)
		}
	}
	for i, s := range systems[1:] {
		columns[i] = append(columns[i], figure(float64(s.bytes)/float64(r.items)))
	}
	return columns, nil
}

// aged returns a column for an index after a long run of writes, beside one rebuilt from the same items.
func (r run) aged(ctx context.Context) ([][]string, error) {
	var old, fresh *petitionIndex
	db := engine.OpenMemory()
	defer func() { _ = db.Close() }()
	old, err := buildPetitions(ctx, db, workload.Petitions(r.items))
	if err != nil {
		return nil, err
	}
	survivors, err := workload.Age(old, r.items)
	if err != nil {
		return nil, err
	}
	for db.Stats().Collections[0].Compacting {
		time.Sleep(10 * time.Millisecond)
	}
	freshDB := engine.OpenMemory()
	if fresh, err = buildPetitions(ctx, freshDB, survivors); err != nil {
		return nil, err
	}
	column := []string{"Aged (× fresh)"}
	for _, shape := range workload.Shapes(r.items) {
		askOld, askFresh := askIndex(ctx, old, shape.Query()), askIndex(ctx, fresh, shape.Query())
		if _, err := agree(askOld, askFresh, sameID); err != nil {
			return nil, fmt.Errorf("%s, aged: %w", shape.Name, err)
		}
		times, err := r.compare(askOld.call, askFresh.call)
		if err != nil {
			return nil, err
		}
		column = append(column, beside(times[0].median(), times[1].median()))
	}
	oldBytes, freshBytes := float64(db.Stats().Collections[0].Bytes), float64(freshDB.Stats().Collections[0].Bytes)
	return [][]string{append(column, fmt.Sprintf("%s (%s×)", figure(oldBytes/float64(len(survivors))), figure(oldBytes/freshBytes)))}, nil
}

// cold returns a column for queries that each follow a sweep of more memory than any cache holds.
func (r run) cold(ours listSystem) ([][]string, error) {
	const cacheLine = 64
	column, sweep := []string{"Cold caches"}, make([]byte, 256*r.items)
	for _, shape := range workload.Shapes(r.items) {
		ask, err := ours.prepare(shape)
		times := make(samples, 31)
		for i := 0; i < len(times) && err == nil; i++ {
			for at := 0; at < len(sweep); at += cacheLine {
				sweep[at]++
			}
			times[i], err = timed(ask.call)
		}
		if err != nil {
			return nil, err
		}
		slices.Sort(times)
		column = append(column, duration(times.median()))
	}
	return [][]string{append(column, "")}, nil
}
