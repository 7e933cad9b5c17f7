package main

import (
	"context"
	"database/sql"

	"github.com/shortlist/shortlist/bench/internal/workload"
	"github.com/shortlist/shortlist/engine"
)

// A listSystem is Shortlist or a peer, loaded with the petitions and ready for list queries.
type listSystem struct {
	name, version string
	bytes         int64
	tiesDiffer    bool // it does not break ties by id
	prepare       func(workload.Shape) (pageQuery, error)
	close         func()
}

// same returns the comparison for an id in this system's page and the id at the same position in ours.
func (s listSystem) same(petitions []workload.Petition, shape workload.Shape) func(a, b int64) bool {
	if s.tiesDiffer {
		return sameScore(petitions, shape.Score)
	}
	return sameID
}

// listSystems loads Shortlist, which comes first, and the chosen peers. The caller must close
// the systems that it returns, even after an error.
func (r run) listSystems(ctx context.Context, petitions []workload.Petition) (systems []listSystem, err error) {
	candidates := []struct {
		chosen bool
		load   func() (listSystem, error)
	}{
		{true, func() (listSystem, error) { return shortlistLists(ctx, petitions) }},
		{r.hasPeer("redis"), func() (listSystem, error) { return redisLists(ctx, r.dir, petitions, nil) }},
		{r.hasPeer("sqlite"), func() (listSystem, error) { return sqliteLists(ctx, "index per column", petitions, indexPerColumn) }},
		{r.hasPeer("sqlite"), func() (listSystem, error) {
			return sqliteLists(ctx, "index for the query", petitions, indexPerShape(workload.Shapes(r.items)))
		}},
		{r.hasPeer("duckdb"), func() (listSystem, error) { return duckLists(ctx, petitions) }},
		{r.hasPeer("bleve"), func() (listSystem, error) { return bleveLists(ctx, r.dir, petitions) }},
	}
	for _, candidate := range candidates {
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
	s.name = "Shortlist"
	s.close = func() {}
	s.prepare = func(shape workload.Shape) (pageQuery, error) { return indexQuery(ctx, c, shape.Query()), nil }
	return s, err
}

// redisLists starts a server and loads the petitions, named as nameMembers describes. If the result has
// a close function, the caller must call it, even after an error.
func redisLists(ctx context.Context, dir string, petitions []workload.Petition, members []string) (listSystem, error) {
	server, err := startRedis(ctx, dir)
	if err != nil {
		return listSystem{}, err
	}
	server.nameMembers(members)
	s := listSystem{
		name:       "Redis",
		tiesDiffer: true,
		prepare:    func(shape workload.Shape) (pageQuery, error) { return server.shapeQuery(ctx, shape), nil },
		close:      server.stop,
	}
	empty, err := server.memory(ctx)
	if err != nil {
		return s, err
	}
	if err := server.loadPetitions(ctx, petitions); err != nil {
		return s, err
	}
	loaded, err := server.memory(ctx)
	if err != nil {
		return s, err
	}
	s.bytes = loaded - empty
	s.version = "Redis " + server.info(ctx, "Server", "redis_version")
	return s, nil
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

// sqlLists wraps a loaded SQL database. versionAndBytes is a statement that selects its version and size.
func sqlLists(ctx context.Context, db *sql.DB, name, versionAndBytes string) (listSystem, error) {
	s := listSystem{
		name:    name,
		close:   func() { _ = db.Close() },
		prepare: func(shape workload.Shape) (pageQuery, error) { return shapeQuerySQL(ctx, db, shape) },
	}
	err := db.QueryRowContext(ctx, versionAndBytes).Scan(&s.version, &s.bytes)
	return s, err
}
