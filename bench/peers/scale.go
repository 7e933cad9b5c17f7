package main

import (
	"context"
	"fmt"

	"github.com/shortlist/shortlist/bench/internal/workload"
	"github.com/shortlist/shortlist/engine"
)

// scale compares the list shapes at the run's size and at ten times that.
func scale(ctx context.Context, r run) error {
	sizes := [2]int{r.items, 10 * r.items}
	var indexes [2]*petitionIndex
	var heaps [2]int64
	var queries [2][]engine.Query
	for i, size := range sizes {
		var err error
		indexes[i], err = workload.DefinePetitions(engine.OpenMemory())
		if err != nil {
			return err
		}
		heaps[i], err = heapGrowth(func() error { return indexes[i].Rebuild(ctx, workload.PetitionSource(size)) })
		if err != nil {
			return err
		}
		for _, shape := range workload.Shapes(size) {
			queries[i] = append(queries[i], shape.Query())
		}
		broadNoTotal := queries[i][0]
		broadNoTotal.SkipTotal = true
		queries[i] = append(queries[i], broadNoTotal)
	}

	r.header("Shape", thousands(sizes[0])+" items", thousands(sizes[1])+" items", "Counted work")
	for place, shape := range append(workload.Shapes(0), workload.Shape{Name: "broad, no total"}) {
		var calls [2]func() error
		var work [2]int
		for i, c := range indexes {
			e, err := c.Explain(ctx, queries[i][place])
			if err != nil {
				return err
			}
			w := e.Work
			work[i] = w.RowsWalked + w.RowsProbed + w.RowsListed + w.RowsScored + w.WordsRead + w.SetsOpened + w.BlocksSkipped
			calls[i] = indexQuery(ctx, c, queries[i][place]).call
		}
		times, err := r.compare(calls[:]...)
		if err != nil {
			return err
		}
		workRatio := float64(work[1]) / float64(max(1, work[0]))
		r.row(shape.Name, formatDuration(times[0].median()), timeWithRatio(times[1].median(), times[0].median()), formatNumber(workRatio)+"×")
	}
	r.row("Heap", megabytes(heaps[0]), fmt.Sprintf("%s (%s×)", megabytes(heaps[1]), formatNumber(float64(heaps[1])/float64(heaps[0]))), "")
	return nil
}
