package stamp

import (
	"slices"

	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/engine/internal/value"
)

// lastChange returns a time after which no item that passed or passes a valid filter was written.
// For one filter it never goes back.
//
// A write marks every value that its item had or has. An item that passes an AND passes all its parts,
// so the oldest of their times will do. One that passes an OR may pass any part, so that takes the newest.
func (c *Clocks) lastChange(env *exec.Env, v *state.Version, f *expr.Filter) uint64 {
	if f == nil {
		return c.items
	}
	if f.Op == expr.OpAnd {
		oldest := c.items
		for part := range f.Parts {
			oldest = min(oldest, c.lastChange(env, v, part))
		}
		return oldest
	}
	if f.Op == expr.OpOr {
		var newest uint64
		for part := range f.Parts {
			newest = max(newest, c.lastChange(env, v, part))
		}
		return newest
	}

	// Only equality with the values of a declared tag has times of its own.
	position, found := v.Schema.Position(f.Field)
	if !found {
		return c.items
	}
	declared := &v.Fields[position]
	tags, tagged := declared.Index.(field.Tagged)
	values, isEquality := declared.EqualTo(f)
	if !tagged || !isEquality {
		return c.items
	}
	return c.lastChangeOfValues(env, position, declared.Def, tags, values)
}

// lastChangeOfValues returns when an item that had or has any of some values in a tag was last written.
func (c *Clocks) lastChangeOfValues(env *exec.Env, position int, def *field.Def, tags field.Tagged, values []value.Value) uint64 {
	var times valueTimes
	if c.fields != nil {
		times = c.fields[position]
	}
	codes := env.Borrow()
	defer env.Release(codes)
	var newest uint64
	for _, v := range values {
		key, present, _ := value.Tag(def.Type, def.Fold, v) // the filter has compiled
		if !present {
			continue
		}
		if code, found := tags.Postings().Values.Row(key); found {
			newest = max(newest, times.written.Get(code))
			codes.Rows = append(codes.Rows, code)
		} else {
			newest = max(newest, times.removed)
		}
	}

	slices.Sort(codes.Rows)
	isWanted := func(code uint32) bool {
		_, found := slices.BinarySearch(codes.Rows, code)
		return found
	}
	for r := c.rescored; r != nil && r.time > newest; r = r.earlier {
		env.Codes = tags.AppendCodes(env.Codes[:0], r.row[:])
		if slices.ContainsFunc(env.Codes, isWanted) {
			return r.time
		}
	}
	return newest
}
