package compile

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/engine/internal/order"
	"github.com/shortlist/shortlist/engine/internal/tuning"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// A Cap is an [expr.Cap] with its fields. It lets through the first Max matches of each [Group].
type Cap struct {
	Max int
	// The values that it counts by are in one of these. The other is nil.
	Tags   field.Tagged
	Scores *sorted.Set
	// Times is nil unless the cap counts afresh in each period.
	Times *sorted.Set

	column       *index.Column // of Tags
	periodMicros int64
}

// A Group is the items that a cap counts together: those with one value, in one period.
type Group struct {
	Value  uint64 // a tag's code, or a score
	Period int64  // 0 if the cap has none
}

// Cap compiles a cap for a query with an ordering. It returns nil for the zero Cap.
func (c *Compiler) Cap(given expr.Cap, o *order.Ordering) *Cap {
	if given == (expr.Cap{}) || c.Env.Err() != nil {
		return nil
	}
	compiled, err := c.compileCap(given, o)
	c.Env.Fail(err)
	return compiled
}

func (c *Compiler) compileCap(given expr.Cap, o *order.Ordering) (*Cap, error) {
	f, err := c.Version.Field(given.Field)
	if err != nil {
		return nil, err
	}
	if oneValue := f.Kind.Scored || f.Kind.Tagged && !f.Kind.MultiValued; !oneValue {
		return nil, fault.Query("cannot cap by %q, a %s field: it takes a tag or score with one value an item", given.Field, f.Kind)
	}
	if given.Max < 1 {
		return nil, fault.Query("the cap on %q has a Max of %d, and it must be at least 1", given.Field, given.Max)
	}
	compiled := &Cap{Max: given.Max, Tags: f.Tags(), Scores: f.Scores()}
	if compiled.Tags != nil {
		compiled.column = compiled.Tags.Column()
	}
	if given.Per == 0 {
		return compiled, nil
	}

	if given.Per < 0 || given.Per%time.Microsecond != 0 {
		return nil, fault.Query("the cap's Per, %s, is not a positive number of microseconds", given.Per)
	}
	if len(o.Keys) == 0 || o.Keys[0].Field.Type != value.Time {
		return nil, fault.Query("a cap with Per needs an order that starts with a time field")
	}
	compiled.Times = o.Keys[0].Stored
	compiled.periodMicros = given.Per.Microseconds()
	return compiled, nil
}

// GroupOf returns a row's group. A row with no value, or no time, is in none and always passes.
func (c *Cap) GroupOf(row uint32) (g Group, found bool) {
	if c.Scores != nil {
		g.Value, found = c.Scores.Score(row)
	} else {
		plusOne := c.column.Get(row)
		g.Value = plusOne - 1
		found = plusOne != 0
	}
	if c.Times == nil || !found {
		return g, found
	}
	score, found := c.Times.Score(row)
	g.Period = c.PeriodOf(score)
	return g, found
}

// PeriodOf returns the number of the period, counted from the Unix epoch, that holds a time's score.
func (c *Cap) PeriodOf(score uint64) int64 {
	micros := value.Micros(score)
	period := micros / c.periodMicros
	if micros%c.periodMicros < 0 {
		period-- // division rounds towards zero, and periods round down
	}
	return period
}

// InPeriod narrows a node to one period. If the cap has no periods, it returns the node as it is.
func (c *Cap) InPeriod(n *match.Node, period int64) *match.Node {
	if c.Times == nil {
		return n
	}
	start := period * c.periodMicros
	within := value.Range{Low: value.TimeScore(start), High: value.TimeScore(start + c.periodMicros - 1)}
	return match.Both(n, match.OfRange(n.Env(), c.Times, within))
}

// AppendFewRows appends the rows that have a group's value, in any period, if there are so few that
// planning a query for them would cost more than reading them all.
func (c *Cap) AppendFewRows(env *exec.Env, dst []uint32, g Group) (rows []uint32, few bool) {
	if c.Tags != nil {
		set := c.Tags.Postings().Set(uint32(g.Value))
		if set.Len() > tuning.SmallGroupRows {
			return dst, false
		}
		return set.AppendRows(dst), true
	}
	order := c.Scores.Order(env.IDs)
	span := match.SpanOf(value.Range{Low: g.Value, High: g.Value})
	if order.Summarize(span).Rows > tuning.SmallGroupRows {
		return dst, false
	}
	return match.AppendSpan(dst, order, span), true
}

// Rows returns the node for the rows that have the value of any of some groups, in any period.
func (c *Cap) Rows(env *exec.Env, groups []Group) *match.Node {
	if c.Tags == nil {
		return c.rowsByScore(env, groups)
	}
	codes := env.Borrow()
	defer env.Release(codes)
	for _, g := range groups {
		codes.Rows = append(codes.Rows, uint32(g.Value))
	}
	return c.Tags.AnyOf(env, codes.Rows)
}

// rowsByScore is Rows for a cap by a score. Scores have no sets to combine, so finding rows means listing
// them. If several groups hold most rows, it describes them by the rows that they leave. One group is
// a range, which does the same for itself.
func (c *Cap) rowsByScore(env *exec.Env, groups []Group) *match.Node {
	values := make([]value.Range, len(groups))
	for i, g := range groups {
		values[i] = value.Range{Low: g.Value, High: g.Value}
	}
	members := c.Scores.Members()
	inGroups := match.OfRanges(env, c.Scores, values).Prepare()
	if len(groups) <= 1 || inGroups.Size <= members.Len()/2 {
		return inGroups
	}
	others := match.OfRanges(env, c.Scores, gapsBetween(values))
	return match.Except(match.OfSet(env, members), others)
}

// gapsBetween returns the ranges of scores that some disjoint ones leave. It sorts those.
func gapsBetween(ranges []value.Range) []value.Range {
	slices.SortFunc(ranges, func(a, b value.Range) int { return cmp.Compare(a.Low, b.Low) })
	var gaps []value.Range
	var low uint64
	for _, r := range ranges {
		if r.Low > low {
			gaps = append(gaps, value.Range{Low: low, High: r.Low - 1})
		}
		if r.High == math.MaxUint64 {
			return gaps
		}
		low = r.High + 1
	}
	return append(gaps, value.Range{Low: low, High: math.MaxUint64})
}
