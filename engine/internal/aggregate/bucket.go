package aggregate

import (
	"slices"

	"github.com/shortlist/shortlist/engine/internal/compile"
	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/engine/internal/tuning"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/sorted"
)

// countBuckets counts a node's rows in each of some buckets, which ascend and cover every score.
func countBuckets(n *match.Node, scores *sorted.Set, buckets []compile.Bucket) []ValueCount {
	counts := make([]ValueCount, len(buckets))
	for i, b := range buckets {
		counts[i].Value = b.Name
	}
	n.Materialize()
	if fewMatches(n, scores) {
		bucketEachMatch(n, scores, buckets, counts)
		return counts
	}
	n.MaterializeBitmap()
	for i, b := range buckets {
		if !b.Within.Empty() {
			counts[i].Count = countWithin(n, scores, b.Within)
		}
	}
	return counts
}

// fewMatches reports whether looking up the bucket of each match is cheaper than testing every scored row.
func fewMatches(n *match.Node, scores *sorted.Set) bool {
	if force := n.Env().Force; force != exec.Auto {
		return force == exec.Pick
	}
	return float64(n.Size)*tuning.BucketRow < float64(scores.Members().Len())*tuning.ProbeDense
}

func bucketEachMatch(n *match.Node, scores *sorted.Set, buckets []compile.Bucket, counts []ValueCount) {
	var lows []uint64 // of the buckets that can hold a score
	var indexes []int // of the same
	for i, b := range buckets {
		if !b.Within.Empty() {
			lows = append(lows, b.Within.Low)
			indexes = append(indexes, i)
		}
	}
	eachScore(n, scores, func(_ uint32, score uint64) {
		i, onEdge := slices.BinarySearch(lows, score)
		if !onEdge {
			i--
		}
		counts[indexes[i]].Count++
	})
}

// countWithin counts the rows of a node, which is a bitmap, in one stretch of a stored order.
func countWithin(n *match.Node, scores *sorted.Set, within value.Range) int {
	env := n.Env()
	if wide := match.OfRange(env, scores, within).Prepare(); wide.Form == match.AsBitmap {
		return match.CountBoth(n, wide) // It is found from the order's bins, without reading most of its rows.
	}
	count := 0
	scores.Order(env.IDs).ScanRows(match.SpanOf(within), false, n.MayHold, func(b sorted.Block) bool {
		switch {
		case n.IsEverything():
			count += len(b.Rows)
		case match.IsContiguous(env, b):
			count += n.Bitmap().CountBetween(b.First, b.Last)
		default:
			count += n.Bitmap().CountAmong(b.Rows)
			env.Work.RowsProbed += len(b.Rows)
		}
		return !env.Stopped()
	})
	return count
}
