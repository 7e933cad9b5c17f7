//go:build unix

package sqltest

import (
	"database/sql"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/feed"
	"github.com/shortlist/shortlist/internal/need"
)

func TestFeedsOnARealGraphAgreeWithSQLite(t *testing.T) {
	const users, postCount, seconds = 28_281, 150_000, 50_000 // so that times tie
	type post struct{ id, author, created int64 }
	ctx, db, random := t.Context(), startSQLite(t), rand.New(rand.NewPCG(1, 1))
	db.SetMaxOpenConns(1)
	execute(t, db, `CREATE TABLE follows (reader INT, author INT, PRIMARY KEY (reader, author));
		CREATE TABLE posts (id INTEGER PRIMARY KEY, author INT, created INT); CREATE INDEX by_author ON posts (author); BEGIN`)
	for _, row := range readCSV(t, need.Data(t, "deezer-follows.csv")) {
		execute(t, db, "INSERT INTO follows VALUES (?1, ?2), (?2, ?1)", row["node_1"], row["node_2"]) // each row is mutual
	}
	for id := range postCount {
		execute(t, db, "INSERT INTO posts VALUES (?, ?, ?)", id, random.IntN(1+random.IntN(users)), 1+random.IntN(seconds))
	}
	execute(t, db, "COMMIT")

	posts, err := engine.Define(engine.OpenMemory(), "posts", func(p post) int64 { return p.id },
		engine.Tag("author", func(p post) int64 { return p.author }),
		engine.Time("created", func(p post) time.Time { return time.Unix(p.created, 0) }))
	require.NoError(t, err)
	wall, err := feed.New[int64](posts, "friends", "author", "created")
	require.NoError(t, err)
	require.NoError(t, wall.Load(ctx, engine.SQL(ctx, db, func(rows *sql.Rows) (f feed.Follow[int64], err error) {
		err = rows.Scan(&f.Reader, &f.Author)
		return f, err
	}, "SELECT reader, author FROM follows")))
	require.NoError(t, posts.Rebuild(ctx, engine.SQL(ctx, db, func(rows *sql.Rows) (p post, err error) {
		err = rows.Scan(&p.id, &p.author, &p.created)
		return p, err
	}, "SELECT * FROM posts")))

	const from = " FROM posts JOIN follows USING (author) WHERE reader = ?"
	readers := column[int64](t, db, "SELECT reader FROM follows GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT 50")
	for reader := int64(0); reader < users; reader += 29 {
		if !slices.Contains(readers, reader) {
			readers = append(readers, reader)
		}
	}
	for _, reader := range readers {
		friends, err := wall.Following(reader)
		require.NoError(t, err)
		require.Equal(t, column[int64](t, db, "SELECT author FROM follows WHERE reader = ? ORDER BY 1", reader), friends)
		if len(friends) > 1 && reader%2 == 1 {
			require.NoError(t, wall.Unfollow(reader, friends[0]))
			execute(t, db, "DELETE FROM follows WHERE reader = ? AND author = ?", reader, friends[0])
		}

		scrolled := []int64{}
		for q := (engine.Query{Limit: 10}); ; {
			page, err := wall.Page(ctx, reader, q)
			require.NoError(t, err)
			if scrolled, q.After = append(scrolled, page.IDs...), page.Next; page.Next == "" {
				require.Len(t, scrolled, page.Total)
				break
			}
		}
		require.Equal(t, column[int64](t, db, "SELECT id"+from+" ORDER BY created DESC, id DESC", reader), scrolled)

		read := random.Int64N(seconds)
		require.NoError(t, wall.MarkRead(reader, time.Unix(read, 0)))
		unread, err := wall.Unread(ctx, reader)
		require.NoError(t, err)
		require.Equal(t, column[int](t, db, "SELECT count(*)"+from+" AND created > ?", reader, read)[0], unread)
	}
}
