package feed_test

import (
	"iter"
	"math"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/feed"
)

type post struct {
	ID, Author int
	Created    time.Time
	Photo      bool
	Likes      int
}

var start = time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)

func minute(n int) time.Time { return start.Add(time.Duration(n) * time.Minute) }

// by returns a post dated by its id.
func by(author, id int) post { return post{ID: id, Author: author, Created: minute(id)} }

func postID(p post) int { return p.ID }

var (
	authorField  = engine.Tag("author", func(p post) int { return p.Author })
	createdField = engine.Time("created", func(p post) time.Time { return p.Created })
	photoField   = engine.Flag("photo", func(p post) bool { return p.Photo })
	likesField   = engine.Number("likes", func(p post) int { return p.Likes })
)

// A site is posts with one feed over them.
type site struct {
	*feed.Feed[int, int]
	posts *engine.Collection[post, int]
}

func newSite(t require.TestingT, db *engine.DB) site {
	posts, err := engine.Define(db, "posts", postID, authorField, createdField, photoField, likesField)
	require.NoError(t, err)
	wall, err := feed.New[int](posts, "friends", "author", "created")
	require.NoError(t, err)
	return site{wall, posts}
}

func tempPath(t *testing.T) string { return filepath.Join(t.TempDir(), "index.db") }

func open(t *testing.T, path string, options ...engine.Option) *engine.DB {
	db, err := engine.Open(path, options...)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	return db
}

// page returns a page, on which every plan must agree.
func page[U engine.ID](t *testing.T, f *feed.Feed[U, int], reader U, q engine.Query) engine.Page[int] {
	t.Helper()
	want, err := f.Page(t.Context(), reader, q)
	require.NoError(t, err)
	for plan, forced := range f.EachPlan() {
		got, err := forced.Page(t.Context(), reader, q)
		require.NoError(t, err, plan)
		require.Equal(t, want, got, plan)
	}
	return want
}

func whole[U engine.ID](t *testing.T, f *feed.Feed[U, int], reader U) []int {
	t.Helper()
	return page(t, f, reader, engine.Query{Limit: math.MaxInt}).IDs
}

func collect[T any](t require.TestingT, all iter.Seq2[T, error]) (items []T) {
	for item, err := range all {
		if err != nil {
			require.NoError(t, err)
		}
		items = append(items, item)
	}
	return items
}
