package replica_test

import (
	"context"
	"fmt"
	"log"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/replica"
)

// Run this on each server, beside "nats-server -js".
func Example() {
	ctx := context.Background()
	config := replica.Config{URL: "nats://127.0.0.1:4222", Name: "shop"}
	config.MustExist = false // Set it once the index is in use, so that a wiped NATS is no first start.
	db, shared, err := replica.Open(ctx, "index.db", config)
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = db.Close() }()

	numbers, err := engine.Define(db, "numbers", func(n int) int { return n }, engine.Flag("even", func(n int) bool { return n%2 == 0 }))
	if err == nil {
		err = numbers.Put(1, 2, 3)
	}
	// Another server sees the Put once its Wait for this position has returned.
	fmt.Println(shared.Position(), err)
}
