package console

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/internal/seam"
	"github.com/shortlist/shortlist/engine/measure"
)

type tabAnswer struct {
	Base       int `json:"base"`
	*tabSample     // nil unless estimates were asked for
	// Counts leaves out the zeros of a cross-tab, and has its cells by value and then by column.
	Counts []tabCount  `json:"counts"`
	Bases  []tabColumn `json:"bases,omitzero"`
	Test   *tabTest    `json:"test,omitzero"`
	// These count the values of each field that the limits left out.
	Omitted   int `json:"omitted,omitzero"`
	OmittedBy int `json:"omittedBy,omitzero"`
}

type tabCount struct {
	Value string `json:"value"`
	By    string `json:"by,omitempty"`
	Count int    `json:"count"`
	*tabShare
}

type tabColumn struct {
	engine.ValueCount
	*tabSample
}

// A tabRequest says which field to count, by which other, and how many values of each to keep.
type tabRequest struct {
	field, by      string
	limit, byLimit int

	weight     string
	confidence int // in percent, or 0 if it was not given
	edges      map[string][]string
}

func tab(ctx context.Context, c *apiCall) ([]byte, error) {
	var q tabRequest
	q.field = c.one("field")
	q.by = c.one("by")
	where := c.where()
	q.limit = c.number("limit", 100, 1, maxCounts)
	q.byLimit = c.number("byLimit", 100, 1, maxCounts)
	q.weight = c.one("weight")
	q.confidence = c.number("confidence", 0, 50, 99)
	q.edges = c.byField("edge.")
	if q.field == "" {
		c.fail("the parameter \"field\" is needed: it names what to count")
	}
	if q.by != "" && q.limit*q.byLimit > maxCounts {
		c.fail("limit times byLimit is %d cells, more than the limit of %d", q.limit*q.byLimit, maxCounts)
	}
	view, err := c.view()
	if err != nil {
		return nil, err
	}
	stamp, err := versionStamp(view)
	if err != nil {
		return nil, err
	}
	if err := c.checkETag(stamp); err != nil {
		return nil, err
	}
	start := time.Now()
	answer, err := q.count(ctx, measure.At(view).Scoped(where))
	if err != nil {
		return nil, err
	}
	c.setServerTiming(start)
	return json.Marshal(answer)
}

// versionStamp returns a stamp that changes with every write to items or links. A tab cannot use a
// query's stamp, because links bring in items that the filter does not name.
func versionStamp(view engine.View[string]) (string, error) {
	reader := seam.Open(view)
	if err := reader.Usable(); err != nil {
		return "", err
	}
	return reader.Clocks.OfVersion(), nil
}

func (q tabRequest) count(ctx context.Context, scope measure.Scope[string]) (tabAnswer, error) {
	if q.estimates() || len(q.edges) > 0 {
		return q.analyze(ctx, scope)
	}
	if q.by != "" {
		table, err := scope.Cross(ctx, q.field, q.by)
		return q.crossTab(measure.WeightedTable{Table: table}), err
	}
	d, err := scope.Distribution(ctx, q.field)
	return q.distribution(measure.WeightedDistribution{Distribution: d}), err
}

// distribution and crossTab read the weighted parts of a result only if estimates were asked for.
func (q tabRequest) distribution(d measure.WeightedDistribution) tabAnswer {
	kept := commonest(d.Counts, q.limit)
	answer := tabAnswer{Base: d.Base, Counts: []tabCount{}, Omitted: len(d.Counts) - len(kept)}
	if q.estimates() {
		answer.tabSample = new(tabSample(d.Sample))
	}
	for _, i := range kept {
		count := tabCount{Value: d.Counts[i].Value, Count: d.Counts[i].Count}
		if q.estimates() {
			count.tabShare = tabShareOf(d.Shares[i])
		}
		answer.Counts = append(answer.Counts, count)
	}
	return answer
}

func (q tabRequest) crossTab(t measure.WeightedTable) tabAnswer {
	keptRows := commonest(t.Rows, q.limit)
	keptColumns := commonest(t.Columns, q.byLimit)
	answer := tabAnswer{
		Base: t.Base, Counts: []tabCount{}, Bases: []tabColumn{},
		Omitted: len(t.Rows) - len(keptRows), OmittedBy: len(t.Columns) - len(keptColumns),
	}
	if q.estimates() {
		answer.tabSample = new(tabSample(t.Sample))
		answer.Test = (*tabTest)(t.Test)
	}
	for _, j := range keptColumns {
		column := tabColumn{ValueCount: t.Columns[j]}
		if q.estimates() {
			column.tabSample = new(tabSample(t.ColumnSamples[j]))
		}
		answer.Bases = append(answer.Bases, column)
	}
	for _, i := range keptRows {
		for _, j := range keptColumns {
			if t.Counts[i][j] == 0 {
				continue
			}
			count := tabCount{Value: t.Rows[i].Value, By: t.Columns[j].Value, Count: t.Counts[i][j]}
			if q.estimates() {
				count.tabShare = cellShare(t, i, j)
			}
			answer.Counts = append(answer.Counts, count)
		}
	}
	return answer
}

// commonest returns the indexes of the largest counts, in ascending order. Of equal counts, it keeps
// the earlier ones.
func commonest(counts []engine.ValueCount, limit int) []int {
	indexes := make([]int, len(counts))
	for i := range indexes {
		indexes[i] = i
	}
	slices.SortFunc(indexes, func(a, b int) int { return cmp.Or(counts[b].Count-counts[a].Count, a-b) })
	indexes = indexes[:min(limit, len(indexes))]
	slices.Sort(indexes)
	return indexes
}
