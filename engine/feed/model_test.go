package feed_test

import (
	"bytes"
	"cmp"
	"errors"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/feed"
	"github.com/shortlist/shortlist/engine/internal/seam"
)

type follow = feed.Follow[int]

// A machine drives a site beside the plain model of what it should hold.
type machine struct {
	site
	db   *engine.DB
	path string
	*rand.Rand
	users int

	items   map[int]post
	follows map[follow]bool
	markers map[int]time.Time
}

const readers = 3 // users 0 to 2 follow the most, and are asked about

func (m *machine) open(t *rapid.T) {
	var err error
	m.db, err = engine.Open(m.path, engine.LossWindow(time.Hour*time.Duration(m.IntN(2))))
	require.NoError(t, err)
	m.site = newSite(t, m.db)
}

func (m *machine) user() int { return int(math.Pow(m.Float64(), 2) * float64(m.users)) }

func (m *machine) time() time.Time { return minute(m.IntN(m.users + 100)) }

func (m *machine) some(t *rapid.T) int {
	return rapid.SampledFrom([]int{1, 3, m.users}).Draw(t, "count")
}

func (m *machine) make(count int) []post {
	posts := make([]post, count)
	for i := range posts {
		p := post{ID: m.IntN(3 * m.users), Author: m.user(), Created: m.time(), Photo: m.IntN(3) == 0, Likes: m.IntN(4)}
		switch m.IntN(40) {
		case 0:
			p.Created = time.Time{}
		case 1:
			p.Created = p.Created.AddDate(1000, 0, 0)
		case 2, 3, 4, 5, 6, 7, 8, 9:
			p.Author = 1 // a prolific one
		}
		posts[i], m.items[p.ID] = p, p
	}
	return posts
}

func (m *machine) put(t *rapid.T) { require.NoError(t, m.posts.Put(m.make(m.some(t))...)) }

func (m *machine) delete(t *rapid.T) {
	ids := make([]int, m.some(t))
	for i := range ids {
		ids[i] = m.IntN(3 * m.users)
		delete(m.items, ids[i])
	}
	require.NoError(t, m.posts.Delete(ids...))
}

// link makes one write to follows or markers, and returns its effect on follows.
func (m *machine) link(t *rapid.T) (effect func()) {
	reader, authors := m.IntN(readers+1), make([]int, m.some(t))
	for i := range authors {
		authors[i] = m.IntN(m.users)
	}
	switch kind := rapid.SampledFrom([]string{"follow", "follow", "follow", "unfollow", "mark", "forget"}).Draw(t, "write"); kind {
	case "mark":
		at := m.time()
		require.NoError(t, m.MarkRead(reader, at))
		if at.After(m.markers[reader]) {
			m.markers[reader] = at
		}
		effect = func() {}
	case "forget":
		user := m.user()
		require.NoError(t, m.Forget(user))
		delete(m.markers, user)
		effect = func() {
			maps.DeleteFunc(m.follows, func(f follow, _ bool) bool { return f.Reader == user || f.Author == user })
		}
	default:
		require.NoError(t, map[string]func(int, ...int) error{"follow": m.Follow, "unfollow": m.Unfollow}[kind](reader, authors...))
		effect = func() {
			for _, author := range authors {
				if delete(m.follows, follow{reader, author}); kind == "follow" {
					m.follows[follow{reader, author}] = true
				}
			}
		}
	}
	effect()
	return effect
}

func (m *machine) load(t *rapid.T) {
	graph := make([]follow, 2*m.some(t)-2)
	for i := range graph {
		graph[i] = follow{[]int{0, m.user()}[m.IntN(2)], m.IntN(m.users)}
	}
	var meanwhile []func()
	require.NoError(t, m.Load(t.Context(), func(yield func(follow, error) bool) {
		engine.Slice(graph)(yield)
		for range m.IntN(4) {
			meanwhile = append(meanwhile, m.link(t))
		}
	}))
	clear(m.follows)
	for _, f := range graph {
		m.follows[f] = true
	}
	for _, effect := range meanwhile {
		effect()
	}
}

func (m *machine) rebuild(t *rapid.T) {
	clear(m.items)
	require.NoError(t, m.posts.Rebuild(t.Context(), engine.Slice(m.make(2*m.some(t)-2)), engine.OnProgress(func(engine.Progress) {
		[]func(*rapid.T){m.put, m.delete, m.load, func(t *rapid.T) { m.link(t) }}[m.IntN(4)](t)
	})))
}

func (m *machine) reopen(t *rapid.T) {
	var backup bytes.Buffer
	if rapid.Bool().Draw(t, "from a backup") {
		require.NoError(t, m.db.Backup(&backup))
	}
	require.NoError(t, m.db.Close())
	if backup.Len() > 0 {
		require.NoError(t, os.WriteFile(m.path, backup.Bytes(), 0o600))
	}
	m.open(t)
}

// feed returns a reader's posts, newest first.
func (m *machine) feed(reader int, photos bool) (posts []post) {
	for _, p := range m.items {
		if m.follows[follow{reader, p.Author}] && p.Created.Year() < 3000 && (p.Photo || !photos) {
			posts = append(posts, p)
		}
	}
	slices.SortFunc(posts, func(a, b post) int { return cmp.Or(b.Created.Compare(a.Created), b.ID-a.ID) })
	return posts
}

func capped(posts []post, c engine.Cap) []post {
	seen := map[[2]int64]int{}
	return slices.DeleteFunc(posts, func(p post) bool {
		share := [2]int64{int64(p.Author)}
		if c.Per > 0 {
			share[1] = p.Created.Truncate(c.Per).Unix()
		}
		seen[share]++
		return seen[share] > c.Max && (c.Per == 0 || !p.Created.IsZero())
	})
}

func (m *machine) checkPages(t *rapid.T, reader int, photos bool, where engine.Filter) {
	want := m.feed(reader, photos)
	q := engine.Query{Where: where, Limit: []int{1, 10, 10, 400}[m.IntN(4)], SkipTotal: m.IntN(3) > 0}
	byLikes := m.IntN(4) == 0
	if byLikes {
		q.Order = engine.Desc("likes").Then(engine.Desc("created"))
		slices.SortStableFunc(want, func(a, b post) int { return b.Likes - a.Likes })
	}
	if m.IntN(3) == 0 {
		if q.Cap = (engine.Cap{Field: "author", Max: 1 + m.IntN(3)}); !byLikes {
			q.Cap.Per = []time.Duration{0, time.Hour, 24 * time.Hour}[m.IntN(3)]
		}
		want = capped(want, q.Cap)
	}
	ids := []int{}
	for _, p := range want {
		ids = append(ids, p.ID)
	}
	q.Offset = m.IntN(2) * m.IntN(len(ids)+1)
	for plan, f := range m.EachPlan() {
		q, rest := q, ids[q.Offset:]
		for range 3 {
			got, err := f.Page(t.Context(), reader, q)
			require.NoError(t, err, plan)
			require.Equal(t, rest[:min(q.Limit, len(rest))], got.IDs, "%s: %+v", plan, q)
			require.Equal(t, map[bool]int{true: -1, false: len(ids)}[q.SkipTotal], got.Total, plan)
			rest, q.After, q.Offset = rest[len(got.IDs):], got.Next, 0
			if require.Equal(t, len(rest) == 0, got.Next == "", plan); got.Next == "" {
				break
			}
		}
	}
}

func (m *machine) checkUnread(t *rapid.T, reader int, photos bool, where engine.Filter) {
	want := len(slices.DeleteFunc(m.feed(reader, photos), func(p post) bool { return !p.Created.After(m.markers[reader]) }))
	for plan, f := range m.EachPlan() {
		got, err := f.Unread(t.Context(), reader, where)
		require.NoError(t, err)
		require.Equal(t, want, got, plan)
		got, err = f.UnreadUpTo(t.Context(), reader, 9, where)
		require.NoError(t, err)
		require.Equal(t, min(want, 9), got, plan)
	}
}

// checkFilter asks for a reader's own posts and their friends', less those of another reader's.
func (m *machine) checkFilter(t *rapid.T, reader int) {
	other, want := (reader+1)%readers, []int{}
	for id, p := range m.items {
		if (p.Author == reader || m.follows[follow{reader, p.Author}]) && !m.follows[follow{other, p.Author}] {
			want = append(want, id)
		}
	}
	slices.Sort(want)
	following, err := m.Following(reader)
	require.NoError(t, err)
	for _, friends := range []engine.Filter{m.Filter(reader), engine.Is("author", following...)} {
		where, err := engine.Parse(engine.And(engine.Or(friends, engine.Is("author", reader)), engine.Not(m.Filter(other))).String())
		require.NoError(t, err)
		for plan, view := range seam.EachPlan(m.posts.View()) {
			got, err := view.Find(t.Context(), engine.Query{Where: where, Limit: 30})
			require.NoError(t, err)
			require.Equal(t, want[:min(30, len(want))], got.IDs, plan)
			require.Equal(t, len(want), got.Total, plan)
		}
	}
}

func (m *machine) checkStored(t *rapid.T) {
	follows := slices.SortedFunc(maps.Keys(m.follows), func(a, b follow) int { return cmp.Or(a.Reader-b.Reader, a.Author-b.Author) })
	require.True(t, slices.Equal(follows, collect(t, m.Follows())))
	author, want := m.user(), []int{}
	for _, f := range follows {
		if f.Author == author {
			want = append(want, f.Reader)
		}
	}
	followers, err := m.Followers(author)
	require.NoError(t, err)
	require.Equal(t, want, followers)
	markers := map[int]time.Time{}
	for _, marker := range collect(t, m.Markers()) {
		markers[marker.Reader] = marker.Read
	}
	require.Equal(t, m.markers, markers)
}

func TestFeedsAgreeWithModel(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		m := &machine{
			path: filepath.Join(dir, "index.db"), Rand: rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)),
			users: rapid.SampledFrom([]int{4, 4, 120, 120, 1200}).Draw(t, "users"),
			items: map[int]post{}, follows: map[follow]bool{}, markers: map[int]time.Time{},
		}
		m.open(t)
		defer func() { require.NoError(t, errors.Join(m.db.Close(), os.Remove(m.path))) }()
		link := func(t *rapid.T) { m.link(t) }
		steps := map[string]func(*rapid.T){"put": m.put, "delete": m.delete, "link": link, "load": m.load, "rebuild": m.rebuild, "reopen": m.reopen}
		names := []string{"put", "link", "put", "link", "link", "delete", "load", "rebuild", "reopen"}
		for _, step := range rapid.SliceOfN(rapid.SampledFrom(names), 5, 25).Draw(t, "steps") {
			steps[step](t)
			reader, photos, where := m.IntN(readers), m.IntN(3) == 0, engine.Filter{}
			if photos {
				where = engine.Is("photo", true)
			}
			m.checkPages(t, reader, photos, where)
			m.checkUnread(t, reader, photos, where)
			m.checkFilter(t, reader)
			m.checkStored(t)
		}
	})
}
