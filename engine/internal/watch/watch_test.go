package watch

import (
	"context"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/fixture"
	"github.com/shortlist/shortlist/engine/internal/link"
	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/engine/internal/store"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/sorted"
)

// That watchers get the right answers is tested in package engine. This counts the work.
func TestOnlyTheGroupsThatAWriteTouchesAnswerAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := store.Memory()
		s := fixture.Schema(t, fixture.Def(t, "author", "tag"), fixture.Def(t, "kind", "tag"))
		c, err := db.Define("posts", s, func(*state.Version) error { return nil })
		require.NoError(t, err)
		require.NoError(t, c.DeclareFeed("wall", "author"))
		put := func(copies, id, author int) {
			op := fixture.Put(t, s, id, fixture.With("author", author), fixture.With("kind", 0))
			require.NoError(t, c.Update(func(tx *store.Tx) error { return tx.Apply(slices.Repeat([]mutation.Op{op}, copies)...) }))
		}
		user := func(n int) sorted.Key {
			key, err := s.Fields[0].LinkKey(value.Of(n))
			require.NoError(t, err)
			return key
		}
		put(1, 1, 9)

		hub := NewHub(c)
		answers := map[string]*atomic.Int32{}
		for _, text := range []string{"author:1", "author:2 kind:0", "author:1,2", "NOT author:1", "@feed:wall,5", "@feed:wall,6"} {
			filter, err := expr.Parse(text)
			require.NoError(t, err)
			count := new(atomic.Int32)
			answers[text] = count
			q := Question[int]{
				Key:      text,
				Interest: InterestOf(c.Current().Version, c.Feeds(), filter),
				Answer:   func(context.Context) (int, time.Time, error) { return int(count.Add(1)), time.Time{}, nil },
				Equal:    func(a, b int) bool { return a == b },
				Clone:    func(n int) int { return n },
			}
			for range 20 {
				go Watch(t.Context(), hub, func() (Question[int], error) { return q, nil })(func(int, error) bool { return true })
			}
		}
		answered := func() (texts []string) {
			synctest.Wait()
			for text, count := range answers {
				for range count.Swap(0) {
					texts = append(texts, text)
				}
			}
			return texts
		}
		answered()

		put(1, 2, 1)
		assert.ElementsMatch(t, []string{"author:1", "author:1,2", "NOT author:1"}, answered())
		put(2*inlineOps, 3, 3)
		assert.ElementsMatch(t, []string{"NOT author:1"}, answered())
		require.NoError(t, c.Link(link.Op{Kind: link.Add, Of: link.ID{Kind: link.Follows, Name: "wall"}, Field: "author", From: user(5), To: []sorted.Key{user(3)}}))
		assert.ElementsMatch(t, []string{"@feed:wall,5"}, answered())
		put(1, 3, 2)
		assert.ElementsMatch(t, []string{"@feed:wall,5", "author:2 kind:0", "author:1,2", "NOT author:1"}, answered())

		require.NoError(t, db.Close())
		synctest.Wait()
		assert.Empty(t, hub.groups)
		assert.Equal(t, newSubscribers(), hub.subscribers)
	})
}
