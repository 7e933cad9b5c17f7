package engine_test

import (
	"context"
	"errors"
	"iter"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/feed"
)

// A watcher keeps what a sequence yields. It must be in a bubble.
type watcher[A any] struct {
	mu      sync.Mutex
	answers []A
	err     error
	ended   bool
}

func startWatcher[A any](answers iter.Seq2[A, error]) *watcher[A] {
	w := new(watcher[A])
	go func() {
		for answer, err := range answers {
			w.mu.Lock()
			w.answers = append(w.answers, answer)
			w.err = err
			w.mu.Unlock()
		}
		w.mu.Lock()
		defer w.mu.Unlock()
		w.ended = true
	}()
	synctest.Wait()
	return w
}

func (w *watcher[A]) all() []A {
	synctest.Wait()
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.answers
}

func (w *watcher[A]) last() A {
	all := w.all()
	return all[len(all)-1]
}

// A watchedPost is dated some minutes after the bubble's start, so it may be in the future.
type watchedPost struct {
	id, author, minute int
	tags               []int
}

func defineWatched(t require.TestingT, db *engine.DB) (*engine.Collection[watchedPost, int], *feed.Feed[int, int]) {
	start := time.Now()
	c, err := engine.Define(db, "posts", func(p watchedPost) int { return p.id },
		engine.Tag("author", func(p watchedPost) int { return p.author }),
		engine.Tags("tags", func(p watchedPost) []int { return p.tags }),
		engine.Time("created", func(p watchedPost) time.Time { return start.Add(time.Duration(p.minute) * time.Minute) }),
		engine.Counter[watchedPost]("views", nil, engine.Window("recent", 5*time.Minute, time.Minute)),
	)
	require.NoError(t, err)
	wall, err := feed.New[int](c, "wall", "author", "created")
	require.NoError(t, err)
	return c, wall
}

func TestWatchersAlwaysHaveWhatAQueryWouldGive(t *testing.T) {
	small := rapid.IntRange(0, 3)
	rapid.Check(t, func(t *rapid.T) {
		rapid.SyncTest(t, func(t *rapid.T) {
			db := engine.OpenMemory()
			defer func() { require.NoError(t, db.Close()) }()
			c, wall := defineWatched(t, db)
			ctx := t.Context()
			var filter func(depth int) engine.Filter
			filter = func(depth int) engine.Filter {
				n := small.Draw(t, "value")
				leaves := []engine.Filter{engine.Is("author", n), engine.Is("tags", n, 3-n), engine.IDs(n), engine.Above("recent", n), wall.Filter(n)}
				if form := rapid.IntRange(0, 5).Draw(t, "form"); depth > 0 && form < 3 {
					a, b := filter(depth-1), filter(depth-1)
					return []engine.Filter{engine.And(a, b), engine.Or(a, b), engine.And(a, engine.Not(b))}[form]
				}
				return rapid.SampledFrom(leaves).Draw(t, "leaf")
			}
			post := func(id int) watchedPost {
				return watchedPost{id: id, author: small.Draw(t, "author"), minute: rapid.IntRange(-3, 12).Draw(t, "minute"), tags: rapid.SliceOfN(small, 0, 2).Draw(t, "tags")}
			}
			anyID := rapid.IntRange(0, 6)

			var checks []func()
			withoutNext := func(page engine.Page[int], err error) engine.Page[int] {
				require.NoError(t, err)
				page.Next = ""
				return page
			}
			t.Repeat(map[string]func(*rapid.T){
				"watch": func(t *rapid.T) {
					q := engine.Query{Where: filter(2), Order: engine.Desc("recent"), Limit: 3, Facets: []engine.Facet{{Field: "tags"}}}
					w := startWatcher(c.Watch(ctx, q))
					checks = append(checks, func() {
						require.Equal(t, withoutNext(c.Find(ctx, q)), withoutNext(w.last(), w.err), "%s", q.Where)
						if all := w.all(); len(all) > 1 {
							require.NotEqual(t, withoutNext(all[len(all)-2], nil), withoutNext(w.last(), nil))
						}
					})
				},
				"watch a feed": func(t *rapid.T) {
					reader := small.Draw(t, "reader")
					q := engine.Query{Where: rapid.SampledFrom([]engine.Filter{{}, filter(1)}).Draw(t, "where")}
					page := startWatcher(wall.Watch(ctx, reader, q))
					unread := startWatcher(wall.WatchUnread(ctx, reader, q.Where))
					checks = append(checks, func() {
						require.Equal(t, withoutNext(wall.Page(ctx, reader, q)), withoutNext(page.last(), page.err))
						count, err := wall.Unread(ctx, reader, q.Where)
						require.NoError(t, err)
						require.Equal(t, count, unread.last())
					})
				},
				"put":    func(t *rapid.T) { require.NoError(t, c.Put(post(anyID.Draw(t, "id")))) },
				"delete": func(t *rapid.T) { require.NoError(t, c.Delete(anyID.Draw(t, "id"))) },
				"put many": func(t *rapid.T) {
					p := post(anyID.Draw(t, "id"))
					require.NoError(t, c.Put(sequence(100, func(int) watchedPost { return p })...))
				},
				"record": func(t *rapid.T) {
					err := c.Update(func(tx *engine.Tx[watchedPost, int]) error {
						return tx.Record(anyID.Draw(t, "id"), "views", time.Now(), 2)
					})
					require.True(t, err == nil || errors.Is(err, engine.ErrNotFound))
				},
				"link": func(t *rapid.T) {
					a, b := small.Draw(t, "a"), small.Draw(t, "b")
					writes := []func() error{
						func() error { return wall.Follow(a, b, 3-b) },
						func() error { return wall.Follow(a, b) },
						func() error { return wall.Unfollow(a, b) },
						func() error { return wall.Forget(a) },
						func() error { return wall.MarkRead(a, time.Now()) },
						func() error { return wall.Load(ctx, engine.Slice([]feed.Follow[int]{{Reader: a, Author: b}})) },
						func() error { return c.Rebuild(ctx, engine.Slice([]watchedPost{post(a), post(b)})) },
					}
					require.NoError(t, writes[rapid.IntRange(0, len(writes)-1).Draw(t, "write")]())
				},
				"sleep": func(t *rapid.T) { time.Sleep(time.Duration(small.Draw(t, "minutes")) * time.Minute) },
				"": func(*rapid.T) {
					synctest.Wait()
					for _, check := range checks {
						check()
					}
				},
			})
		})
	})
}

func TestAWatchEndsWithItsContextOrAnError(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := engine.OpenMemory()
		c, _ := defineWatched(t, db)
		ctx, cancel := context.WithCancel(t.Context())
		cancelled := startWatcher(c.Watch(ctx, engine.Query{}))
		closed := startWatcher(c.Watch(t.Context(), engine.Query{}))
		invalid := startWatcher(c.Watch(t.Context(), engine.Query{Order: engine.Asc("nope")}))
		dropped := startWatcher(defineVoted(t, db).Watch(t.Context(), engine.Query{Where: engine.IDs(1)}))
		cancel()
		require.NoError(t, db.Drop("voted"))
		assert.Len(t, cancelled.all(), 1)
		require.NoError(t, db.Close())
		synctest.Wait()

		assert.True(t, cancelled.ended && closed.ended && invalid.ended && dropped.ended)
		assert.NoError(t, cancelled.err)
		assert.ErrorIs(t, closed.err, engine.ErrClosed)
		assert.ErrorIs(t, invalid.err, engine.ErrQuery)
		assert.ErrorIs(t, dropped.err, engine.ErrNotFound)
	})
}

func TestASlowWatcherSkipsPagesAndOwnsThoseItGets(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, _ := defineWatched(t, engine.OpenMemory())
		require.NoError(t, c.Put(watchedPost{id: 1}))
		quick := startWatcher(c.Watch(t.Context(), engine.Query{}))
		var totals []int
		for page, err := range c.Watch(t.Context(), engine.Query{}) {
			require.NoError(t, err)
			page.IDs[0] = 99
			totals = append(totals, page.Total)
			if page.Total > 1 {
				break
			}
			for id := 2; id <= 5; id++ {
				require.NoError(t, c.Put(watchedPost{id: id}))
			}
		}
		assert.Equal(t, []int{1, 5}, totals)
		assert.Equal(t, []int{1, 2, 3, 4, 5}, quick.last().IDs)
	})
}
