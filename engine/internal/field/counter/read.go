package counter

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/field/score"
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/engine/internal/order"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

func (*counterIndex) Condition(*exec.Env, *expr.Filter) (*match.Node, error) {
	return nil, errors.New("its events cannot be compared; use one of its windows")
}

// EachValue gives the sum of each step that is kept, as START/STEP=SUM. It is for looking into an index.
func (x *counterIndex) EachValue(_ *exec.Env, rows []uint32, visit func(row uint32, text string)) {
	var h history
	for _, row := range rows {
		h.decode(x.layout, x.histories.Get(row))
		for i, series := range x.layout.series {
			for _, b := range slices.Backward(h.series[i]) {
				start := time.UnixMicro(b.step * series.step).UTC().Format(time.RFC3339Nano)
				visit(row, fmt.Sprintf("%s/%s=%d", start, time.Duration(series.step)*time.Microsecond, b.sum))
			}
		}
	}
}

func (x *counterIndex) Member(def *field.Def, now int64) field.Reader {
	// A member's definition lists just that one measure. This runs for each query, so it reads it in place.
	r := reader{rest: def.Params}
	r.uint()
	r.bytes(r.uint())
	isDecay := r.uint() == 1
	length := time.Duration(r.int()).Microseconds()
	if isDecay {
		i := slices.Index(x.layout.halfLives, length)
		return &decayReader{index: x, decay: i, scores: &x.scores[len(x.layout.windows)+i], now: now}
	}
	w := window{step: time.Duration(r.int()).Microseconds(), length: length}
	scores := &x.scores[slices.Index(x.layout.windows, w)]
	return &windowReader{Reader: score.NewReader(def, scores), index: x, window: w}
}

// A windowReader is read as a number is. It also implements [field.Stepped].
type windowReader struct {
	score.Reader
	index  *counterIndex
	window window
}

func (r *windowReader) Steps(row uint32, now int64) (start int64, step time.Duration, sums []int) {
	l := r.index.layout
	w := r.window
	first := w.firstStep(now)
	last := floorDiv(now, w.step)
	sums = make([]int, last-first+1)

	var h history
	h.decode(l, r.index.histories.Get(row))
	for _, b := range within(h.series[l.seriesOf(w.step)], w, now) {
		sums[min(b.step, last)-first] += int(b.sum) // Events in the future count at once.
	}
	return first * w.step, time.Duration(w.step) * time.Microsecond, sums
}

// A decayReader serves only orders.
type decayReader struct {
	index  *counterIndex
	decay  int // among the layout's
	scores *sorted.Set
	now    int64
}

func (r *decayReader) Members() index.Set { return r.scores.Members() }

func (r *decayReader) SortKey() order.Key { return order.OfScores(r.scores) }

func (*decayReader) Condition(*exec.Env, *expr.Filter) (*match.Node, error) {
	return nil, errors.New("it can only order items, because its values fall all the time; filter by a window")
}

// EachValue gives the decayed sum as of the collection's last write.
func (r *decayReader) EachValue(_ *exec.Env, rows []uint32, visit func(row uint32, text string)) {
	const digits = 6
	l := r.index.layout
	var h history
	for _, row := range rows {
		h.decode(l, r.index.histories.Get(row))
		visit(row, strconv.FormatFloat(h.decays[r.decay].at(r.now, l.halfLives[r.decay]), 'g', digits, 64))
	}
}
