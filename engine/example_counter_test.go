package engine_test

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"time"

	"github.com/shortlist/shortlist/engine"
)

type song struct {
	ID    int
	Plays map[time.Time]int
}

func ExampleCounter() {
	db := engine.OpenMemory()
	defer func() { check(db.Close()) }()
	songs := must(engine.Define(db, "songs", func(s song) int { return s.ID },
		engine.Counter("plays", func(s song) iter.Seq2[time.Time, int] { return maps.All(s.Plays) },
			engine.Window("weekly", 7*24*time.Hour, time.Hour),
			engine.Decay("hot", 6*time.Hour))))

	daysAgo := func(n int) time.Time { return time.Now().AddDate(0, 0, -n) }
	check(songs.Put(
		song{1, map[time.Time]int{daysAgo(30): 9000}},
		song{2, map[time.Time]int{daysAgo(5): 200}},
		song{3, map[time.Time]int{daysAgo(0): 10}}))

	for _, score := range []string{"weekly", "hot"} {
		fmt.Println(score, must(songs.Find(context.Background(), engine.Query{Order: engine.Desc(score)})).IDs)
	}
	// Output:
	// weekly [2 3 1]
	// hot [3 2 1]
}

// exampleViews has a counter with no getter, and three views of song 1 in the past hour.
func exampleViews(db *engine.DB) *engine.Collection[song, int] {
	songs := must(engine.Define(db, "songs", func(s song) int { return s.ID },
		engine.Counter[song]("views", nil, engine.Window("daily", 24*time.Hour, time.Hour))))
	check(songs.Put(song{ID: 1}, song{ID: 2}))
	check(songs.Update(func(tx *engine.Tx[song, int]) error { return tx.Record(1, "views", time.Now(), 3) }))
	return songs
}

func ExampleTx_Record() {
	db := engine.OpenMemory()
	defer func() { check(db.Close()) }()
	songs := exampleViews(db)

	check(songs.Update(func(tx *engine.Tx[song, int]) error { return tx.Record(2, "views", time.Now(), 5) }))
	fmt.Println(must(songs.Find(context.Background(), engine.Query{Order: engine.Desc("daily")})).IDs)
	// Output: [2 1]
}

func ExampleCollection_Steps() {
	db := engine.OpenMemory()
	defer func() { check(db.Close()) }()

	for _, step := range must(exampleViews(db).Steps(1, "daily")) {
		if step.Count > 0 {
			fmt.Println(step.Count, "views in one hour")
		}
	}
	// Output: 3 views in one hour
}

func ExampleDB_ExportEvents() {
	from, to := engine.OpenMemory(), engine.OpenMemory()
	defer func() { check(from.Close()); check(to.Close()) }()
	exampleViews(from)
	copied := must(engine.Define(to, "songs", func(s song) int { return s.ID },
		engine.Counter[song]("views", nil, engine.Window("daily", 24*time.Hour, time.Hour))))
	check(copied.Put(song{ID: 1}))

	for events, err := range from.ExportEvents("songs") {
		check(err)
		check(to.ImportEvents("songs", events))
	}
	fmt.Println(must(copied.View().Values(context.Background(), "daily", 1)))
	// Output: [[3]]
}

func ExampleCollection_Watch() {
	db := engine.OpenMemory()
	defer func() { check(db.Close()) }()
	songs := exampleViews(db)

	for page, err := range songs.Watch(context.Background(), engine.Query{Order: engine.Desc("daily")}) {
		check(err)
		fmt.Println(page.IDs)
		if page.IDs[0] == 2 {
			break
		}
		check(songs.Update(func(tx *engine.Tx[song, int]) error { return tx.Record(2, "views", time.Now(), 5) }))
	}
	// Output:
	// [1 2]
	// [2 1]
}
