package weighted

import (
	"slices"

	"github.com/shortlist/shortlist/engine/internal/compile"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/engine/internal/value"
)

// Bands is the Variable of a number or a time. Its lines are ranges, in ascending order.
type Bands struct {
	Field   field.Field
	Banding Banding
}

// A Banding cuts a number or a time into ranges.
type Banding interface {
	// buckets returns ascending ranges that cover the scores of a node's rows.
	buckets(n *match.Node, f field.Field) ([]compile.Bucket, error)
}

// Edges is the Banding with ranges below, between and above some ascending values.
type Edges []value.Value

func (e Edges) buckets(_ *match.Node, f field.Field) ([]compile.Bucket, error) {
	return compile.BucketsBetween(f, e)
}

func (b Bands) answered(n *match.Node) *match.Node {
	return match.Both(n, match.OfSet(n.Env(), b.Field.Members()))
}

func (b Bands) group(n *match.Node) grouping {
	buckets, err := b.Banding.buckets(n, b.Field)
	n.Env().Fail(err)
	var lines []Line
	var lows []uint64
	for _, bucket := range buckets {
		if !bucket.Within.Empty() {
			lines = append(lines, Line{Name: bucket.Name})
			lows = append(lows, bucket.Within.Low)
		}
	}
	classify := func(dst []uint64, rows []uint32) []uint64 {
		dst = b.Field.Scores().GatherAscending(dst, rows)
		for i, score := range dst {
			band, onEdge := slices.BinarySearch(lows, score)
			if !onEdge {
				band--
			}
			dst[i] = uint64(band)
		}
		return dst
	}
	return grouping{
		classifier: classifierOf(len(lines), classify),
		lines:      lines,
		linesOf:    func(group uint64) []int { return []int{int(group)} },
	}
}
