package plan

import (
	"cmp"
	"math"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/schema"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/engine/internal/value"
)

// An ordering is an order resolved against a version, and where in it to start.
type ordering struct {
	keys       []key
	descending bool // the direction of ids, which break the last ties
	// after, unless nil, has a value for each key and then an id. Only what comes after it counts.
	after []sortValue
}

type keyKind uint8

const (
	byScore keyKind = iota
	byTag
	byText
	bySum
	byShuffle
	byPins
)

// A key is one level of an ordering. Rows with no value come last in both directions.
type key struct {
	kind       keyKind
	descending bool
	field      *state.Field
	terms      []term // in order of name
	seed       uint64
	pinned     []pin          // in the order given
	places     map[uint32]int // of the pinned rows
}

type term struct {
	field  *state.Field
	weight float64
}

// A pin is an item that exists, and its place in the list of ids.
type pin struct {
	row   uint32
	place int
}

// rest returns the ordering among rows that tie on the first key. The start applies to them only
// if they tie with it too.
func (o ordering) rest(tiesWithStart bool) ordering {
	rest := ordering{keys: o.keys[1:], descending: o.descending}
	if tiesWithStart {
		rest.after = o.after[1:]
	}
	return rest
}

// fromTheTop returns the ordering without its start.
func (o ordering) fromTheTop() ordering { return ordering{keys: o.keys, descending: o.descending} }

// scoreField returns the field, if the ordering is by one score and then id: the order that is stored.
func (o ordering) scoreField() *state.Field {
	if len(o.keys) == 1 && o.keys[0].kind == byScore && o.keys[0].descending == o.descending {
		return o.keys[0].field
	}
	return nil
}

func (x *Run) ordering(order expr.Order) ordering {
	if len(order) > expr.MaxKeys {
		x.fail(fault.Query("the order has more than the limit of %d keys", expr.MaxKeys))
		return ordering{}
	}
	x.keys = x.keys[:0]
	for i := range order {
		k, counts, err := x.resolve(&order[i])
		if x.fail(err); counts && err == nil {
			x.keys = append(x.keys, k)
		}
	}
	return ordering{keys: x.keys, descending: len(x.keys) > 0 && x.keys[len(x.keys)-1].descending}
}

func (x *Run) resolve(given *expr.Key) (k key, counts bool, err error) {
	switch given.Kind {
	case expr.ByShuffle:
		return key{kind: byShuffle, seed: given.Seed}, true, nil
	case expr.ByFirst:
		k, err = x.resolvePins(given.IDs)
		return k, true, err
	case expr.ByWeights:
		k, err = x.resolveWeights(given.Terms)
		return k, true, err
	case expr.BySetNames:
		k, err = x.resolveSetNames(given.Terms)
		return k, k.field != nil, err
	}
	k.descending = given.Descending
	switch k.field, err = x.v.Field(given.Field); {
	case err != nil:
	case k.field.Kind == schema.Tags:
		err = fault.Query("cannot order by %q, a tags field: an item may have several values", given.Field)
	case k.field.Kind == schema.Text:
		k.kind = byText
	case k.field.Kind.Tagged():
		k.kind = byTag
	}
	return k, true, err
}

func (x *Run) resolvePins(ids []value.Value) (key, error) {
	k := key{kind: byPins, places: map[uint32]int{}}
	if len(ids) > expr.MaxValues {
		return k, fault.Query("First has more than the limit of %d ids", expr.MaxValues)
	}
	for place := range ids {
		rows, err := x.rowsOf(ids[place : place+1])
		if err != nil {
			return k, err
		}
		for _, row := range rows {
			if _, repeated := k.places[row]; !repeated {
				k.places[row], k.pinned = place, append(k.pinned, pin{row, place})
			}
		}
	}
	return k, nil
}

func (x *Run) resolveWeights(weights []expr.Term) (key, error) {
	k := key{kind: bySum, descending: true}
	for _, w := range weights {
		field, err := x.v.Field(w.Field)
		switch {
		case err != nil:
			return k, err
		case !field.Kind.Scored():
			return k, fault.Query("cannot weigh %q, a %s field: only a number or a time has a score", w.Field, field.Kind)
		case math.IsNaN(w.Weight) || math.IsInf(w.Weight, 0):
			return k, fault.Query("the weight of %q is %v", w.Field, w.Weight)
		}
		k.terms = append(k.terms, term{field, w.Weight})
	}
	return k, nil
}

func (x *Run) resolveSetNames(names []expr.Term) (k key, _ error) {
	for _, name := range names {
		field, err := x.v.Field(name.Field)
		switch descending := name.Weight < 0; {
		case err != nil:
			return k, err
		case !field.Kind.Scored() && descending:
			return k, fault.Query("%q is a %s field, and only a score's name can follow a minus", name.Field, field.Kind)
		case !field.Kind.Scored():
		case k.field == nil:
			k.field, k.descending = field, descending
		case descending != k.descending:
			return k, fault.Query("%q and %q add up, so write both with a minus or neither", k.field.Name, name.Field)
		case k.kind == byScore:
			k.kind, k.terms = bySum, []term{{k.field, 1}, {field, 1}}
		default:
			k.terms = append(k.terms, term{field, 1})
		}
	}
	slices.SortFunc(k.terms, func(a, b term) int { return cmp.Compare(a.field.Name, b.field.Name) })
	return k, nil
}
