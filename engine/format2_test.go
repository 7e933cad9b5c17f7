package engine_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/feed"
)

// testdata/format2 has what writeKept and then writeVenues left in the release that brought format 2. It is never
// written again. Counters depend on the time, so these tests run on synctest's clock, as that release did.

const venuesName = "venues"

type venue struct{ N int }

var venueNames = []string{"Zur Öffnung", "10 Maple Groves", "2 maple grove", "東京 カメラ", "l’été", ""}

func (v venue) name() string { return venueNames[v.N%len(venueNames)] }

func (v venue) place() engine.LatLng {
	return engine.LatLng{Lat: float64(v.N%19)*10 - 90, Lng: float64(v.N%37)*10 - 180}
}

func (v venue) visits() iter.Seq2[time.Time, int] {
	return func(yield func(time.Time, int) bool) {
		_ = yield(venuesBegan.Add(-time.Duration(v.N%30)*time.Hour), v.N%7) && yield(venuesBegan.Add(time.Hour), -(v.N%3))
	}
}

// venuesBegan is when synctest's clock starts.
var venuesBegan = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

func venues(from, to int) []venue {
	return sequence(to-from, func(i int) venue { return venue{from + i} })
}

// defineVenues has every kind of field that format 2 brought.
func defineVenues(t require.TestingT, db *engine.DB) *engine.Collection[venue, int] {
	c, err := engine.Define(db, venuesName, func(v venue) int { return v.N },
		engine.Tag("kind", func(v venue) string { return fmt.Sprint("k", v.N%3) }),
		engine.Time("opened", func(v venue) time.Time { return venuesBegan.Add(-time.Duration(v.N) * time.Minute) }),
		engine.Words("words", func(v venue) string { return strings.Repeat(v.name()+" ", v.N%4) }).Language("en"),
		engine.Words("shown words", venue.name).KeepOriginal(),
		engine.Text("shown text", venue.name).KeepOriginal(),
		engine.Tag("collated tag", venue.name).Collate("de"),
		engine.Text("collated text", venue.name).Collate("sv"),
		engine.Text("shown collated", venue.name).Collate("de").KeepOriginal(),
		engine.Point("at", venue.place).If(func(v venue) bool { return v.N%5 > 0 }),
		engine.Counter("visits", venue.visits, engine.Window("daily", 24*time.Hour, time.Hour), engine.Decay("hot", 6*time.Hour)),
		engine.Counter[venue]("views", nil, engine.Window("viewed", 4*time.Hour, time.Minute)),
		engine.Dynamic("poll.", func(v venue) iter.Seq2[string, int] { return kept{N: v.N}.answers() }).EmptyUntilUsed(),
	)
	require.NoError(t, err)
	return c
}

// writeVenues leaves so many items in a snapshot, and each new operation in a log.
func writeVenues(t require.TestingT, db *engine.DB, items int) *engine.Collection[venue, int] {
	c := defineVenues(t, db)
	topics, err := feed.NewTopics[int, string](c, "kinds", "kind", "opened")
	require.NoError(t, err)
	record := func(id int) error {
		return c.Update(func(tx *engine.Tx[venue, int]) error {
			return errors.Join(tx.Record(id, "visits", venuesBegan, 100), tx.Record(id, "views", venuesBegan.Add(-time.Minute), id))
		})
	}
	require.NoError(t, errors.Join(
		c.Put(venues(0, 3)...), record(1), topics.Follow(7, "k0"),
		c.Rebuild(context.Background(), engine.Slice(venues(0, items))),
		c.Put(venues(items-1, items+2)...), c.Delete(0), record(2), topics.Follow(8, "k1", "k2"), topics.MarkRead(8, venuesBegan.Add(-5*time.Minute)),
	))
	return c
}

// venueAnswers asks about all that writeVenues leaves, with no Go definition. The pages have their cursors.
func venueAnswers(t *testing.T, db *engine.DB) string {
	ctx, text := context.Background(), new(strings.Builder)
	say := func(question string, answer any, err error) {
		encoded, encodeErr := json.Marshal(answer)
		require.NoError(t, errors.Join(err, encodeErr), question)
		fmt.Fprintf(text, "%s: %s\n", question, encoded)
	}
	view, err := db.View(venuesName)
	require.NoError(t, err)
	for _, name := range []string{"words", "shown words", "shown text", "collated tag", "collated text", "shown collated", "at", "daily", "viewed", "poll.0"} {
		values, err := view.Values(ctx, name, "0", "1", "2", "3", "333", "601")
		say("values "+name, values, err)
	}
	for _, q := range [][2]string{
		{"", "-daily"}, {"", "-hot"}, {"viewed>0", "viewed"}, {"poll.unused:1 OR poll.0:9", "opened"},
		{"", "-collated tag"}, {"", "collated text"}, {`"shown text"~offn`, "shown collated"},
		{`words=~"groves mapel"!typos`, "@relevance"}, {`"shown words"=~"かめら"`, "@relevance"},
		{"at:within(0,175,3000km)", "at@10,-175"}, {"@feed:kinds,8,topics", "-opened"},
	} {
		where, err := engine.Parse(q[0])
		require.NoError(t, err)
		page, err := view.Find(ctx, engine.Query{Where: where, Order: engine.ParseOrder(q[1]), Limit: 6})
		say(q[0]+" by "+q[1], []any{page.IDs, page.Total, page.Next}, err)
	}
	topics, err := feed.NamedTopics(db, venuesName, "kinds", "kind")
	require.NoError(t, err)
	for follow, err := range topics.Follows() {
		say("follow", follow, err)
	}
	for marker, err := range topics.Markers() {
		say("marker", marker, err)
	}
	for events, err := range db.ExportEvents(venuesName) {
		say("events", events, err)
	}
	return text.String()
}

func requireFormat2Answers(t *testing.T, db *engine.DB) {
	t.Helper()
	requireKeptAnswers(t, db)
	require.Equal(t, string(read(t, storedIn(t, "format2", "answers.txt"))), venueAnswers(t, db))
}

// crashed.db is a copy of the file while it was open, so its last commits are only in the write-ahead log.
func TestAFileOfFormat2Opens(t *testing.T) {
	for _, name := range []string{"index.db", "crashed.db"} {
		synctest.Test(t, func(t *testing.T) {
			path := storedIn(t, "format2", name)
			db := open(t, path)
			requireFormat2Answers(t, db)
			c := defineVenues(t, db)
			require.NotZero(t, c.Built(), "its definition is unchanged")
			require.NoError(t, errors.Join(c.Put(venue{4000}), c.Delete(4000), db.Close()))
			requireFormat2Answers(t, open(t, path))
		})
	}
}

func TestAReplicaOfFormat2GoesOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log sharedLog
		require.NoError(t, json.Unmarshal(read(t, storedIn(t, "format2", "log.json")), &log.entries))
		fromStart, fromFile, fromSnapshot := log.join(t, ""), log.join(t, storedIn(t, "format2", "replica.db")), log.join(t, "")
		require.True(t, fromFile.db.Stats().Collections[0].Rebuilding, "it was saved with a journal")
		require.NoError(t, fromSnapshot.follower.Restore(read(t, storedIn(t, "format2", "snapshot.bin")), fromFile.follower.Bookmark()))
		for _, m := range []*member{fromStart, fromFile, fromSnapshot} {
			catchUp(t, m)
			requireFormat2Answers(t, m.db)
			require.NoError(t, m.db.Close())
		}
	})
}

func TestAFileOfTodayGivesTheAnswersOfFormat2(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := tempPath(t)
		db := open(t, path)
		reopen := func() *engine.DB {
			require.NoError(t, db.Close())
			db = open(t, path)
			return db
		}
		writeKept(t, db, func() {}, reopen)
		writeVenues(t, db, 600)
		requireFormat2Answers(t, reopen())
	})
}
