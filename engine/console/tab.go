package console

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/internal/seam"
	"github.com/shortlist/shortlist/engine/measure"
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
	view, name, err := c.view()
	if err != nil {
		return nil, err
	}
	stamp, err := versionStamp(view)
	if err = cmp.Or(err, c.stamp(stamp)); err != nil {
		return nil, err
	}
	store, err := measure.Named(c.db, name)
	if err != nil {
		return nil, err
	}
	began := time.Now()
	answer, err := q.count(ctx, store.Scoped(where))
	if err != nil {
		return nil, err
	}
	c.timed(began)
	// A store reads the newest version. That was the stamped one only if it is still the newest.
	if now, err := c.db.View(name); err != nil || seam.Open(now).Version != seam.Open(view).Version {
		c.tag = ""
	}
	return json.Marshal(answer)
}

// versionStamp moves with every write to items or links. A query's stamp would not do for a tab: links
// bring in items that the filter does not name.
func versionStamp(view engine.View[string]) (string, error) {
	inside := seam.Open(view)
	if err := inside.Usable(); err != nil {
		return "", err
	}
	return fmt.Sprint(inside.Version.Epoch, inside.Version.Clock, inside.Version.LinkClock), nil
}

func (q tabQuestion) count(ctx context.Context, scope measure.Scope[string]) (tabAnswer, error) {
	if q.by != "" {
		table, err := scope.Cross(ctx, q.field, q.by)
		return q.crossed(table), err
	}
	d, err := scope.Distribution(ctx, q.field)
	kept := commonest(d.Counts, q.limit)
	answer := tabAnswer{Base: d.Base, Counts: []tabLine{}, Omitted: len(d.Counts) - len(kept)}
	for _, i := range kept {
		answer.Counts = append(answer.Counts, tabLine{Value: d.Counts[i].Value, Count: d.Counts[i].Count})
	}
	return answer, err
}

func (q tabQuestion) crossed(table measure.Table) tabAnswer {
	rows, columns := commonest(table.Rows, q.limit), commonest(table.Columns, q.byLimit)
	answer := tabAnswer{
		Base: table.Base, Counts: []tabLine{}, Bases: []engine.ValueCount{},
		Omitted: len(table.Rows) - len(rows), OmittedBy: len(table.Columns) - len(columns),
	}
	for _, j := range columns {
		answer.Bases = append(answer.Bases, table.Columns[j])
	}
	for _, i := range rows {
		for _, j := range columns {
			if count := table.Counts[i][j]; count > 0 {
				answer.Counts = append(answer.Counts, tabLine{table.Rows[i].Value, table.Columns[j].Value, count})
			}
		}
	}
	return answer
}

// commonest returns the places of the lines with the largest counts, ascending.
func commonest(lines []engine.ValueCount, limit int) []int {
	places := make([]int, len(lines))
	for i := range places {
		places[i] = i
	}
	slices.SortFunc(places, func(a, b int) int { return cmp.Or(lines[b].Count-lines[a].Count, a-b) })
	places = places[:min(limit, len(places))]
	slices.Sort(places)
	return places
}
