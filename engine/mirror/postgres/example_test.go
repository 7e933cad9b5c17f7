package postgres_test

import (
	"context"
	"fmt"
	"iter"
	"log"

	"github.com/jackc/pgx/v5"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/mirror"
	"github.com/shortlist/shortlist/engine/mirror/postgres"
)

type Post struct {
	ID    int64
	Topic string
}

func Example() {
	var (
		pool  postgres.Querier // such as a *pgxpool.Pool
		posts *engine.Collection[Post, int64]
	)
	const selectPosts = "SELECT id, topic FROM posts"

	m, err := mirror.Start(context.Background(), posts, mirror.Config[Post, int64]{
		// For a slot that an administrator has made, use ChangesInSlot.
		Changes: postgres.Changes("postgres://localhost/blog", "blog", mirror.Table{Name: "posts", ID: "id"}),
		All: func(ctx context.Context) iter.Seq2[Post, error] {
			return postgres.SQL(ctx, pool, pgx.RowToStructByName[Post], selectPosts)
		},
		ByID: func(ctx context.Context, ids []int64) iter.Seq2[Post, error] {
			return postgres.SQL(ctx, pool, pgx.RowToStructByName[Post], selectPosts+" WHERE id = ANY($1)", ids)
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(m.Close())
}
