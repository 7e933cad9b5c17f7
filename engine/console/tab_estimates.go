package console

import (
	"context"

	"github.com/shortlist/shortlist/engine/measure"
)

// A tabSample, a tabShare and a tabTest are the parts of a tab's answer that estimates add.
type tabSample struct {
	WeightedBase  float64 `json:"weightedBase"`
	EffectiveBase float64 `json:"effectiveBase"`
	Small         bool    `json:"small"`
}

type tabShare struct {
	Weight float64  `json:"weight"`
	Share  float64  `json:"share"`
	StdErr float64  `json:"stdErr"`
	Low    float64  `json:"low"`
	High   float64  `json:"high"`
	Above  []string `json:"above,omitempty"` // the columns in which the share is significantly lower
}

type tabTest struct {
	Statistic   float64 `json:"statistic"`
	P           float64 `json:"p"`
	Significant bool    `json:"significant"`
}

func (q tabRequest) estimates() bool { return q.weight != "" || q.confidence > 0 }

// analyze answers a request that has a weight, a confidence or bands.
func (q tabRequest) analyze(ctx context.Context, scope measure.Scope[string]) (tabAnswer, error) {
	a := scope.Unweighted()
	if q.weight != "" {
		a = scope.Weighted(q.weight)
	}
	if q.confidence > 0 {
		a = a.Confidence(float64(q.confidence) / 100)
	}
	for field, edges := range q.edges {
		a = a.Banded(measure.Edges(field, edges...))
	}
	if q.by != "" {
		table, err := a.Cross(ctx, q.field, q.by)
		return q.crossTab(table), err
	}
	d, err := a.Distribution(ctx, q.field)
	return q.distribution(d), err
}

func tabShareOf(s measure.Share) *tabShare {
	return &tabShare{Weight: s.Weight, Share: s.Value, StdErr: s.StdErr, Low: s.Low, High: s.High}
}

func cellShare(t measure.WeightedTable, row, column int) *tabShare {
	share := tabShareOf(t.Shares[row][column])
	if t.Above != nil {
		for _, lower := range t.Above[row][column] {
			share.Above = append(share.Above, t.Columns[lower].Value)
		}
	}
	return share
}
