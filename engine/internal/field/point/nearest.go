package point

import (
	"container/heap"
	"math"

	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/engine/internal/order"
	"github.com/shortlist/shortlist/engine/internal/tuning"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// DistanceKey implements [field.Locator].
func (x *pointIndex) DistanceKey(centre expr.LatLng) (order.Key, error) {
	p, err := pointAt(centre)
	if err != nil {
		return order.Key{}, err
	}
	identity := order.Identity{Kind: order.ByDistance, Seed: p.code()}
	return order.Key{Comparator: &distances{points: &x.Set, centre: newOrigin(p)}, Identity: identity}, nil
}

// distances compares rows by how far they are from a centre. A value's N is whole millimetres, so that places
// which are equally far do tie, whatever the last bits of their sines.
type distances struct {
	points *sorted.Set
	centre origin

	// These are the last point measured, and its distance. Many items may share a place, such as a town's centre.
	measured           bool
	lastCode, lastToIt uint64
}

const millimetresPerMetre = 1000

func millimetres(metres float64) uint64 {
	return uint64(math.Round(max(0, metres) * millimetresPerMetre))
}

func (d *distances) Value(row uint32) order.Value {
	code, found := d.points.Score(row)
	if !found {
		return order.Value{Missing: true}
	}
	return order.Value{Key: sorted.Key{N: d.to(code)}}
}

func (d *distances) to(code uint64) uint64 {
	if !d.measured || code != d.lastCode {
		d.measured = true
		d.lastCode = code
		d.lastToIt = millimetres(d.centre.distanceTo(decode(code)))
	}
	return d.lastToIt
}

func (d *distances) Abbreviation(row uint32, descending bool) uint64 {
	v := d.Value(row)
	return order.Abbreviate(v.N, !v.Missing, descending)
}

func (d *distances) Abbreviations(_ *exec.Env, dst []uint64, rows []uint32, descending bool) {
	members := d.Members()
	for i, code := range d.points.Gather(dst, rows) {
		dst[i] = order.Last
		if members.Contains(rows[i]) {
			dst[i] = order.Abbreviate(d.to(code), true, descending)
		}
	}
}

func (*distances) Exact() bool { return true }

func (*distances) Stable() bool { return true }

// Number implements [order.Numeric].
func (*distances) Number(v order.Value) float64 { return float64(v.N) / millimetresPerMetre }

// Members implements [order.Incremental].
func (d *distances) Members() index.Set { return d.points.Members() }

// RowCost implements [order.Incremental].
func (*distances) RowCost() tuning.Cost { return tuning.MeasureDistance }

// Batches implements [order.Incremental], by a best-first search of the quadtree. A batch is a small cell.
func (d *distances) Batches(env *exec.Env, from uint64, visit func(floor uint64, rows []uint32) bool) {
	stored := d.points.Order(env.IDs)
	buffer := env.Borrow()
	defer env.Release(buffer)

	queue := &cellQueue{{cell: world}}
	for queue.Len() > 0 {
		next := heap.Pop(queue).(queuedCell)
		buffer.Rows = buffer.Rows[:0]
		if next.side == 1 || stored.Summarize(next.span()).Rows <= tuning.LeafRows {
			buffer.Rows = match.AppendSpan(buffer.Rows, stored, next.span())
		} else {
			d.enqueueChildren(queue, next.cell, from)
		}
		if !visit(next.floor, buffer.Rows) {
			return
		}
	}
}

// enqueueChildren leaves out the cells that are wholly nearer than from.
func (d *distances) enqueueChildren(queue *cellQueue, parent cell, from uint64) {
	for child := range parent.children {
		area := child.rect()
		if from == 0 || millimetres(d.centre.greatestDistanceTo(area)+slack) >= from {
			heap.Push(queue, queuedCell{cell: child, floor: millimetres(d.centre.leastDistanceTo(area) - slack)})
		}
	}
}

// A queuedCell has no point that is nearer than its floor.
type queuedCell struct {
	cell
	floor uint64
}

// A cellQueue is a heap, with the lowest floor first.
type cellQueue []queuedCell

func (q *cellQueue) Len() int           { return len(*q) }
func (q *cellQueue) Less(i, j int) bool { return (*q)[i].floor < (*q)[j].floor }
func (q *cellQueue) Swap(i, j int)      { (*q)[i], (*q)[j] = (*q)[j], (*q)[i] }
func (q *cellQueue) Push(c any)         { *q = append(*q, c.(queuedCell)) }

func (q *cellQueue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
