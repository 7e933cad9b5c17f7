package match

import (
	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/tuning"
	"github.com/shortlist/shortlist/index"
)

// These functions serve a condition that knows its matches only by testing each row.

// ScanEstimate takes every item to match, so that an And applies the condition last.
func ScanEstimate(env *exec.Env, probeCost tuning.Cost) Estimate {
	return Estimate{
		Size:      env.Live.Len(),
		Last:      uint32(env.IDs.Rows()),
		Form:      AsList,
		ProbeCost: probeCost,
		FindCost:  float64(env.Live.Len()) * probeCost,
	}
}

// AppendByScan is [Condition.AppendRows].
func AppendByScan(env *exec.Env, dst []uint32, c Condition) []uint32 {
	start := len(dst)
	dst = env.Live.AppendRows(dst)
	// Filtering through a node takes the rows in batches, and counts the work.
	matches := New(env, c).Prepare().Filter(dst[start:], dst[start:], true)
	return dst[:start+len(matches)]
}

// AddByScan is [Condition.AddTo].
func AddByScan(env *exec.Env, dst *index.Scratch, c Condition) {
	b := env.Borrow()
	defer env.Release(b)
	b.Rows = AppendByScan(env, b.Rows, c)
	env.Work.RowsListed += len(b.Rows)
	dst.AddRows(b.Rows)
}
