package main

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/shortlist/shortlist/bench/internal/workload"
	"github.com/shortlist/shortlist/engine"
)

// conditions repeats the list shapes in less favourable conditions: with other types of id, on an index
// that has had many writes, and with cold processor caches. Each condition adds columns to one table.
func conditions(ctx context.Context, r run) error {
	petitions := workload.Petitions(r.items)
	shapes := workload.Shapes(r.items)
	columns := [][]string{{"Shape"}}
	for _, shape := range shapes {
		columns[0] = append(columns[0], shape.Name)
	}
	columns[0] = append(columns[0], "Bytes an item")

	plain, err := shortlistLists(ctx, petitions)
	if err != nil {
		return err
	}
	measures := []func() ([][]string, error){
		func() ([][]string, error) {
			return withIDs(ctx, r, "String ids", plain, petitions, func(id int64) string { return "petition-" + strconv.FormatInt(id, 10) })
		},
		func() ([][]string, error) {
			return withIDs(ctx, r, "Random UUIDs", plain, petitions, workload.RandomUUID)
		},
		func() ([][]string, error) { return r.aged(ctx) },
		func() ([][]string, error) { return r.cold(plain) },
	}
	for _, measure := range measures {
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

// withIDs returns a column for an index whose ids come from idOf and, if Redis is a peer, a column for
// Redis with the same ids. It checks both against plain, the index with integer ids.
func withIDs[K string | [16]byte](ctx context.Context, r run, title string, plain listSystem, petitions []workload.Petition, idOf func(int64) K) ([][]string, error) {
	numbers := make(map[K]int64, len(petitions))
	members := make([]string, len(petitions))
	for i, p := range petitions {
		id := idOf(p.ID)
		numbers[id] = p.ID
		members[i] = fmt.Sprintf("%s", id) // A UUID becomes its 16 raw bytes.
	}
	c, err := engine.Define(engine.OpenMemory(), "petitions", func(p workload.Petition) K { return idOf(p.ID) }, workload.PetitionFields()...)
	if err != nil {
		return nil, err
	}
	ours := listSystem{name: title, tiesDiffer: true, prepare: func(shape workload.Shape) (pageQuery, error) {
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
	ours.bytes, err = heapGrowth(func() error { return c.Rebuild(ctx, engine.Slice(petitions)) })
	if err != nil {
		return nil, err
	}
	systems := []listSystem{plain, ours}
	columns := [][]string{{title}}
	if r.hasPeer("redis") {
		redis, err := redisLists(ctx, r.dir, petitions, members)
		if redis.close != nil {
			defer redis.close()
		}
		if err != nil {
			return nil, err
		}
		systems = append(systems, redis)
		columns = append(columns, []string{"Redis, the same ids"})
	}
	for _, shape := range workload.Shapes(r.items) {
		queries, _, err := prepareAndCheck(systems, petitions, shape)
		if err != nil {
			return nil, err
		}
		q := shape.Query()
		// Time Find alone, since the prepared query also converts the ids back to integers.
		calls := []func() error{func() error {
			_, err := c.Find(ctx, q)
			return err
		}}
		peerQueries := queries[2:] // The first two are those of plain and ours.
		for _, query := range peerQueries {
			calls = append(calls, query.call)
		}
		times, err := r.compare(calls...)
		if err != nil {
			return nil, err
		}
		medians := slices.Delete(timeCells(times), 1, 2) // This table has no column for our p99.
		for i, cell := range medians {
			columns[i] = append(columns[i], cell)
		}
	}
	for i, s := range systems[1:] {
		columns[i] = append(columns[i], formatNumber(float64(s.bytes)/float64(r.items)))
	}
	return columns, nil
}

// aged returns a column for an index after a long run of writes, compared with one rebuilt from the same items.
func (r run) aged(ctx context.Context) ([][]string, error) {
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
	fresh, err := buildPetitions(ctx, freshDB, survivors)
	if err != nil {
		return nil, err
	}
	column := []string{"Aged (× fresh)"}
	for _, shape := range workload.Shapes(r.items) {
		queryOld := indexQuery(ctx, old, shape.Query())
		queryFresh := indexQuery(ctx, fresh, shape.Query())
		if _, err := checkAgreement(queryOld, queryFresh, sameID); err != nil {
			return nil, fmt.Errorf("%s, aged: %w", shape.Name, err)
		}
		times, err := r.compare(queryOld.call, queryFresh.call)
		if err != nil {
			return nil, err
		}
		column = append(column, timeWithRatio(times[0].median(), times[1].median()))
	}
	oldBytes := float64(db.Stats().Collections[0].Bytes)
	freshBytes := float64(freshDB.Stats().Collections[0].Bytes)
	size := fmt.Sprintf("%s (%s×)", formatNumber(oldBytes/float64(len(survivors))), formatNumber(oldBytes/freshBytes))
	return [][]string{append(column, size)}, nil
}

// cold returns a column for queries that run with cold processor caches. Before each query it writes
// to a buffer that is larger than any cache.
func (r run) cold(ours listSystem) ([][]string, error) {
	const cacheLine = 64
	column := []string{"Cold caches"}
	buffer := make([]byte, 256*r.items)
	for _, shape := range workload.Shapes(r.items) {
		query, err := ours.prepare(shape)
		if err != nil {
			return nil, err
		}
		times := make(samples, 31)
		for i := range times {
			for at := 0; at < len(buffer); at += cacheLine {
				buffer[at]++
			}
			times[i], err = timed(query.call)
			if err != nil {
				return nil, err
			}
		}
		slices.Sort(times)
		column = append(column, formatDuration(times.median()))
	}
	return [][]string{append(column, "")}, nil
}
