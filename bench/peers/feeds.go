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

// feeds measures pages and unread counts, first with authors who post equally often and then with skewed ones.
func feeds(ctx context.Context, r run) error {
	for _, skewed := range []bool{false, true} {
		if err := r.feedsOf(ctx, workload.NewNetwork(r.items/5*6, skewed), skewed); err != nil {
			return err
		}
	}
	return nil
}

// A feedRun holds one network, loaded into both Shortlist and SQLite.
type feedRun struct {
	run
	site   workload.Site
	sqlite *sql.DB
}

// feedsOf loads one network into both systems, and prints its table.
func (r run) feedsOf(ctx context.Context, network *workload.Network, skewed bool) error {
	site, err := workload.DefineSite(engine.OpenMemory())
	if err != nil {
		return err
	}
	postBytes, err := heapGrowth(func() error { return site.Posts.Rebuild(ctx, engine.Slice(network.Posts)) })
	if err != nil {
		return err
	}
	followBytes, err := heapGrowth(func() error { return network.Link(ctx, site) })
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

	distribution := "uniform"
	if skewed {
		distribution = "Zipf"
	}
	r.printf("%d posts by %d authors (%s): %s bytes of heap a post, and %s for each of %d follows.\n\n",
		len(network.Posts), network.Authors, distribution,
		formatNumber(float64(postBytes)/float64(len(network.Posts))), formatNumber(float64(followBytes)/float64(len(follows))), len(follows))
	r.header("Follows", "Shortlist", "p99", "SQLite, IN by author", "SQLite, walking by time")
	f := &feedRun{run: r, site: site, sqlite: sqlite}
	for _, reader := range network.Readers {
		if err := f.page(ctx, reader.Name, reader, 0); err != nil {
			return err
		}
	}
	if !skewed {
		if err := f.manyAuthors(ctx, network); err != nil {
			return err
		}
	}
	r.printf("\n")
	runtime.KeepAlive(network)
	return nil
}

// manyAuthors measures a deep page and the unread counts of the reader who follows the most authors,
// and then pages for long lists of authors.
func (f *feedRun) manyAuthors(ctx context.Context, network *workload.Network) error {
	reader := network.Readers[2]
	pagesBefore := min(999, len(reader.Follows)/2)
	if err := f.page(ctx, reader.Name+", page 1,000", reader, pagesBefore*workload.FeedSize); err != nil {
		return err
	}
	if err := f.unread(ctx, reader, network.Read.Unix()); err != nil {
		return err
	}
	if err := f.listed(ctx, reader.Name, reader.Follows); err != nil {
		return err
	}
	all := make([]int64, network.Authors)
	for i := range all {
		all[i] = int64(i)
	}
	return f.listed(ctx, "100,000", all)
}

func loadNetworkSQL(ctx context.Context, posts []workload.Post, follows []feed.Follow[int64]) (*sql.DB, error) {
	db, err := openSQLite(ctx, `CREATE TABLE posts (id INTEGER PRIMARY KEY, author INT, created INT);
		CREATE TABLE follows (reader INT, author INT, PRIMARY KEY (reader, author) ON CONFLICT IGNORE) WITHOUT ROWID`)
	if err != nil {
		return nil, err
	}
	err = insertAll(ctx, db, "posts", posts, func(p workload.Post) []any { return []any{p.ID, p.Author, p.Created.Unix()} })
	if err != nil {
		return nil, err
	}
	err = insertAll(ctx, db, "follows", follows, func(f feed.Follow[int64]) []any { return []any{f.Reader, f.Author} })
	if err != nil {
		return nil, err
	}
	_, err = db.ExecContext(ctx, "CREATE INDEX by_author ON posts (author, created); CREATE INDEX by_time ON posts (created, id, author); ANALYZE")
	return db, err
}

// storedFollows returns FROM clauses for the two best ways in which SQLite can find a reader's posts.
// SQLite does not choose between them by the number of follows, so each clause forces its index.
func storedFollows(reader workload.Reader) []string {
	return []string{
		fmt.Sprintf("posts INDEXED BY by_author WHERE author IN (SELECT author FROM follows WHERE reader = %d)", reader.ID),
		fmt.Sprintf("posts INDEXED BY by_time WHERE EXISTS (SELECT 1 FROM follows WHERE reader = %d AND author = posts.author)", reader.ID),
	}
}

var newestPage = fmt.Sprint(" ORDER BY created DESC, id DESC LIMIT ", workload.FeedSize)

// page measures the page of a feed that starts after the given number of posts. Shortlist reaches it
// with a cursor, and SQLite with a keyset condition.
func (f *feedRun) page(ctx context.Context, name string, reader workload.Reader, after int) error {
	q := engine.Query{Limit: workload.FeedSize, SkipTotal: true}
	keyset := ""
	if after > 0 {
		earlier, err := f.site.Page(ctx, reader.ID, engine.Query{Limit: after})
		if err != nil {
			return err
		}
		q.After = earlier.Next
		keyset = fmt.Sprintf(" AND (created, id) < (SELECT created, id FROM posts WHERE id = %d)", earlier.IDs[after-1])
	}
	ours := func() ([]int64, error) {
		page, err := f.site.Page(ctx, reader.ID, q)
		return page.IDs, err
	}
	return f.compareWithSQL(ctx, name, ours, "SELECT id FROM %s"+keyset+newestPage, storedFollows(reader))
}

// unread measures the exact count of the posts after a Unix time, and a count that stops at 99.
func (f *feedRun) unread(ctx context.Context, reader workload.Reader, read int64) error {
	exact := func() ([]int64, error) {
		count, err := f.site.Unread(ctx, reader.ID)
		return []int64{int64(count)}, err
	}
	capped := func() ([]int64, error) {
		count, err := f.site.UnreadUpTo(ctx, reader.ID, 99)
		return []int64{int64(count)}, err
	}
	isUnread := fmt.Sprint(" AND created > ", read)
	exactSQL := "SELECT count(*) FROM %s" + isUnread
	cappedSQL := "SELECT count(*) FROM (SELECT 1 FROM %s" + isUnread + " LIMIT 99)"
	if err := f.compareWithSQL(ctx, reader.Name+", unread", exact, exactSQL, storedFollows(reader)); err != nil {
		return err
	}
	return f.compareWithSQL(ctx, reader.Name+", unread up to 99", capped, cappedSQL, storedFollows(reader))
}

// listed measures a page for a list of authors. Shortlist's time includes making the filter, but
// SQLite's does not include preparing the statement.
func (f *feedRun) listed(ctx context.Context, name string, authors []int64) error {
	ours := func() ([]int64, error) {
		page, err := f.site.Posts.Find(ctx, engine.Query{
			Where: engine.Is("author", authors...), Order: engine.Desc("created"), Limit: workload.FeedSize, SkipTotal: true,
		})
		return page.IDs, err
	}
	in := " WHERE author IN (" + joinWithCommas(authors) + ")"
	froms := []string{"posts INDEXED BY by_author" + in, "posts INDEXED BY by_time" + in}
	return f.compareWithSQL(ctx, name+" listed in `Is`", ours, "SELECT id FROM %s"+newestPage, froms)
}

// compareWithSQL checks and times our query against a SQL statement, and prints a row. The statement
// is run once with each of the FROM clauses in place of its %s.
func (f *feedRun) compareWithSQL(ctx context.Context, name string, ours intsQuery, statement string, froms []string) error {
	queries := []intsQuery{ours}
	for _, from := range froms {
		prepared, err := f.sqlite.PrepareContext(ctx, fmt.Sprintf(statement, from))
		if err != nil {
			return err
		}
		queries = append(queries, func() ([]int64, error) { return queryInts(ctx, prepared) })
	}
	return f.checkAndTime(name, queries...)
}
