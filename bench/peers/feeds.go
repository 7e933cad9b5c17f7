package main

import (
	"context"
	"database/sql"
	"fmt"
	"runtime"

	"github.com/shortlist/shortlist/bench/internal/workload"
	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/feed"
)

// feeds measures pages and unread counts, with authors who post alike and with skewed ones.
func feeds(ctx context.Context, r run) error {
	for _, skewed := range []bool{false, true} {
		if err := r.feedsOf(ctx, workload.NewNetwork(r.items/5*6, skewed), skewed); err != nil {
			return err
		}
	}
	return nil
}

// A feedRace is one network in both systems.
type feedRace struct {
	run
	site   workload.Site
	sqlite *sql.DB
	err    error // the first
}

func (r run) feedsOf(ctx context.Context, network *workload.Network, skewed bool) error {
	site, err := workload.DefineSite(engine.OpenMemory())
	if err != nil {
		return err
	}
	posts, err := heapGrowth(func() error { return site.Posts.Rebuild(ctx, engine.Slice(network.Posts)) })
	if err != nil {
		return err
	}
	links, err := heapGrowth(func() error { return network.Link(ctx, site) })
	if err != nil {
		return err
	}
	var follows []feed.Follow[int64]
	for f := range network.Follows {
		follows = append(follows, f)
	}
	sqlite, err := loadNetworkSQL(ctx, network.Posts, follows)
	if err != nil {
		return err
	}
	defer func() { _ = sqlite.Close() }()

	r.printf("%d posts by %d authors (%s): %s bytes of heap a post, and %s for each of %d follows.\n\n",
		len(network.Posts), network.Authors, map[bool]string{false: "uniform", true: "Zipf"}[skewed],
		figure(float64(posts)/float64(len(network.Posts))), figure(float64(links)/float64(len(follows))), len(follows))
	r.header("Follows", "Shortlist", "p99", "SQLite, IN by author", "SQLite, walking by time")
	race := feedRace{run: r, site: site, sqlite: sqlite}
	for _, reader := range network.Readers {
		race.page(ctx, reader.Name, reader, 0)
	}
	if most := network.Readers[2]; !skewed {
		race.page(ctx, most.Name+", page 1,000", most, min(999, len(most.Follows)/2)*workload.FeedSize)
		race.unread(ctx, most, network.Read.Unix())
		race.listed(ctx, most.Name, most.Follows)
		all := make([]int64, network.Authors)
		for i := range all {
			all[i] = int64(i)
		}
		race.listed(ctx, "100,000", all)
	}
	r.printf("\n")
	runtime.KeepAlive(network)
	return race.err
}

func loadNetworkSQL(ctx context.Context, posts []workload.Post, follows []feed.Follow[int64]) (*sql.DB, error) {
	db, err := openSQLite(ctx, `CREATE TABLE posts (id INTEGER PRIMARY KEY, author INT, created INT);
		CREATE TABLE follows (reader INT, author INT, PRIMARY KEY (reader, author) ON CONFLICT IGNORE) WITHOUT ROWID`)
	if err == nil {
		err = insertAll(ctx, db, "posts", posts, func(p workload.Post) []any { return []any{p.ID, p.Author, p.Created.Unix()} })
	}
	if err == nil {
		err = insertAll(ctx, db, "follows", follows, func(f feed.Follow[int64]) []any { return []any{f.Reader, f.Author} })
	}
	if err == nil {
		_, err = db.ExecContext(ctx, "CREATE INDEX by_author ON posts (author, created); CREATE INDEX by_time ON posts (created, id, author); ANALYZE")
	}
	return db, err
}

// storedFollows returns the two best ways for SQLite to find a reader's posts. It does not choose
// between them by the number of follows, so each is forced.
func storedFollows(reader workload.Reader) []string {
	return []string{
		fmt.Sprintf("posts INDEXED BY by_author WHERE author IN (SELECT author FROM follows WHERE reader = %d)", reader.ID),
		fmt.Sprintf("posts INDEXED BY by_time WHERE EXISTS (SELECT 1 FROM follows WHERE reader = %d AND author = posts.author)", reader.ID),
	}
}

var newestPage = fmt.Sprint(" ORDER BY created DESC, id DESC LIMIT ", workload.FeedSize)

// page measures the page that a cursor leads to after some posts.
func (f *feedRace) page(ctx context.Context, name string, reader workload.Reader, after int) {
	q, keyset := engine.Query{Limit: workload.FeedSize, SkipTotal: true}, ""
	if after > 0 && f.err == nil {
		var earlier engine.Page[int64]
		if earlier, f.err = f.site.Page(ctx, reader.ID, engine.Query{Limit: after}); f.err == nil {
			q.After = earlier.Next
			keyset = fmt.Sprintf(" AND (created, id) < (SELECT created, id FROM posts WHERE id = %d)", earlier.IDs[after-1])
		}
	}
	f.row(ctx, name, func() ([]int64, error) {
		page, err := f.site.Page(ctx, reader.ID, q)
		return page.IDs, err
	}, "SELECT id FROM %s"+keyset+newestPage, storedFollows(reader))
}

func (f *feedRace) unread(ctx context.Context, reader workload.Reader, read int64) {
	f.row(ctx, reader.Name+", unread", func() ([]int64, error) {
		count, err := f.site.Unread(ctx, reader.ID)
		return []int64{int64(count)}, err
	}, "SELECT count(*) FROM %s"+fmt.Sprint(" AND created > ", read), storedFollows(reader))
	f.row(ctx, reader.Name+", unread up to 99", func() ([]int64, error) {
		count, err := f.site.UnreadUpTo(ctx, reader.ID, 99)
		return []int64{int64(count)}, err
	}, "SELECT count(*) FROM (SELECT 1 FROM %s"+fmt.Sprintf(" AND created > %d LIMIT 99)", read), storedFollows(reader))
}

// listed measures a page for a list of authors. Making the filter is timed, and preparing the statement is not.
func (f *feedRace) listed(ctx context.Context, name string, authors []int64) {
	in := " WHERE author IN (" + commas(authors) + ")"
	f.row(ctx, name+" listed in `Is`", func() ([]int64, error) {
		page, err := f.site.Posts.Find(ctx, engine.Query{
			Where: engine.Is("author", authors...), Order: engine.Desc("created"), Limit: workload.FeedSize, SkipTotal: true,
		})
		return page.IDs, err
	}, "SELECT id FROM %s"+newestPage, []string{"posts INDEXED BY by_author" + in, "posts INDEXED BY by_time" + in})
}

// row checks and times our answer beside that of a statement with each of several FROM clauses.
func (f *feedRace) row(ctx context.Context, name string, ours contender, statement string, froms []string) {
	contenders := []contender{ours}
	for i := 0; i < len(froms) && f.err == nil; i++ {
		var prepared *sql.Stmt
		prepared, f.err = f.sqlite.PrepareContext(ctx, fmt.Sprintf(statement, froms[i]))
		contenders = append(contenders, func() ([]int64, error) { return queryInts(ctx, prepared) })
	}
	if f.err == nil {
		f.err = f.race(name, contenders...)
	}
}
