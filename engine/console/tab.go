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
	q1 "github.com/shortlist/shortlist/engine/internal/query"
	"github.com/shortlist/shortlist/engine/internal/seam"
	"github.com/shortlist/shortlist/engine/internal/tabulate"
)

type tabAnswer struct {
	Base int `json:"base"`
	// Counts leaves out the zeros of a cross-tab, and has its cells by value and then by column.
	Counts []tabLine           `json:"counts"`
	Bases  []engine.ValueCount `json:"bases,omitzero"` // of the columns
	// These count the values of each field that the limits left out.
	Omitted   int `json:"omitted,omitzero"`
	OmittedBy int `json:"omittedBy,omitzero"`
}

type tabLine struct {
	Value string `json:"value"`
	By    string `json:"by,omitempty"`
	Count int    `json:"count"`
}

type tabQuestion struct {
	field, by      string
	limit, byLimit int
}

func tab(ctx context.Context, c *call) ([]byte, error) {
	q, where := tabQuestion{field: c.one("field"), by: c.one("by")}, c.where()
	q.limit, q.byLimit = c.number("limit", 100, 1, maxLines), c.number("byLimit", 100, 1, maxLines)
	if q.field == "" {
		c.fail("the parameter \"field\" is needed: it names what to count")
	}
	if q.by != "" && q.limit*q.byLimit > maxLines {
		c.fail("limit times byLimit is %d cells, more than the limit of %d", q.limit*q.byLimit, maxLines)
	}
	view, err := c.view()
	if err != nil {
		return nil, err
	}
	stamp, err := versionStamp(view)
	if err = cmp.Or(err, c.stamp(stamp)); err != nil {
		return nil, err
	}
	inside := seam.Open(view)
	inside.Harmonized = true
	began := time.Now()
	run, err := inside.Start(ctx)
	if err != nil {
		return nil, err
	}
	defer run.Close()
	answer, err := q.count(run, seam.Open(where))
	if err != nil {
		return nil, err
	}
	c.timed(began)
	return json.Marshal(answer)
}

// versionStamp moves with every write to items or links. A query's stamp would not do for a tab: links
// bring in items that the filter does not name.
func versionStamp(view engine.View[string]) (string, error) {
	inside := seam.Open(view)
	if err := inside.Usable(); err != nil {
		return "", err
	}
	return inside.Clocks.OfVersion(), nil
}

func (q tabQuestion) count(run *q1.Runner, where *expr.Filter) (tabAnswer, error) {
	if q.by != "" {
		table, err := run.Cross(where, q.field, q.by)
		if err != nil {
			return tabAnswer{}, err
		}
		return q.crossed(table), nil
	}
	base, counts, err := run.Distribution(where, q.field)
	counts = tabulate.Natural(counts)
	kept := commonest(counts, q.limit)
	answer := tabAnswer{Base: base, Counts: []tabLine{}, Omitted: len(counts) - len(kept)}
	for _, i := range kept {
		answer.Counts = append(answer.Counts, tabLine{Value: counts[i].Value, Count: counts[i].Count})
	}
	return answer, err
}

func (q tabQuestion) crossed(table aggregate.Table) tabAnswer {
	rows, columns, counts := tabulate.Grid(table)
	keptRows, keptColumns := commonest(rows, q.limit), commonest(columns, q.byLimit)
	answer := tabAnswer{
		Base: table.Base, Counts: []tabLine{}, Bases: []engine.ValueCount{},
		Omitted: len(rows) - len(keptRows), OmittedBy: len(columns) - len(keptColumns),
	}
	for _, j := range keptColumns {
		answer.Bases = append(answer.Bases, engine.ValueCount(columns[j]))
	}
	for _, i := range keptRows {
		for _, j := range keptColumns {
			if count := counts[i][j]; count > 0 {
				answer.Counts = append(answer.Counts, tabLine{rows[i].Value, columns[j].Value, count})
			}
		}
	}
	return answer
}

// commonest returns the places of the lines with the largest counts, ascending.
func commonest(lines []aggregate.ValueCount, limit int) []int {
	places := make([]int, len(lines))
	for i := range places {
		places[i] = i
	}
	slices.SortFunc(places, func(a, b int) int { return cmp.Or(lines[b].Count-lines[a].Count, a-b) })
	places = places[:min(limit, len(places))]
	slices.Sort(places)
	return places
}
