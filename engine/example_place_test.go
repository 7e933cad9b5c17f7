package engine_test

import (
	"context"
	"fmt"
	"log"

	"github.com/shortlist/shortlist/engine"
)

func ExampleNearest() {
	type city struct {
		Name string
		At   engine.LatLng
	}
	cities, err := engine.Define(engine.OpenMemory(), "cities", func(c city) string { return c.Name },
		engine.Point("at", func(c city) engine.LatLng { return c.At }))
	if err != nil {
		log.Fatal(err)
	}
	err = cities.Put(
		city{"Lyon", engine.LatLng{Lat: 45.76, Lng: 4.84}},
		city{"Lille", engine.LatLng{Lat: 50.63, Lng: 3.06}},
		city{"Rome", engine.LatLng{Lat: 41.89, Lng: 12.48}})
	if err != nil {
		log.Fatal(err)
	}

	here := engine.LatLng{Lat: 48.86, Lng: 2.35}
	page, err := cities.Find(context.Background(), engine.Query{
		Where:      engine.Within("at", here, 500_000),
		Order:      engine.Nearest("at", here),
		SortValues: true,
	})
	if err != nil {
		log.Fatal(err)
	}
	for i, name := range page.IDs {
		fmt.Printf("%s %.0f km\n", name, page.SortValues[i][0].Number/1000)
	}
	// Output:
	// Lille 203 km
	// Lyon 392 km
}

func ExampleInBox() {
	fiji := engine.InBox("at", engine.LatLng{Lat: -21, Lng: 176}, engine.LatLng{Lat: -12, Lng: -178})
	fmt.Println(fiji)
	// Output: at:box(-21,176,-12,-178)
}
