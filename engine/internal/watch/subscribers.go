package watch

import (
	"maps"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/link"
	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/engine/internal/store"
	"github.com/shortlist/shortlist/sorted"
)

// subscribers finds groups by their interests. It is guarded by the hub's lock.
type subscribers struct {
	anyItem map[*group]struct{}
	values  groupsBy[fieldValue]
	feeds   map[feedID]*feedSubscribers

	// fields lists the tags whose values any group waits for. It is replaced and never changed.
	fields []string
	uses   map[string]int // of each of those
}

type feedID struct {
	name, authors string
}

type feedSubscribers struct {
	posts, follows groupsBy[sorted.Key] // by reader
}

// groupsBy lists some groups under each key. A group may be listed twice.
type groupsBy[K comparable] map[K][]*group

func (m groupsBy[K]) remove(key K, g *group) {
	m[key] = slices.DeleteFunc(m[key], func(other *group) bool { return other == g })
	if len(m[key]) == 0 {
		delete(m, key)
	}
}

func (m groupsBy[K]) wake(key K) {
	for _, g := range m[key] {
		g.wake()
	}
}

func newSubscribers() subscribers {
	return subscribers{anyItem: map[*group]struct{}{}, values: groupsBy[fieldValue]{}, feeds: map[feedID]*feedSubscribers{}, uses: map[string]int{}}
}

func (s *subscribers) add(g *group) {
	if g.interest.anyItem {
		s.anyItem[g] = struct{}{}
	}
	for _, v := range g.interest.values {
		s.values[v] = append(s.values[v], g)
		s.use(v.field, 1)
	}
	for _, r := range g.interest.posts {
		feed := s.feedOf(r)
		feed.posts[r.key] = append(feed.posts[r.key], g)
		s.use(r.authors, 1)
	}
	for _, r := range g.interest.follows {
		feed := s.feedOf(r)
		feed.follows[r.key] = append(feed.follows[r.key], g)
	}
}

func (s *subscribers) remove(g *group) {
	delete(s.anyItem, g)
	for _, v := range g.interest.values {
		s.values.remove(v, g)
		s.use(v.field, -1)
	}
	for _, r := range g.interest.posts {
		s.feedOf(r).posts.remove(r.key, g)
		s.use(r.authors, -1)
	}
	for _, r := range g.interest.follows {
		s.feedOf(r).follows.remove(r.key, g)
	}
	maps.DeleteFunc(s.feeds, func(_ feedID, feed *feedSubscribers) bool { return len(feed.follows) == 0 })
}

func (s *subscribers) feedOf(r reader) *feedSubscribers {
	id := feedID{name: r.feed, authors: r.authors}
	if s.feeds[id] == nil {
		s.feeds[id] = &feedSubscribers{posts: groupsBy[sorted.Key]{}, follows: groupsBy[sorted.Key]{}}
	}
	return s.feeds[id]
}

// use counts one more, or one fewer, use of a field.
func (s *subscribers) use(name string, change int) {
	s.uses[name] += change
	if s.uses[name] == 0 {
		delete(s.uses, name)
	}
	if len(s.uses) != len(s.fields) {
		s.fields = slices.Collect(maps.Keys(s.uses))
	}
}

// touched is what one commit wrote.
type touched struct {
	store.Commit
	anyItem bool
	// values are those that a written item had or has. They may repeat.
	values []fieldValue

	rows, codes []uint32 // working space
}

// read makes t what an incremental commit wrote, with the values of some fields. It reuses t's space.
func (t *touched) read(commit store.Commit, fields []string) {
	ops := commit.Change.Ops
	expired := commit.Before.ExpiringRows(commit.After.Now)
	t.Commit = commit
	t.anyItem = len(ops)+len(expired) > 0
	t.values = t.values[:0]
	if !t.anyItem || len(fields) == 0 {
		return
	}
	t.addValues(commit.Before, fields, expired)
	if mayChangeTags := slices.ContainsFunc(ops, func(op mutation.Op) bool { return op.Kind == mutation.Put }); mayChangeTags {
		t.addValues(commit.After, fields, nil)
	}
	t.values = slices.Compact(t.values)
}

// addValues adds the values that some rows, and the items of the commit's operations, have in a version.
func (t *touched) addValues(v *state.Version, fields []string, rows []uint32) {
	t.rows = append(t.rows[:0], rows...)
	for i := range t.Change.Ops {
		if row, found := v.IDs.Row(t.Change.Ops[i].ID); found {
			t.rows = append(t.rows, row)
		}
	}
	for _, name := range fields {
		if name == "" {
			for _, row := range t.rows {
				t.values = append(t.values, fieldValue{key: v.IDs.Key(row)})
			}
		} else if tags := tagsOf(v, name); tags != nil {
			t.codes = tags.AppendCodes(t.codes[:0], t.rows)
			slices.Sort(t.codes)
			for _, code := range slices.Compact(t.codes) {
				t.values = append(t.values, fieldValue{field: name, key: tags.Postings().Values.Key(code)})
			}
		}
	}
}

// wake wakes the groups whose answers a commit may have changed.
func (s *subscribers) wake(t *touched) {
	if t.anyItem {
		for g := range s.anyItem {
			g.wake()
		}
	}
	for _, v := range t.values {
		s.values.wake(v)
	}
	for id, feed := range s.feeds {
		feed.wake(id, t)
	}
}

// wake looks only at the follows after the commit. A reader whose follows it changed is woken anyway.
func (f *feedSubscribers) wake(id feedID, t *touched) {
	links := link.ID{Kind: link.Follows, Name: id.name}
	for _, op := range t.Change.Links {
		switch {
		case op.Of != links:
		case op.Kind == link.Replace || op.Kind == link.Forget:
			for reader := range f.follows {
				f.follows.wake(reader)
			}
		default:
			f.follows.wake(op.From)
		}
	}
	if follows := t.After.LinksOf(links); follows != nil {
		for _, v := range t.values {
			if v.field == id.authors {
				f.wakeFollowers(follows, v.key)
			}
		}
	}
}

// wakeFollowers goes through an author's followers or through the readers who watch, whichever are fewer.
func (f *feedSubscribers) wakeFollowers(follows *link.Set, author sorted.Key) {
	node, found := follows.Nodes.Row(author)
	if !found {
		return
	}
	followers := follows.In(node)
	if followers.Len() <= len(f.posts) {
		for _, follower := range followers.AppendRows(nil) {
			f.posts.wake(follows.Nodes.Key(follower))
		}
		return
	}
	for reader := range f.posts {
		if follower, found := follows.Nodes.Row(reader); found && followers.Contains(follower) {
			f.posts.wake(reader)
		}
	}
}
