package order

import (
	"slices"

	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/tuning"
	"github.com/shortlist/shortlist/sorted"
)

// An Ordering is a total order of a version's rows, and the position in it from which to start.
type Ordering struct {
	Keys []Key
	// IDs break the last ties, in the direction of Descending.
	IDs        *sorted.Keys
	Descending bool
	// After, unless nil, has a value for each key and then an id. Only the rows that come after it count.
	After []Value
}

// A Builder makes an ordering from its keys, in memory that is reused when the query ends.
type Builder struct {
	ids  *sorted.Keys
	keys []Key
}

// NewBuilder returns a Builder with no keys.
func NewBuilder(env *exec.Env) *Builder {
	b := exec.Alloc[Builder](env)
	b.ids = env.IDs
	return b
}

// Add adds the key that breaks the ties of the earlier ones.
func (b *Builder) Add(key Key) { b.keys = append(b.keys, key) }

// Ordering returns the ordering by the keys, and then by id in the direction of the last of them.
func (b *Builder) Ordering() Ordering {
	descending := len(b.keys) > 0 && b.keys[len(b.keys)-1].Descending
	return Ordering{Keys: b.keys, IDs: b.ids, Descending: descending}
}

// Reset implements [exec.Reusable].
func (b *Builder) Reset() {
	clear(b.keys)
	*b = Builder{keys: b.keys[:0]}
}

// FromStart returns the ordering with no position to start after.
func (o Ordering) FromStart() Ordering {
	o.After = nil
	return o
}

// WithinTie returns the ordering among rows that have one value for the first key. After applies to
// them only if it has that value too, which the caller says.
func (o Ordering) WithinTie(holdsAfter bool) Ordering {
	o.Keys = o.Keys[1:]
	if holdsAfter {
		o.After = o.After[1:]
	} else {
		o.After = nil
	}
	return o
}

// Stored returns the sorted set that holds this very ordering, or nil if there is none. There is one
// for a single score whose ties go in the same direction.
func (o *Ordering) Stored() *sorted.Set {
	if len(o.Keys) != 1 {
		return nil
	}
	key := &o.Keys[0]
	if key.Stored == nil || key.Descending != o.Descending || !key.Exact() {
		return nil
	}
	return key.Stored
}

// IsStatistical reports whether any key is [Statistical].
func (o *Ordering) IsStatistical() bool {
	return slices.ContainsFunc(o.Keys, func(key Key) bool {
		_, statistical := key.Comparator.(Statistical)
		return statistical
	})
}

// AppendPosition appends a row's value for each key, and then its id.
func (o *Ordering) AppendPosition(dst []Value, row uint32) []Value {
	for i := range o.Keys {
		dst = append(dst, o.Keys[i].Value(row))
	}
	return append(dst, Value{Key: o.IDs.Key(row)})
}

// Compare is the definition of the ordering. Every plan is a faster way to the same result.
func (o *Ordering) Compare(a, b uint32) int {
	for i := range o.Keys {
		key := &o.Keys[i]
		if c := key.Value(a).compare(key.Value(b), key.Descending); c != 0 {
			return c
		}
	}
	if o.Descending {
		return o.IDs.Compare(b, a)
	}
	return o.IDs.Compare(a, b)
}

// IsAfter reports whether a row comes after the position After, which must not be nil.
func (o *Ordering) IsAfter(row uint32) bool {
	for i := range o.Keys {
		key := &o.Keys[i]
		if c := key.Value(row).compare(o.After[i], key.Descending); c != 0 {
			return c > 0
		}
	}
	id := Value{Key: o.IDs.Key(row)}
	return id.compare(o.After[len(o.Keys)], o.Descending) > 0
}

// KeepAfter copies to dst the rows that come after the position After. dst may be rows itself.
func (o *Ordering) KeepAfter(env *exec.Env, dst, rows []uint32) []uint32 {
	// Where abbreviations differ from that of the position, they decide without a full comparison.
	abbreviated := len(o.Keys) > 0 && o.Keys[0].Stable()
	var start uint64
	if abbreviated {
		start = Abbreviate(o.After[0].N, !o.After[0].Missing, o.Keys[0].Descending)
	}
	dst = dst[:0]
	for from := 0; from < len(rows) && !env.Stopped(); from += tuning.BatchRows {
		batch := rows[from:min(from+tuning.BatchRows, len(rows))]
		for i, first := range o.Abbreviations(env, batch) {
			after := first > start
			if !abbreviated || first == start {
				after = o.IsAfter(batch[i])
			}
			if after {
				dst = append(dst, batch[i])
			}
		}
	}
	return dst
}

// Abbreviations returns the abbreviation of each row for the first key, or for its id if there are no
// keys. The result is env.Values.
func (o *Ordering) Abbreviations(env *exec.Env, rows []uint32) []uint64 {
	env.Values = slices.Grow(env.Values[:0], len(rows))[:len(rows)]
	if len(o.Keys) > 0 {
		o.Keys[0].Abbreviations(env, env.Values, rows, o.Keys[0].Descending)
		return env.Values
	}
	for i, row := range rows {
		env.Values[i] = Abbreviate(o.IDs.Rank(row), true, o.Descending)
	}
	return env.Values
}

// SecondAbbreviation returns a row's abbreviation for whatever breaks the ties of the first key.
func (o *Ordering) SecondAbbreviation(row uint32) uint64 {
	if len(o.Keys) == 1 {
		return Abbreviate(o.IDs.Rank(row), true, o.Descending)
	}
	return o.Keys[1].Abbreviation(row, o.Keys[1].Descending)
}
