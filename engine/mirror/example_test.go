package mirror_test

import (
	"context"
	"database/sql"
	"fmt"
	"iter"
	"log"
	"time"

	"github.com/shortlist/shortlist/engine"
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

func ExampleIn() {
	list, args := mirror.In([]int64{4, 8, 15})
	fmt.Println("WHERE id IN "+list, args)
	// Output: WHERE id IN (?,?,?) [4 8 15]
}
