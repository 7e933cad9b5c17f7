package mirror_test

import (
	"context"
	"database/sql"
	"fmt"
	"iter"
	"log"
	"time"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/feed"
	"github.com/shortlist/shortlist/engine/mirror"
)

type Post struct {
	ID    int64
	Topic string
}

func scanPost(rows *sql.Rows) (p Post, err error) {
	err = rows.Scan(&p.ID, &p.Topic)
	return p, err
}

// This follows SQLite. A program must also import a driver, such as modernc.org/sqlite.
func ExampleStart() {
	ctx := context.Background()
	sqlDB, err := sql.Open("sqlite", "file:blog.db?_pragma=busy_timeout(5000)&_txlock=immediate")
	if err != nil {
		log.Fatal(err)
	}
	db, err := engine.Open("index.db", engine.LossWindow(time.Second))
	if err != nil {
		log.Fatal(err)
	}
	posts, err := engine.Define(db, "posts", func(p Post) int64 { return p.ID },
		engine.Tag("topic", func(p Post) string { return p.Topic }))
	if err != nil {
		log.Fatal(err)
	}

	const selectPosts = "SELECT id, topic FROM posts"
	m, err := mirror.Start(ctx, posts, mirror.Config[Post, int64]{
		Changes: mirror.Triggers(sqlDB, mirror.SQLite, "blog", mirror.Table{Name: "posts", ID: "id"}),
		All: func(ctx context.Context) iter.Seq2[Post, error] {
			return engine.SQL(ctx, sqlDB, scanPost, selectPosts)
		},
		ByID: func(ctx context.Context, ids []int64) iter.Seq2[Post, error] {
			list, args := mirror.In(ids)
			return engine.SQL(ctx, sqlDB, scanPost, selectPosts+" WHERE id IN "+list, args...)
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(posts.Count(ctx, engine.Is("topic", "go")))
	fmt.Println(m.Close(), db.Close())
}

func ExampleStartFeed() {
	var (
		sqlDB *sql.DB
		wall  *feed.Feed[int64, int64]
	)
	scan := func(rows *sql.Rows) (f feed.Follow[int64], err error) {
		err = rows.Scan(&f.Reader, &f.Author)
		return f, err
	}
	const selectFollows = "SELECT reader_id, author_id FROM follows"

	// StartTopics is the same, with feed.Subscription for feed.Follow.
	m, err := mirror.StartFeed(context.Background(), wall, mirror.Config[feed.Follow[int64], int64]{
		Changes: mirror.Triggers(sqlDB, mirror.SQLite, "blog", mirror.Table{Name: "follows", ID: "reader_id"}),
		All: func(ctx context.Context) iter.Seq2[feed.Follow[int64], error] {
			return engine.SQL(ctx, sqlDB, scan, selectFollows)
		},
		ByID: func(ctx context.Context, readers []int64) iter.Seq2[feed.Follow[int64], error] {
			list, args := mirror.In(readers)
			return engine.SQL(ctx, sqlDB, scan, selectFollows+" WHERE reader_id IN "+list, args...)
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(m.Close())
}

// A handler that has just committed waits for the index, so that the next page shows its write.
func ExampleMirror_CatchUp() {
	var m *mirror.Mirror // from Start

	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	if err := m.CatchUp(ctx); err != nil {
		status := m.Status()
		log.Printf("the index is up to %v behind: %v", status.Lag, status.LastError)
	}
}

func ExampleMirror_Repair() {
	var m *mirror.Mirror // from Start

	differences, err := m.Repair(context.Background()) // Check only reports them
	if err != nil {
		log.Fatal(err)
	}
	for _, d := range differences {
		log.Printf("item %s: missing %t, extra %t, fields that differ %q", d.ID, d.Missing, d.Extra, d.Fields)
	}
}

// A server that is retired for good gives up its place. Changes.Remove would take out the triggers too.
func ExampleMirror_Remove() {
	var m *mirror.Mirror // from Start

	if err := m.Remove(context.Background()); err != nil {
		log.Fatal(err)
	}
}

// This prints a migration, for a database in which the server may not create triggers.
func ExampleChanges_Statements() {
	var sqlDB *sql.DB

	changes := mirror.Triggers(sqlDB, mirror.MySQL, "blog", mirror.Table{Name: "posts", ID: "id"})
	statements, err := changes.Statements(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	for _, statement := range statements {
		fmt.Printf("%s;\n", statement)
	}
}

func ExampleIn() {
	list, args := mirror.In([]int64{4, 8, 15})
	fmt.Println("WHERE id IN "+list, args)
	// Output: WHERE id IN (?,?,?) [4 8 15]
}
