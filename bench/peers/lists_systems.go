package main

import (
	"cmp"
	"context"
	"database/sql"

	"github.com/shortlist/shortlist/bench/internal/workload"
	"github.com/shortlist/shortlist/engine"
)

// A listSystem holds the petitions, and answers list shapes.
type listSystem struct {
	name, version string
	bytes         int64
	ownTies       bool // it does not break ties by id
	prepare       func(workload.Shape) (asker, error)
	close         func()
}

// same returns what makes two ids at one place of a page the same answer.
func (s listSystem) same(petitions []workload.Petition, shape workload.Shape) func(a, b int64) bool {
	if s.ownTies {
		return sameScore(petitions, shape.Score)
	}
	return sameID
}

// listSystems loads Shortlist, which comes first, and the chosen peers. After an error, those that it
// returns still need closing.
func (r run) listSystems(ctx context.Context, petitions []workload.Petition) (systems []listSystem, err error) {
	for _, candidate := range []struct {
		chosen bool
		load   func() (listSystem, error)
	}{
		{true, func() (listSystem, error) { return shortlistLists(ctx, petitions) }},
		{r.with("redis"), func() (listSystem, error) { return redisLists(ctx, r.dir, petitions, nil) }},
		{r.with("sqlite"), func() (listSystem, error) { return sqliteLists(ctx, "index per column", petitions, indexPerColumn) }},
		{r.with("sqlite"), func() (listSystem, error) {
			return sqliteLists(ctx, "index for the query", petitions, indexPerShape(workload.Shapes(r.items)))
		}},
		{r.with("duckdb"), func() (listSystem, error) { return duckLists(ctx, petitions) }},
		{r.with("bleve"), func() (listSystem, error) { return bleveLists(ctx, r.dir, petitions) }},
	} {
		if !candidate.chosen {
			continue
		}
		s, err := candidate.load()
		if s.close != nil {
			systems = append(systems, s)
		}
		if err != nil {
			return systems, err
		}
	}
	return systems, nil
}

func shortlistLists(ctx context.Context, petitions []workload.Petition) (s listSystem, err error) {
	var c *petitionIndex
	s.bytes, err = heapGrowth(func() (err error) {
		c, err = buildPetitions(ctx, engine.OpenMemory(), petitions)
		return err
	})
	s.name, s.close = "Shortlist", func() {}
	s.prepare = func(shape workload.Shape) (asker, error) { return askIndex(ctx, c, shape.Query()), nil }
	return s, err
}

// redisLists names each petition by its number, or by members[id-1] if there are any.
func redisLists(ctx context.Context, dir string, petitions []workload.Petition, members []string) (listSystem, error) {
	server, err := startRedis(ctx, dir)
	if err != nil {
		return listSystem{}, err
	}
	server.nameMembers(members)
	empty, emptyErr := server.memory(ctx)
	loadErr := server.loadPetitions(ctx, petitions)
	loaded, err := server.memory(ctx)
	return listSystem{
		name: "Redis", version: "Redis " + server.info(ctx, "Server", "redis_version"), bytes: loaded - empty, ownTies: true, close: server.stop,
		prepare: func(shape workload.Shape) (asker, error) { return server.askShape(ctx, shape), nil },
	}, cmp.Or(emptyErr, loadErr, err)
}

func sqliteLists(ctx context.Context, indexed string, petitions []workload.Petition, indexes []string) (listSystem, error) {
	db, err := loadPetitionsSQL(ctx, petitions, indexes)
	if err != nil {
		return listSystem{}, err
	}
	return sqlLists(ctx, db, "SQLite, "+indexed, "SELECT 'SQLite ' || sqlite_version(), page_count * page_size FROM pragma_page_count, pragma_page_size")
}

func duckLists(ctx context.Context, petitions []workload.Petition) (listSystem, error) {
	db, err := loadPetitionsDuckDB(ctx, petitions)
	if err != nil {
		return listSystem{}, err
	}
	return sqlLists(ctx, db, "DuckDB", "SELECT 'DuckDB ' || version(), sum(memory_usage_bytes)::BIGINT FROM duckdb_memory()")
}

func sqlLists(ctx context.Context, db *sql.DB, name, versionAndBytes string) (listSystem, error) {
	s := listSystem{
		name: name, close: func() { _ = db.Close() },
		prepare: func(shape workload.Shape) (asker, error) { return askShapeSQL(ctx, db, shape) },
	}
	err := db.QueryRowContext(ctx, versionAndBytes).Scan(&s.version, &s.bytes)
	return s, err
}
