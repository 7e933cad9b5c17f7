package main

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strconv"

	"github.com/shortlist/shortlist/bench/internal/workload"
	"github.com/shortlist/shortlist/engine"
)

type petitionIndex = engine.Collection[workload.Petition, int64]

func buildPetitions(ctx context.Context, db *engine.DB, petitions []workload.Petition) (*petitionIndex, error) {
	c, err := workload.DefinePetitions(db)
	if err != nil {
		return nil, err
	}
	return c, c.Rebuild(ctx, engine.Slice(petitions))
}

func askIndex[T any](ctx context.Context, c *engine.Collection[T, int64], q engine.Query) asker {
	return func() (answer, error) {
		page, err := c.Find(ctx, q)
		return answer{ids: page.IDs, total: page.Total}, err
	}
}

// agree checks that two systems give the same total, and ids that are pairwise the same by same.
func agree(ours, theirs asker, same func(a, b int64) bool) (answer, error) {
	a, err := ours()
	if err != nil {
		return a, err
	}
	b, err := theirs()
	if err == nil && (a.total != b.total || !slices.EqualFunc(a.ids, b.ids, same)) {
		err = fmt.Errorf("the answers differ: ours is %v and theirs %v", a, b)
	}
	return a, err
}

func sameID(a, b int64) bool { return a == b }

// sameScore is agreement up to the order of ties, which Redis breaks by the bytes of the id.
func sameScore(petitions []workload.Petition, scores ...string) func(a, b int64) bool {
	sum := func(id int64) (total int64) {
		p := petitions[id-1]
		for _, score := range scores {
			total += map[string]int64{"weekly": int64(p.Weekly), "created": p.Created.Unix()}[score]
		}
		return total
	}
	return func(a, b int64) bool { return sum(a) == sum(b) }
}

// lists measures the six list shapes, and memory.
func lists(ctx context.Context, r run) error {
	petitions, shapes := workload.Petitions(r.items), workload.Shapes(r.items)
	var ours *petitionIndex
	heap, err := heapGrowth(func() (err error) {
		ours, err = buildPetitions(ctx, engine.OpenMemory(), petitions)
		return err
	})
	if err != nil {
		return err
	}

	server, err := startRedis(ctx, r.dir)
	if err != nil {
		return err
	}
	defer server.stop()
	empty, err := server.memory(ctx)
	if err != nil {
		return err
	}
	if err := server.loadPetitions(ctx, petitions); err != nil {
		return err
	}
	loaded, err := server.memory(ctx)
	if err != nil {
		return err
	}

	perColumn, err := loadPetitionsSQL(ctx, petitions, indexPerColumn)
	if err != nil {
		return err
	}
	defer func() { _ = perColumn.Close() }()
	perShape, err := loadPetitionsSQL(ctx, petitions, indexPerShape(shapes))
	if err != nil {
		return err
	}
	defer func() { _ = perShape.Close() }()
	var sqliteVersion string
	if err := perShape.QueryRowContext(ctx, "SELECT sqlite_version()").Scan(&sqliteVersion); err != nil {
		return err
	}

	r.printf("%d petitions; Redis %s; SQLite %s\n\n", r.items, server.info(ctx, "Server", "redis_version"), sqliteVersion)
	r.header("Shape", "Matches", "Shortlist", "p99", "Redis", "SQLite, index per column", "SQLite, index for the query")
	var overRedis []float64
	for _, shape := range shapes {
		us, redis := askIndex(ctx, ours, shape.Query()), server.askShape(ctx, shape)
		a, err := agree(us, redis, sameScore(petitions, shape.Score))
		if err != nil {
			return fmt.Errorf("%s, beside Redis: %w", shape.Name, err)
		}
		calls := []func() error{us.call, redis.call}
		for _, db := range []*sql.DB{perColumn, perShape} {
			sqlite, err := askShapeSQL(ctx, db, shape)
			if err == nil {
				_, err = agree(us, sqlite, sameID)
			}
			if err != nil {
				return fmt.Errorf("%s, beside SQLite: %w", shape.Name, err)
			}
			calls = append(calls, sqlite.call)
		}
		times, err := r.compare(calls...)
		if err != nil {
			return err
		}
		r.row(append([]string{shape.Name, strconv.Itoa(a.total)}, comparison(times)...)...)
		overRedis = append(overRedis, ratio(times[1].median(), times[0].median()))
	}
	perItem := func(bytes int64) string { return figure(float64(bytes) / float64(r.items)) }
	r.printf("\nGeometric mean against Redis: %s×.\n", figure(geometricMean(overRedis)))
	r.printf("Memory an item: Shortlist %s bytes of heap, Redis %s (%s×).\n",
		perItem(heap), perItem(loaded-empty), figure(float64(loaded-empty)/float64(heap)))
	return nil
}

// comparison returns the cells for our median and p99, which come first, and each peer's median.
func comparison(times []samples) []string {
	cells := []string{duration(times[0].median()), duration(times[0].p99())}
	for _, theirs := range times[1:] {
		cells = append(cells, beside(theirs.median(), times[0].median()))
	}
	return cells
}
