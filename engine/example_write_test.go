package engine_test

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/shortlist/shortlist/engine"
)

func ExampleCollection_Put() {
	petitions := examplePetitions()
	check(petitions.Put(
		Petition{ID: 5, Locale: "en-US"}, // a new one
		Petition{ID: 1, Locale: "en-US"}, // replaces every value, so it is no longer active
	))
	printIDs(petitions, engine.Query{Where: engine.Is("locale", "en-US")})
	printIDs(petitions, engine.Query{Where: engine.Is("active", true)})
	// Output:
	// [1 2 5]
	// [2 3]
}

func ExampleCollection_Delete() {
	petitions := examplePetitions()
	check(petitions.Delete(2, 404))
	printIDs(petitions, engine.Query{})
	// Output: [1 3 4]
}

func ExampleCollection_Update() {
	petitions := examplePetitions()
	check(petitions.Update(func(tx *engine.Tx[Petition, int64]) error {
		if err := tx.Delete(2); err != nil {
			return err
		}
		return tx.Set(1, "weekly", 80)
	}))
	printIDs(petitions, engine.Query{Order: engine.Desc("weekly")})
	// Output: [4 1 3]
}

// Add to a score, or else put the item.
func ExampleTx_Add() {
	petitions := examplePetitions()
	sign := func(tx *engine.Tx[Petition, int64]) error {
		err := tx.Add(5, "weekly", 1)
		if errors.Is(err, engine.ErrNotFound) {
			return tx.Put(Petition{ID: 5, Weekly: 1})
		}
		return err
	}
	check(petitions.Update(sign))
	check(petitions.Update(sign))
	fmt.Println(must(petitions.View().Values(context.Background(), "weekly", 5)))
	// Output: [[2]]
}

func ExampleCollection_Rebuild() {
	petitions := definePetitions(engine.OpenMemory())
	if petitions.Built().IsZero() { // new, or its definition has changed
		check(petitions.Rebuild(context.Background(), engine.Slice(fourPetitions)))
	}
	printIDs(petitions, engine.Query{})
	// Output: [1 2 3 4]
}

func ExampleCollection_RebuildEvery() {
	petitions := definePetitions(engine.OpenMemory())
	ctx, stop := context.WithCancel(context.Background())
	stopped := make(chan error)
	go func() {
		stopped <- petitions.RebuildEvery(ctx, engine.Schedule{Every: 15 * time.Minute}, engine.Slice(fourPetitions))
	}()

	for petitions.Built().IsZero() { // the first starts at once
		time.Sleep(time.Millisecond)
	}
	printIDs(petitions, engine.Query{})
	stop()
	check(<-stopped)
	// Output: [1 2 3 4]
}
