package cache_test

import (
	"cmp"
	"context"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/cache"
)

type artwork struct {
	id, owner, likes int
	tag, title       string
	caption          int // not indexed
}

// A site is a table of rows with its index and cache.
type site struct {
	table map[int]artwork
	index *engine.Collection[artwork, int]
	pages *cache.Cache[artwork, int]
}

func newSite(t require.TestingT, options cache.Options, artworks ...artwork) *site {
	index, err := engine.Define(engine.OpenMemory(), "art", func(a artwork) int { return a.id },
		engine.Tag("owner", func(a artwork) int { return a.owner }),
		engine.Tag("tag", func(a artwork) string { return a.tag }),
		engine.Number("likes", func(a artwork) int { return a.likes }),
		engine.Text("title", func(a artwork) string { return a.title }),
	)
	require.NoError(t, err)
	s := &site{table: map[int]artwork{}, index: index}
	s.pages, err = cache.New[artwork](index, options)
	require.NoError(t, err)
	for _, a := range artworks {
		s.save(t, a)
	}
	return s
}

func (s *site) save(t require.TestingT, a artwork) {
	s.table[a.id] = a
	require.NoError(t, s.index.Put(a))
}

func (s *site) remove(t require.TestingT, id int) {
	delete(s.table, id)
	require.NoError(t, s.index.Delete(id))
}

func (s *site) load(_ context.Context, ids []int) (rows []artwork, _ error) {
	for _, id := range ids {
		rows = append(rows, s.table[id])
	}
	return rows, nil
}

// get returns a page's rows, and whether they came from the cache.
func (s *site) get(t require.TestingT, q engine.Query) (rows []artwork, hit bool) {
	hits := s.pages.Stats().Hits
	page, err := s.pages.Get(context.Background(), q, s.load)
	require.NoError(t, err)
	return page.Rows, s.pages.Stats().Hits > hits
}

func gallery(owner int) engine.Query { return engine.Query{Where: engine.Is("owner", owner)} }

func TestAWriteDropsItsPagesAndNoOthers(t *testing.T) {
	s := newSite(t, cache.Options{}, artwork{id: 1, owner: 1, tag: "a"}, artwork{id: 2, owner: 2, tag: "b"}, artwork{id: 3, owner: 3})
	tagged := engine.Query{Where: engine.Is("tag", "a", "b")}
	hits := func() []bool {
		_, taggedHit := s.get(t, tagged)
		_, galleryHit := s.get(t, gallery(1))
		return []bool{taggedHit, galleryHit}
	}
	assert.Equal(t, []bool{false, false}, hits())
	s.save(t, artwork{id: 4, owner: 3})
	assert.Equal(t, []bool{true, true}, hits(), "another user's gallery")
	s.remove(t, 2)
	assert.Equal(t, []bool{false, true}, hits(), "the last item of one value")
	s.save(t, s.table[1])
	assert.Equal(t, []bool{false, false}, hits(), "the same indexed values")
	assert.Equal(t, cache.Stats{Hits: 3, Misses: 5, Stale: 3, Loads: 5, Rows: 4}, s.pages.Stats())
}

func TestAnOldViewKeepsItsIDsAndLeavesNewerPagesAlone(t *testing.T) {
	first, second := artwork{id: 1, owner: 1}, artwork{id: 2, owner: 1}
	s := newSite(t, cache.Options{}, first)
	old := s.index.View()
	s.save(t, second)

	for _, cached := range []bool{false, true} {
		page, err := s.pages.GetAt(t.Context(), old, gallery(1), s.load)
		require.NoError(t, err)
		assert.Equal(t, []artwork{first}, page.Rows)
		assert.Equal(t, 1, page.Total)

		rows, hit := s.get(t, gallery(1))
		assert.Equal(t, []artwork{first, second}, rows)
		assert.Equal(t, cached, hit)
	}
}

func TestAViewOfAnotherCollectionIsRefused(t *testing.T) {
	s, other := newSite(t, cache.Options{}, artwork{id: 1, owner: 1}), newSite(t, cache.Options{}, artwork{id: 2, owner: 1})
	for _, view := range []engine.View[int]{other.index.View(), {}} {
		_, err := s.pages.GetAt(t.Context(), view, gallery(1), s.load)
		assert.ErrorContains(t, err, "not of the cache's collection")
	}
}

func TestCacheAgreesWithModel(t *testing.T) {
	small, tag := rapid.IntRange(0, 3), rapid.SampledFrom([]string{"", "a", "b"})
	filters := map[string]func(artwork) bool{
		"owner:1":                    func(a artwork) bool { return a.owner == 1 },
		"owner:2 NOT tag:a":          func(a artwork) bool { return a.owner == 2 && a.tag != "a" },
		"owner:1,3 tag:b":            func(a artwork) bool { return a.owner%2 == 1 && a.tag == "b" },
		"tag:a OR owner:0":           func(a artwork) bool { return a.tag == "a" || a.owner == 0 },
		"likes>1 title~b":            func(a artwork) bool { return a.likes > 1 && strings.Contains(a.title, "b") },
		"owner:3 (likes:0 OR tag:*)": func(a artwork) bool { return a.owner == 3 && (a.likes == 0 || a.tag != "") },
	}
	rapid.Check(t, func(t *rapid.T) {
		s, id := newSite(t, cache.Options{}), rapid.IntRange(0, 7)
		warm := map[int]bool{} // the galleries whose page must be in the cache
		written := func(id int) { delete(warm, s.table[id].owner) }
		t.Repeat(map[string]func(*rapid.T){
			"save": func(t *rapid.T) {
				a := artwork{id.Draw(t, "id"), small.Draw(t, "owner"), small.Draw(t, "likes"), tag.Draw(t, "tag"), tag.Draw(t, "title"), rapid.Int().Draw(t, "caption")}
				written(a.id)
				s.save(t, a)
				written(a.id)
			},
			"remove": func(t *rapid.T) {
				id := id.Draw(t, "id")
				written(id)
				s.remove(t, id)
			},
			"like": func(t *rapid.T) {
				if a, exists := s.table[id.Draw(t, "id")]; exists {
					a.likes++
					s.table[a.id] = a
					written(a.id)
					require.NoError(t, s.index.Update(func(tx *engine.Tx[artwork, int]) error { return tx.Add(a.id, "likes", 1) }))
				}
			},
			"rebuild": func(t *rapid.T) {
				delete(s.table, id.Draw(t, "id"))
				require.NoError(t, s.index.Rebuild(t.Context(), engine.Slice(slices.Collect(maps.Values(s.table)))))
				clear(warm)
			},
			"": func(t *rapid.T) {
				for text, passes := range filters {
					want := slices.DeleteFunc(slices.Collect(maps.Values(s.table)), func(a artwork) bool { return !passes(a) })
					slices.SortFunc(want, func(a, b artwork) int { return cmp.Or(b.likes-a.likes, b.id-a.id) })
					where, err := engine.Parse(text)
					require.NoError(t, err)
					for offset := range 2 {
						rows, _ := s.get(t, engine.Query{Where: where, Order: engine.Desc("likes"), Offset: offset})
						require.True(t, slices.Equal(want[min(offset, len(want)):], rows), text)
					}
				}
				for owner := range 4 {
					rows, hit := s.get(t, gallery(owner))
					require.True(t, hit || !warm[owner], "gallery %d was dropped by a write to another", owner)
					warm[owner] = len(rows) > 0
				}
			},
		})
	})
}

func TestAWriteDuringALoadLeavesNothingStale(t *testing.T) {
	s := newSite(t, cache.Options{}, artwork{id: 1, owner: 1})
	edited := artwork{id: 1, owner: 1, caption: 2}
	_, err := s.pages.Get(t.Context(), gallery(1), func(ctx context.Context, ids []int) ([]artwork, error) {
		rows, err := s.load(ctx, ids)
		s.save(t, edited)
		during, _ := s.get(t, gallery(1)) // must not wait for this load, nor be overwritten by it
		assert.Equal(t, []artwork{edited}, during)
		return rows, err
	})
	require.NoError(t, err)
	after, _ := s.get(t, gallery(1))
	assert.Equal(t, []artwork{edited}, after)
}

func TestConcurrentMissesShareALoadAndOutliveItsCaller(t *testing.T) {
	s := newSite(t, cache.Options{}, artwork{id: 1, owner: 1})
	synctest.Test(t, func(t *testing.T) {
		release := make(chan struct{})
		slow := func(ctx context.Context, ids []int) ([]artwork, error) {
			select {
			case <-release:
				return s.load(ctx, ids)
			case <-ctx.Done():
				return nil, ctx.Err()
			}
		}
		var callers sync.WaitGroup
		impatient, giveUp := context.WithCancel(t.Context())
		callers.Go(func() {
			_, err := s.pages.Get(impatient, gallery(1), slow)
			assert.ErrorIs(t, err, context.Canceled)
		})
		synctest.Wait()
		for range 20 {
			callers.Go(func() {
				page, err := s.pages.Get(t.Context(), gallery(1), slow)
				assert.NoError(t, err)
				assert.Equal(t, []artwork{s.table[1]}, page.Rows)
				page.Rows[0].caption++ // its own copy
			})
		}
		synctest.Wait()
		giveUp()
		synctest.Wait()
		close(release)
		callers.Wait()
	})
	assert.Equal(t, cache.Stats{Misses: 21, Loads: 2, FailedLoads: 1, Rows: 2}, s.pages.Stats())
}

func TestFailuresAreNotKept(t *testing.T) {
	s := newSite(t, cache.Options{}, artwork{id: 1, owner: 1})
	_, err := s.pages.Get(t.Context(), gallery(1), func(context.Context, []int) ([]artwork, error) { return nil, assert.AnError })
	require.ErrorIs(t, err, assert.AnError)
	_, err = s.pages.Get(t.Context(), gallery(1), func(context.Context, []int) ([]artwork, error) { panic("no table") })
	require.ErrorContains(t, err, "no table")
	_, err = s.pages.Get(t.Context(), engine.Query{Order: engine.Asc("lieks")}, s.load)
	require.ErrorIs(t, err, engine.ErrQuery)
	rows, hit := s.get(t, gallery(1))
	assert.False(t, hit)
	assert.Len(t, rows, 1)
}

func TestALoadThatEndsItsGoroutineIsAnError(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // where a hang is a failure
		s := newSite(t, cache.Options{}, artwork{id: 1, owner: 1})
		_, err := s.pages.Get(t.Context(), gallery(1), func(context.Context, []int) ([]artwork, error) {
			runtime.Goexit()
			return nil, nil
		})
		require.ErrorContains(t, err, "Goexit")
		rows, hit := s.get(t, gallery(1))
		assert.Len(t, rows, 1)
		assert.False(t, hit)
		assert.EqualValues(t, 1, s.pages.Stats().FailedLoads)
	})
}

func TestSizeAndLifetimeAreBounded(t *testing.T) {
	s := newSite(t, cache.Options{MaxRows: 50})
	for id := range 200 {
		s.save(t, artwork{id: id, owner: id})
		s.get(t, gallery(id))
	}
	assert.InDelta(t, 45, s.pages.Stats().Rows, 5)

	s = newSite(t, cache.Options{Lifetime: 10 * time.Millisecond}, artwork{id: 1, owner: 1})
	s.get(t, gallery(1))
	s.table[1] = artwork{id: 1, caption: 2} // the index is not told
	require.Eventually(t, func() bool {
		rows, _ := s.get(t, gallery(1))
		return rows[0].caption == 2
	}, time.Minute, time.Millisecond)
}
