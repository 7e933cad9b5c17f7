package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/shortlist/shortlist/bench/internal/workload"
	"github.com/shortlist/shortlist/engine"
)

type petitionIndex = engine.Collection[workload.Petition, int64]

func buildPetitions(ctx context.Context, db *engine.DB, petitions []workload.Petition) (*petitionIndex, error) {
	c, err := workload.DefinePetitions(db)
	if err != nil {
		return nil, err
	}
	return c, c.Rebuild(ctx, engine.Slice(petitions))
}

func askIndex[T any](ctx context.Context, c *engine.Collection[T, int64], q engine.Query) asker {
	return func() (answer, error) {
		page, err := c.Find(ctx, q)
		return answer{ids: page.IDs, total: page.Total}, err
	}
}

// agree checks that two systems give the same total, and ids that are pairwise the same by same.
func agree(ours, theirs asker, same func(a, b int64) bool) (answer, error) {
	a, err := ours()
	if err != nil {
		return a, err
	}
	b, err := theirs()
	return a, cmp.Or(err, a.differsFrom(b, same))
}

func (a answer) differsFrom(b answer, same func(a, b int64) bool) error {
	if a.total != b.total || !slices.EqualFunc(a.ids, b.ids, same) {
		return fmt.Errorf("the answers differ: ours is %v and theirs %v", a, b)
	}
	return nil
}

func sameID(a, b int64) bool { return a == b }

// sameScore is agreement up to the order of ties, which Redis breaks by the bytes of the id.
func sameScore(petitions []workload.Petition, scores ...string) func(a, b int64) bool {
	sum := func(id int64) (total int64) {
		p := petitions[id-1]
		for _, score := range scores {
			total += map[string]int64{"weekly": int64(p.Weekly), "created": p.Created.Unix()}[score]
		}
		return total
	}
	return func(a, b int64) bool { return sum(a) == sum(b) }
}

// lists measures the six list shapes, queries that never repeat, and memory.
func lists(ctx context.Context, r run) error {
	petitions, shapes := workload.Petitions(r.items), workload.Shapes(r.items)
	systems, err := r.listSystems(ctx, petitions)
	defer func() {
		for _, s := range systems {
			s.close()
		}
	}()
	if err != nil {
		return err
	}
	var names, versions []string
	for _, s := range systems[1:] {
		names, versions = append(names, s.name), append(versions, s.version)
	}
	r.printf("%s\n\n", strings.Join(append([]string{fmt.Sprint(r.items, " petitions")}, slices.Compact(versions)...), "; "))
	r.header(append([]string{"Shape", "Matches", "Shortlist", "p99"}, names...)...)

	medians := make([][]time.Duration, len(systems)) // by system and shape
	for _, shape := range shapes {
		askers, a, err := agreeOn(systems, petitions, shape)
		if err != nil {
			return err
		}
		var calls []func() error
		for _, ask := range askers {
			calls = append(calls, ask.call)
		}
		times, err := r.compare(calls...)
		if err != nil {
			return err
		}
		r.row(append([]string{shape.Name, thousands(a.total)}, comparison(times)...)...)
		for i := range systems {
			medians[i] = append(medians[i], times[i].median())
		}
	}
	means, sizes := []string{"Geometric mean", "", "", ""}, []string{"Bytes an item", "", figure(float64(systems[0].bytes) / float64(r.items)), ""}
	for i, s := range systems[1:] {
		means = append(means, figure(geometricMean(medians[i+1])/geometricMean(medians[0]))+"×")
		sizes = append(sizes, fmt.Sprintf("%s (%s×)", figure(float64(s.bytes)/float64(r.items)), figure(float64(s.bytes)/float64(systems[0].bytes))))
	}
	r.row(means...)
	if err := r.mixed(systems, petitions); err != nil {
		return err
	}
	if r.row(sizes...); r.chart == "" {
		return nil
	}
	return r.draw(systems, shapes, medians)
}

// agreeOn returns each system's way to ask for a shape, once all have given the first one's answer.
func agreeOn(systems []listSystem, petitions []workload.Petition, shape workload.Shape) (askers []asker, a answer, err error) {
	for _, s := range systems {
		ask, err := s.prepare(shape)
		if askers = append(askers, ask); err == nil {
			a, err = agree(askers[0], ask, s.same(petitions, shape))
		}
		if err != nil {
			return nil, a, fmt.Errorf("%s, beside %s: %w", shape.Name, s.name, err)
		}
	}
	return askers, a, nil
}

// mixed times different queries once each. The systems take turns, so each finds the caches cold.
func (r run) mixed(systems []listSystem, petitions []workload.Petition) error {
	times := make([]samples, len(systems))
	for _, shape := range workload.Mixed(min(200, r.items/1000)) {
		var want answer
		for i, s := range systems {
			ask, err := s.prepare(shape)
			if err != nil {
				return err
			}
			var got answer
			took, err := timed(func() (err error) {
				got, err = ask()
				return err
			})
			if times[i] = append(times[i], took); i == 0 {
				want = got
			}
			if err := cmp.Or(err, want.differsFrom(got, s.same(petitions, shape))); err != nil {
				return fmt.Errorf("%v, beside %s: %w", shape, s.name, err)
			}
		}
	}
	for _, s := range times {
		slices.Sort(s)
	}
	r.row(append([]string{"mixed, each once", ""}, comparison(times)...)...)
	return nil
}

// comparison returns the cells for our median and p99, which come first, and each peer's median.
func comparison(times []samples) []string {
	cells := []string{duration(times[0].median()), duration(times[0].p99())}
	for _, theirs := range times[1:] {
		cells = append(cells, beside(theirs.median(), times[0].median()))
	}
	return cells
}
