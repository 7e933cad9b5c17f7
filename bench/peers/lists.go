package main

import (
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

func indexQuery[T any](ctx context.Context, c *engine.Collection[T, int64], q engine.Query) pageQuery {
	return func() (answer, error) {
		page, err := c.Find(ctx, q)
		return answer{ids: page.IDs, total: page.Total}, err
	}
}

// checkAgreement runs two queries and returns the first one's answer. It fails unless the totals are
// equal and same accepts the two ids at each position.
func checkAgreement(ours, theirs pageQuery, same func(a, b int64) bool) (answer, error) {
	a, err := ours()
	if err != nil {
		return a, err
	}
	b, err := theirs()
	if err != nil {
		return a, err
	}
	return a, a.differsFrom(b, same)
}

func (a answer) differsFrom(b answer, same func(a, b int64) bool) error {
	if a.total != b.total || !slices.EqualFunc(a.ids, b.ids, same) {
		return fmt.Errorf("the answers differ: ours is %v and theirs %v", a, b)
	}
	return nil
}

func sameID(a, b int64) bool { return a == b }

// sameScore returns a comparison that accepts two ids if the sums of their scores are equal. It thus
// ignores the order of ties, which Redis breaks by the bytes of the id.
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
	petitions := workload.Petitions(r.items)
	shapes := workload.Shapes(r.items)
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
		names = append(names, s.name)
		versions = append(versions, s.version)
	}
	r.printf("%s\n\n", strings.Join(append([]string{fmt.Sprint(r.items, " petitions")}, slices.Compact(versions)...), "; "))
	r.header(append([]string{"Shape", "Matches", "Shortlist", "p99"}, names...)...)

	medians := make([][]time.Duration, len(systems)) // by system and shape
	for _, shape := range shapes {
		queries, a, err := prepareAndCheck(systems, petitions, shape)
		if err != nil {
			return err
		}
		var calls []func() error
		for _, query := range queries {
			calls = append(calls, query.call)
		}
		times, err := r.compare(calls...)
		if err != nil {
			return err
		}
		r.row(append([]string{shape.Name, thousands(a.total)}, timeCells(times)...)...)
		for i := range systems {
			medians[i] = append(medians[i], times[i].median())
		}
	}
	ourBytes := float64(systems[0].bytes)
	means := []string{"Geometric mean", "", "", ""}
	sizes := []string{"Bytes an item", "", formatNumber(ourBytes / float64(r.items)), ""}
	for i, s := range systems[1:] {
		means = append(means, formatNumber(geometricMean(medians[i+1])/geometricMean(medians[0]))+"×")
		theirBytes := float64(s.bytes)
		sizes = append(sizes, fmt.Sprintf("%s (%s×)", formatNumber(theirBytes/float64(r.items)), formatNumber(theirBytes/ourBytes)))
	}
	r.row(means...)
	if err := r.mixed(systems, petitions); err != nil {
		return err
	}
	r.row(sizes...)
	if r.chart == "" {
		return nil
	}
	return r.draw(systems, shapes, medians)
}

// prepareAndCheck prepares a shape's query on each system, and checks that they all give the first
// system's answer. It returns the queries and that answer.
func prepareAndCheck(systems []listSystem, petitions []workload.Petition, shape workload.Shape) (queries []pageQuery, a answer, err error) {
	for _, s := range systems {
		query, err := s.prepare(shape)
		if err != nil {
			return nil, a, fmt.Errorf("%s, beside %s: %w", shape.Name, s.name, err)
		}
		queries = append(queries, query)
		a, err = checkAgreement(queries[0], query, s.same(petitions, shape))
		if err != nil {
			return nil, a, fmt.Errorf("%s, beside %s: %w", shape.Name, s.name, err)
		}
	}
	return queries, a, nil
}

// mixed times many different queries, once each. The systems alternate, so each finds the processor's
// caches cold.
func (r run) mixed(systems []listSystem, petitions []workload.Petition) error {
	times := make([]samples, len(systems))
	for _, shape := range workload.Mixed(min(200, r.items/1000)) {
		var want answer
		for i, s := range systems {
			query, err := s.prepare(shape)
			if err != nil {
				return err
			}
			var got answer
			took, err := timed(func() (err error) {
				got, err = query()
				return err
			})
			if err != nil {
				return fmt.Errorf("%v, beside %s: %w", shape, s.name, err)
			}
			times[i] = append(times[i], took)
			if i == 0 {
				want = got
			}
			if err := want.differsFrom(got, s.same(petitions, shape)); err != nil {
				return fmt.Errorf("%v, beside %s: %w", shape, s.name, err)
			}
		}
	}
	for _, s := range times {
		slices.Sort(s)
	}
	r.row(append([]string{"mixed, each once", ""}, timeCells(times)...)...)
	return nil
}

// timeCells returns the table cells for our median and p99, and then for each peer's median. Our
// samples are times[0].
func timeCells(times []samples) []string {
	cells := []string{formatDuration(times[0].median()), formatDuration(times[0].p99())}
	for _, theirs := range times[1:] {
		cells = append(cells, timeWithRatio(theirs.median(), times[0].median()))
	}
	return cells
}
