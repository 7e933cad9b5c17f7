package engine_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/shortlist/shortlist/engine"
)

// scratchFile returns a path in a new folder, and a function that removes the folder.
func scratchFile() (path string, remove func()) {
	dir := must(os.MkdirTemp("", "example"))
	return filepath.Join(dir, "index.db"), func() { check(os.RemoveAll(dir)) }
}

func ExampleOpen() {
	path, remove := scratchFile()
	defer remove()

	db := must(engine.Open(path))
	check(definePetitions(db).Put(fourPetitions...))
	_, err := engine.Open(path)
	fmt.Println("locked:", errors.Is(err, engine.ErrLocked))
	check(db.Close())

	db = must(engine.Open(path)) // after a restart
	fmt.Println("restored:", must(definePetitions(db).Count(context.Background(), engine.Filter{})))
	check(db.Close())
	// Output:
	// locked: true
	// restored: 4
}

func ExampleLossWindow() {
	path, remove := scratchFile()
	defer remove()

	db := must(engine.Open(path, engine.LossWindow(100*time.Millisecond)))
	petitions := definePetitions(db)
	check(petitions.Put(fourPetitions...)) // visible, but perhaps not yet on the disk
	printIDs(petitions, engine.Query{})
	check(db.Sync()) // now it is
	check(db.Close())
	// Output: [1 2 3 4]
}

func ExampleDB_Backup() {
	path, remove := scratchFile()
	defer remove()
	db := engine.OpenMemory()
	check(definePetitions(db).Put(fourPetitions...))

	file := must(os.Create(path))
	check(db.Backup(file))
	check(errors.Join(file.Sync(), file.Close()))

	restored := must(engine.Open(path))
	printIDs(definePetitions(restored), engine.Query{Order: engine.Desc("weekly")})
	check(restored.Close())
	// Output: [4 2 3 1]
}

func ExampleDB_Stats() {
	db := engine.OpenMemory()
	check(definePetitions(db).Put(fourPetitions...))

	for _, c := range db.Stats().Collections {
		fmt.Println(c.Name, "has", c.Items)
		for _, f := range c.Fields[:2] {
			fmt.Println(f.Kind, f.Name, "has", f.Values, "values")
		}
	}
	// Output:
	// petitions has 4
	// tag locale has 2 values
	// tags country has 3 values
}

func ExampleDB_View() {
	db := engine.OpenMemory()
	check(definePetitions(db).Put(fourPetitions...))

	view := must(db.View("petitions")) // needs no Go type
	fmt.Printf("%q\n", must(view.Find(context.Background(), engine.Intersect("-weekly", "active"))).IDs)
	// Output: ["2" "3" "1"]
}
