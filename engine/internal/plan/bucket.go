package plan

import (
	"math"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/sorted"
)

// A bucket is the scores from one edge up to the next.
type bucket struct {
	name   string
	within value.Range
}

func (x *Run) resolveBuckets(f *facet) error {
	switch {
	case !f.field.Kind.Scored():
		return fault.Query("cannot make buckets of %q, a %s field: it takes a number or a time", f.Field, f.field.Kind)
	case len(f.Edges) == 0 || len(f.Edges) > MaxFacets:
		return fault.Query("the buckets of %q need from 1 to %d edges", f.Field, MaxFacets)
	}
	open := bucket{within: value.Range{High: math.MaxUint64}}
	for i, edge := range f.Edges {
		below, err := value.Compare(f.field.Type, value.Below, edge)
		if err != nil {
			return fault.Query("the buckets of %q: %w", f.Field, err)
		}
		if i > 0 && !value.Ascend(f.field.Type, f.Edges[i-1], edge) {
			return fault.Query("the buckets of %q: the edge %s is not above %s", f.Field, edge, f.Edges[i-1])
		}
		f.buckets = append(f.buckets, bucket{open.name + ".." + edge.String(), open.within.Intersect(below)})
		open.name = edge.String()
		open.within, _ = value.Compare(f.field.Type, value.AtLeast, edge) // it has just been read
	}
	f.buckets = append(f.buckets, bucket{open.name + "..", open.within})

	if len(f.Chosen) == 0 {
		return nil
	}
	choice := x.newNode(union)
	for _, name := range slices.Compact(slices.Sorted(slices.Values(f.Chosen))) {
		i := slices.IndexFunc(f.buckets, func(b bucket) bool { return b.name == name })
		if i < 0 {
			return fault.Query("%q has no bucket %s; the first is %q", f.Field, fault.Quote(name), f.buckets[0].name)
		}
		x.allow(choice, x.ofRange(&f.field.Scores, f.buckets[i].within))
	}
	f.choice = x.finishUnion(choice)
	return nil
}

// countBuckets counts each bucket's stretch of the order against the matches, or, if those are few,
// looks up the bucket of each.
func (x *Run) countBuckets(n *node, f *facet) []ValueCount {
	counts := make([]ValueCount, len(f.buckets))
	for i, b := range f.buckets {
		counts[i].Value = b.name
	}
	x.settle(n)
	if x.force == Pick || x.force == Auto && cost(n.size)*probeList < cost(f.field.Members().Len())*probeWords {
		var starts []uint64
		var places []int
		for i, b := range f.buckets {
			if !b.within.Empty() {
				starts, places = append(starts, b.within.Low), append(places, i)
			}
		}
		x.eachScore(n, f.field, func(score uint64) {
			i, onEdge := slices.BinarySearch(starts, score)
			counts[places[i-oneIf(!onEdge)]].Count++
		})
		return counts
	}
	x.densify(n)
	for i, b := range f.buckets {
		if !b.within.Empty() {
			f.field.Scores.Order(&x.v.IDs).ScanRows(scoreSpan(b.within.Low, b.within.High), false, n.mayHold, func(block sorted.Block) bool {
				switch {
				case x.isEverything(n):
					counts[i].Count += len(block.Rows)
				case x.holdsAllBetween(block):
					counts[i].Count += n.dense.CountBetween(block.First, block.Last)
				default:
					counts[i].Count += n.dense.CountAmong(block.Rows)
					x.work.RowsProbed += len(block.Rows)
				}
				return !x.stopped()
			})
		}
	}
	return counts
}
