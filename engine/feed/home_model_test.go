package feed_test

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/feed"
)

// A homeMachine drives a community beside the plain model of reader 0's home.
type homeMachine struct {
	community
	*rand.Rand
	db   *engine.DB
	path string
	size int

	items                 map[int]activity
	friend, muted, joined map[int]bool
	tagged                map[string]bool

	bookmark feed.Bookmark[int]
	floor    time.Time    // every activity up to this is read
	read     map[int]bool // and so are these; an id always has the same date
}

func (m *homeMachine) open(t *rapid.T) {
	var err error
	m.db, err = engine.Open(m.path, engine.LossWindow(time.Hour))
	require.NoError(t, err)
	m.community = newCommunity(t, m.db)
}

func (m *homeMachine) tag() string { return fmt.Sprint([]string{"t", "T"}[m.IntN(2)], m.IntN(m.size)) }

func (m *homeMachine) make() (made []activity) {
	for range 1 + m.IntN(2)*m.size {
		id := m.IntN(3 * m.size)
		a := activity{ID: id, Post: m.IntN(m.size), Author: m.IntN(m.size), Community: m.IntN(m.size), Created: minute(id * 7 % 40)}
		for range m.IntN(4) {
			a.Tags = append(a.Tags, m.tag())
		}
		m.items[id], made = a, append(made, a)
	}
	return made
}

// follow makes or undoes some follows in each feed, for reader 0 or for another.
func (m *homeMachine) follow(t *rapid.T) {
	reader, on := m.IntN(4)/3, m.IntN(3) > 0
	for _, f := range []struct {
		model            map[int]bool
		follow, unfollow func(int, ...int) error
		most             int
	}{
		{m.friend, m.friends.Follow, m.friends.Unfollow, m.size},
		{m.joined, m.clubs.Follow, m.clubs.Unfollow, m.size},
		{m.muted, m.mutes.Follow, m.mutes.Unfollow, 3},
	} {
		ids := m.Perm(m.size)[:m.IntN(f.most)*m.IntN(2)]
		require.NoError(t, map[bool]func(int, ...int) error{true: f.follow, false: f.unfollow}[on](reader, ids...))
		for _, id := range ids {
			f.model[id] = reader == 0 && on || reader != 0 && f.model[id]
		}
	}
	var tags []string
	for range m.IntN(m.size) {
		tag := m.tag()
		tags = append(tags, tag)
		if reader == 0 {
			m.tagged[strings.ToLower(tag)] = on
		}
	}
	require.NoError(t, map[bool]func(int, ...string) error{true: m.tags.Follow, false: m.tags.Unfollow}[on](reader, tags...))
}

func (m *homeMachine) timeline() (home []activity) {
	for _, a := range m.items {
		hasTag := slices.ContainsFunc(a.Tags, func(tag string) bool { return m.tagged[strings.ToLower(tag)] })
		if (m.friend[a.Author] || m.joined[a.Community] || hasTag) && !m.muted[a.Author] {
			home = append(home, a)
		}
	}
	slices.SortFunc(home, func(a, b activity) int { return cmp.Or(b.Created.Compare(a.Created), b.ID-a.ID) })
	return home
}

func (m *homeMachine) advance(t *rapid.T) {
	home := m.timeline()
	if len(home) == 0 {
		return
	}
	below, late := home[m.IntN(len(home)):], time.Duration(m.IntN(3))*time.Minute
	// The model's bookmark has no limit, so it is used only where that is not reached.
	if len(below) > 900 {
		return
	}
	var err error
	m.bookmark, err = m.home.Advance(t.Context(), 0, m.bookmark, below[0].ID, late)
	require.NoError(t, err)
	if floor := below[0].Created.Add(-late - time.Microsecond); floor.After(m.floor) {
		m.floor = floor
	}
	for _, a := range below {
		m.read[a.ID] = true
	}
}

func firstOfEachPost(all []activity) []activity {
	seen := map[int]bool{}
	return slices.DeleteFunc(all, func(a activity) bool {
		repeated := seen[a.Post]
		seen[a.Post] = true
		return repeated
	})
}

func (m *homeMachine) check(t *rapid.T) {
	home, want := m.home.Since(m.bookmark), m.timeline()
	unread := slices.DeleteFunc(slices.Clone(want), func(a activity) bool {
		return m.read[a.ID] || !a.Created.After(m.floor)
	})
	if m.IntN(2) == 0 {
		home = home.Capped(engine.Cap{Field: "post", Max: 1})
		want, unread = firstOfEachPost(want), firstOfEachPost(unread)
	}
	ids := []int{}
	for _, a := range want {
		ids = append(ids, a.ID)
	}
	for plan, forced := range home.EachPlan() {
		first, err := forced.Page(t.Context(), 0, engine.Query{Limit: 5})
		require.NoError(t, err)
		require.Equal(t, len(ids), first.Total, plan)
		if first.Next != "" {
			next, err := forced.Page(t.Context(), 0, engine.Query{After: first.Next, SkipTotal: true})
			require.NoError(t, err)
			first.IDs = append(first.IDs, next.IDs...)
		}
		require.Equal(t, ids[:min(25, len(ids))], first.IDs, plan)

		count, err := forced.Unread(t.Context(), 0)
		require.NoError(t, err)
		require.Equal(t, len(unread), count, plan)
		count, err = forced.UnreadUpTo(t.Context(), 0, 3)
		require.NoError(t, err)
		require.Equal(t, min(3, len(unread)), count, plan)
	}
	reparsed, err := engine.Parse(home.Filter(0).String())
	require.NoError(t, err)
	count, err := m.activities.Count(t.Context(), reparsed)
	require.NoError(t, err)
	require.Len(t, m.timeline(), count)
}

func TestHomesAgreeWithModel(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		m := &homeMachine{
			Rand: rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)), path: filepath.Join(dir, "index.db"),
			size:  rapid.SampledFrom([]int{4, 4, 60, 60, 900}).Draw(t, "size"),
			items: map[int]activity{}, friend: map[int]bool{}, muted: map[int]bool{}, joined: map[int]bool{}, tagged: map[string]bool{},
			read: map[int]bool{},
		}
		m.open(t)
		defer func() { require.NoError(t, errors.Join(m.db.Close(), os.Remove(m.path))) }()
		steps := map[string]func(*rapid.T){
			"follow": m.follow, "advance": m.advance,
			"put": func(t *rapid.T) { require.NoError(t, m.activities.Put(m.make()...)) },
			"rebuild": func(t *rapid.T) {
				m.make()
				require.NoError(t, m.activities.Rebuild(t.Context(), engine.Slice(slices.Collect(maps.Values(m.items)))))
			},
			"reopen": func(t *rapid.T) {
				require.NoError(t, m.db.Close())
				m.open(t)
			},
		}
		names := []string{"put", "follow", "advance", "put", "follow", "advance", "rebuild", "reopen"}
		for _, step := range rapid.SliceOfN(rapid.SampledFrom(names), 5, 20).Draw(t, "steps") {
			steps[step](t)
			m.check(t)
		}
	})
}
