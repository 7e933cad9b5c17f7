package engine_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/feed"
	"github.com/shortlist/shortlist/engine/measure"
)

// testdata/format1 was written by the first release, and is never written again: every later one must
// give the answers recorded there. writeKept says how it was made, and shows that a file written today
// gives them too.

type kept struct {
	N    int
	Name string
}

var keptNames = []string{"Café", "STRASSE", "東京", "007", "\x00a", "18446744073709551615", ""}

func keptItems(from, to int) (items []kept) {
	for n := from; n < to; n++ {
		items = append(items, kept{n, keptNames[n%len(keptNames)]})
	}
	return items
}

func (k kept) created() time.Time {
	return time.Date(1969, 12, 31, 0, k.N*7%3000, 0, k.N*1000, time.UTC)
}

func (k kept) answers() iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		_ = yield(fmt.Sprint(k.N%3), k.N%5) && (k.N%4 > 0 || yield("0", 9))
	}
}

func keptID(k kept) int { return k.N - 3 }

func keptFields() []engine.Field[kept] {
	return []engine.Field[kept]{
		engine.Tag("author", func(k kept) int { return k.N % 9 }),
		engine.Tag("name", func(k kept) string { return k.Name }).Fold(),
		engine.Tags("labels", func(k kept) []string { return []string{k.Name, fmt.Sprint("l", k.N%4)} }),
		engine.Flag("active", func(k kept) bool { return k.N%10 > 0 }), // enough to be stored as a bitmap
		engine.Number("count", func(k kept) int64 { return int64(k.N*k.N%97) - 40 }).If(func(k kept) bool { return k.N%6 > 0 }),
		engine.Number("huge", func(k kept) uint64 { return math.MaxUint64 - uint64(k.N) }).Version(2),
		engine.Number("rating", func(k kept) float64 { return float64(k.N%17-8) / 4 }),
		engine.Time("created", kept.created),
		engine.Text("title", func(k kept) string { return strings.Repeat(k.Name+" ", k.N%3) }),
		engine.Dynamic("q", kept.answers),
	}
}

func writeOther[K engine.ID](t *testing.T, db *engine.DB, name string, id func(kept) K) {
	c, err := engine.Define(db, name, id, keptFields()[0])
	require.NoError(t, err)
	require.NoError(t, errors.Join(c.Rebuild(t.Context(), engine.Slice(keptItems(0, 3))), c.Put(keptItems(3, 5)...)))
}

// writeKept leaves every kind of field, link and operation in both a snapshot and a log. It calls
// halfway during a rebuild, and reopen to change a definition.
func writeKept(t *testing.T, db *engine.DB, halfway func(), reopen func() *engine.DB) {
	ctx := t.Context()
	c, err := engine.Define(db, "items", keptID, keptFields()...)
	require.NoError(t, err)
	wall, wallErr := feed.New[int](c, "friends", "author", "created")
	mutes, mutesErr := feed.New[int](c, "mutes", "author", "created")
	store := measure.New(c)
	rescore := func(id int) error {
		return c.Update(func(tx *engine.Tx[kept, int]) error {
			return errors.Join(tx.Add(id, "count", 1000), tx.Add(id, "rating", 0.1), tx.Add(id, "created", -time.Hour), tx.Set(id, "huge", id))
		})
	}
	require.NoError(t, errors.Join(wallErr, mutesErr,
		c.Put(keptItems(0, 20)...), wall.Follow(1, 2, 3, 4), wall.Follow(5, 1), wall.MarkRead(1, kept{N: 100}.created()),
		store.Equate("name", "café", "strasse"), store.Include("q0", "1", "2"), store.EquateMeasures("q1", "q2"), store.IncludeMeasure("q0", "q1"),
		c.Rebuild(ctx, func(yield func(kept, error) bool) {
			engine.Slice(keptItems(0, 700))(yield)
			require.NoError(t, rescore(4))
			halfway()
		}),
		c.Put(keptItems(690, 710)...), c.Delete(-3, 10), rescore(5),
		wall.Follow(2, 7, 8), wall.Unfollow(1, 3), wall.Forget(5), wall.MarkRead(2, kept{N: 200}.created()),
		mutes.Load(ctx, engine.Slice([]feed.Follow[int]{{Reader: 1, Author: 4}})), store.Equate("labels", "l1", "l2"), store.Unlink("", "q0", "q1"),
	))
	writeOther(t, db, "strings", func(k kept) string { return k.Name })
	writeOther(t, db, "unsigned", func(k kept) uint64 { return math.MaxUint64 - uint64(k.N) })
	writeOther(t, db, "uuids", func(k kept) [16]byte { return [16]byte{0: byte(k.N % 2), 15: byte(k.N)} })
	writeOther(t, db, "changed", keptID)
	c, err = engine.Define(reopen(), "changed", keptID, keptFields()[:2]...)
	require.NoError(t, err)
	require.NoError(t, c.Put(keptItems(5, 6)...))
}

// keptAnswers asks about all that writeKept leaves, with no Go definition.
func keptAnswers(t *testing.T, db *engine.DB) string {
	ctx, text := context.Background(), new(strings.Builder)
	say := func(question string, answer any, err error) {
		encoded, encodeErr := json.Marshal(answer)
		require.NoError(t, errors.Join(err, encodeErr), question)
		fmt.Fprintf(text, "%s: %s\n", question, encoded)
	}
	find := func(view engine.View[string], name string, q engine.Query) {
		page, err := view.Find(ctx, q)
		say(name, []any{page.IDs, page.Total, page.Facets, page.Next}, err)
	}
	for _, c := range db.Stats().Collections {
		if c.Name == venuesName {
			continue // venueAnswers asks about it
		}
		view, err := db.View(c.Name)
		say("collection "+c.Name, []any{c.IDType, c.Items, c.LastRebuild.IsZero()}, err)
		for _, f := range c.Fields {
			say("field "+f.Name, []any{f.Kind, f.Built, f.Items, f.Values}, nil)
			if f.Built && f.Kind != "dynamic" && f.Kind != "tags" {
				find(view, "by "+f.Name, engine.Query{Order: engine.Desc(f.Name), Limit: 6})
			}
		}
	}
	view, err := db.View("items")
	require.NoError(t, err)
	for _, name := range strings.Fields("author name labels active count huge rating created title q0 q1 q2") {
		values, err := view.Values(ctx, name, "-3", "-2", "4", "5", "10", "333", "706")
		say("values "+name, values, err)
	}
	for _, where := range []string{"", "name:CAFÉ active", "title~traß count>0", "labels:007 created<1970", "q0:9 NOT rating:0", "@feed:friends,1 NOT @feed:mutes,1"} {
		filter, err := engine.Parse(where)
		require.NoError(t, err)
		find(view, "where "+where, engine.Query{Where: filter, Order: engine.Shuffle(1), Limit: 6, Facets: []engine.Facet{{Field: "labels"}}})
	}
	for _, name := range []string{"friends", "mutes"} {
		f, err := feed.Named(db, "items", name, "author")
		require.NoError(t, err)
		for follow, err := range f.Follows() {
			say(name, []string{follow.Reader, follow.Author}, err)
		}
		for marker, err := range f.Markers() {
			say(name+" marker "+marker.Reader, marker.Read, err)
		}
	}
	store, err := measure.Named(db, "items")
	require.NoError(t, err)
	for _, name := range []string{"name", "labels", "q0", "q1"} {
		d, err := store.Scoped().Distribution(ctx, name)
		say("distribution "+name, []any{d.Base, d.Counts}, err)
	}
	return text.String()
}

// stored returns the path of a copy of one of the first release's files.
func stored(t *testing.T, name string) string { return storedIn(t, "format1", name) }

func storedIn(t *testing.T, format, name string) string {
	path := tempPath(t)
	require.NoError(t, os.WriteFile(path, read(t, filepath.Join("testdata", format, name)), 0o600))
	return path
}

func requireKeptAnswers(t *testing.T, db *engine.DB) {
	t.Helper()
	require.Equal(t, string(read(t, stored(t, "answers.txt"))), keptAnswers(t, db))
}

func TestAFileOfFormat1Opens(t *testing.T) {
	path := stored(t, "index.db")
	db := open(t, path)
	requireKeptAnswers(t, db)
	for _, c := range db.Stats().Collections {
		require.True(t, c.SnapshotBytes > 0 && c.LogBytes > 0, "%s has a snapshot and a log", c.Name)
	}
	c, err := engine.Define(db, "items", keptID, keptFields()...)
	require.NoError(t, err)
	require.NotZero(t, c.Built(), "its definition is unchanged")
	require.NoError(t, errors.Join(c.Put(kept{N: 4000, Name: "new"}), c.Delete(3997), db.Close()))
	requireKeptAnswers(t, open(t, path))
}

func TestAReplicaOfFormat1GoesOn(t *testing.T) {
	var log sharedLog
	require.NoError(t, json.Unmarshal(read(t, stored(t, "log.json")), &log.entries))
	fromStart, fromFile, fromSnapshot := log.join(t, ""), log.join(t, stored(t, "replica.db")), log.join(t, "")
	require.True(t, fromFile.db.Stats().Collections[0].Rebuilding, "it was saved with a journal")
	require.NoError(t, fromSnapshot.follower.Restore(read(t, stored(t, "snapshot.bin")), fromFile.follower.Bookmark()))
	for _, m := range []*member{fromStart, fromFile, fromSnapshot} {
		catchUp(t, m)
		requireKeptAnswers(t, m.db)
		require.NoError(t, m.db.Close())
	}
}

func TestAFileOfTodayGivesTheAnswersOfFormat1(t *testing.T) {
	path := tempPath(t)
	db := open(t, path)
	reopen := func() *engine.DB {
		require.NoError(t, db.Close())
		db = open(t, path)
		return db
	}
	writeKept(t, db, func() {}, reopen)
	requireKeptAnswers(t, reopen())
}
