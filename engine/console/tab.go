package console

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/internal/aggregate"
	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/query"
	"github.com/shortlist/shortlist/engine/internal/seam"
	"github.com/shortlist/shortlist/engine/internal/tabulate"
)

type tabAnswer struct {
	Base int `json:"base"`
	// Counts leaves out the zeros of a cross-tab, and has its cells by value and then by column.
	Counts []tabCount          `json:"counts"`
	Bases  []engine.ValueCount `json:"bases,omitzero"` // of the columns
	// These count the values of each field that the limits left out.
	Omitted   int `json:"omitted,omitzero"`
	OmittedBy int `json:"omittedBy,omitzero"`
}

type tabCount struct {
	Value string `json:"value"`
	By    string `json:"by,omitempty"`
	Count int    `json:"count"`
}

// A tabRequest says which field to count, by which other, and how many values of each to keep.
type tabRequest struct {
	field, by      string
	limit, byLimit int
}

func tab(ctx context.Context, c *apiCall) ([]byte, error) {
	var q tabRequest
	q.field = c.one("field")
	q.by = c.one("by")
	where := c.where()
	q.limit = c.number("limit", 100, 1, maxCounts)
	q.byLimit = c.number("byLimit", 100, 1, maxCounts)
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
	reader := seam.Open(view)
	reader.Harmonized = true
	start := time.Now()
	runner, err := reader.Start(ctx)
	if err != nil {
		return nil, err
	}
	defer runner.Close()
	answer, err := q.count(runner, seam.Open(where))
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

func (q tabRequest) count(runner *query.Runner, where *expr.Filter) (tabAnswer, error) {
	if q.by != "" {
		table, err := runner.Cross(where, q.field, q.by)
		if err != nil {
			return tabAnswer{}, err
		}
		return q.crossTab(table), nil
	}
	base, counts, err := runner.Distribution(where, q.field)
	counts = tabulate.Natural(counts)
	kept := commonest(counts, q.limit)
	answer := tabAnswer{Base: base, Counts: []tabCount{}, Omitted: len(counts) - len(kept)}
	for _, i := range kept {
		answer.Counts = append(answer.Counts, tabCount{Value: counts[i].Value, Count: counts[i].Count})
	}
	return answer, err
}

func (q tabRequest) crossTab(table aggregate.Table) tabAnswer {
	rows, columns, counts := tabulate.Grid(table)
	keptRows := commonest(rows, q.limit)
	keptColumns := commonest(columns, q.byLimit)
	answer := tabAnswer{
		Base: table.Base, Counts: []tabCount{}, Bases: []engine.ValueCount{},
		Omitted: len(rows) - len(keptRows), OmittedBy: len(columns) - len(keptColumns),
	}
	for _, j := range keptColumns {
		answer.Bases = append(answer.Bases, engine.ValueCount(columns[j]))
	}
	for _, i := range keptRows {
		for _, j := range keptColumns {
			if count := counts[i][j]; count > 0 {
				answer.Counts = append(answer.Counts, tabCount{rows[i].Value, columns[j].Value, count})
			}
		}
	}
	return answer
}

// commonest returns the indexes of the largest counts, in ascending order. Of equal counts, it keeps
// the earlier ones.
func commonest(counts []aggregate.ValueCount, limit int) []int {
	indexes := make([]int, len(counts))
	for i := range indexes {
		indexes[i] = i
	}
	slices.SortFunc(indexes, func(a, b int) int { return cmp.Or(counts[b].Count-counts[a].Count, a-b) })
	indexes = indexes[:min(limit, len(indexes))]
	slices.Sort(indexes)
	return indexes
}
