package replica_test

import (
	"context"
	"errors"
	"math"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/feed"
	"github.com/shortlist/shortlist/engine/measure"
	"github.com/shortlist/shortlist/engine/replica"
)

type post struct {
	ID, Author, Likes int
	Topic             string
}

var epoch = time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)

func (p post) created() time.Time { return epoch.Add(time.Duration(p.ID) * time.Second) }

// A site is one server's index.
type site struct {
	t       testing.TB
	path    string
	db      *engine.DB
	shared  *replica.Replica
	posts   *engine.Collection[post, int]
	wall    *feed.Feed[int, int]
	answers *measure.Store[int]
}

func tempPath(t testing.TB) string { return filepath.Join(t.TempDir(), "index.db") }

func (c *cluster) config() replica.Config {
	return replica.Config{URL: c.url(), Name: "shop", Timeout: patience}
}

// through is config for a server that knows only one node, at a URL.
func (c *cluster) through(url string) replica.Config {
	config := c.config()
	config.URL = url
	return config
}

// hasty is for tests that wait for a time limit.
func hasty(config replica.Config) replica.Config {
	config.Timeout = 2 * time.Second
	return config
}

func openSite(t testing.TB, path string, config replica.Config) *site {
	t.Helper()
	db, shared, err := replica.Open(t.Context(), path, config)
	require.NoError(t, err)
	s := defineSite(t, db)
	s.path, s.shared = path, shared
	return s
}

func defineSite(t testing.TB, db *engine.DB) *site {
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	posts, err := engine.Define(db, "posts", func(p post) int { return p.ID },
		engine.Tag("author", func(p post) int { return p.Author }),
		engine.Tag("topic", func(p post) string { return p.Topic }),
		engine.Number("likes", func(p post) int { return p.Likes }),
		engine.Time("created", post.created))
	require.NoError(t, err)
	wall, err := feed.New[int](posts, "friends", "author", "created")
	require.NoError(t, err)
	return &site{t: t, db: db, posts: posts, wall: wall, answers: measure.New(posts)}
}

// like adds one, or puts the post with one.
func (s *site) like(id int) error {
	return s.posts.Update(func(tx *engine.Tx[post, int]) error {
		if err := tx.Add(id, "likes", 1); !errors.Is(err, engine.ErrNotFound) {
			return err
		}
		return tx.Put(post{ID: id, Likes: 1})
	})
}

// likes returns those of every post.
func (s *site) likes() map[int]int {
	view, likes := s.posts.View(), map[int]int{}
	page, err := view.Find(context.Background(), engine.Query{Limit: math.MaxInt})
	require.NoError(s.t, err)
	values, err := view.Values(context.Background(), "likes", page.IDs...)
	require.NoError(s.t, err)
	for i, id := range page.IDs {
		likes[id], err = strconv.Atoi(values[i][0])
		require.NoError(s.t, err)
	}
	return likes
}

func (s *site) caughtUp() *site {
	s.t.Helper()
	eventually(s.t, "a server catches up", func() bool { return s.shared.CatchUp(s.t.Context()) == nil })
	return s
}

func (s *site) awaitErr(want error) {
	s.t.Helper()
	eventually(s.t, "a server reports "+want.Error(), func() bool { return errors.Is(s.shared.Status().Err, want) })
}

// surely repeats a write for as long as it is known not to have happened.
func surely(t testing.TB, write func() error) {
	t.Helper()
	eventually(t, "a write succeeds", func() bool {
		err := write()
		if !errors.Is(err, replica.ErrUnavailable) {
			require.NoError(t, err)
		}
		return err == nil
	})
}

func numbered(n int) []post {
	posts := make([]post, n)
	for i := range posts {
		posts[i] = post{ID: i + 1, Author: i % 100, Likes: i * 7919 % 1000, Topic: "topic " + strconv.Itoa(i%30)}
	}
	return posts
}
