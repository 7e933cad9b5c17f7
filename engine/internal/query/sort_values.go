package query

import (
	"strconv"

	"github.com/shortlist/shortlist/engine/internal/order"
	"github.com/shortlist/shortlist/engine/internal/value"
)

// A SortValue is what one key of an order makes of one item.
type SortValue struct {
	Number  float64
	Text    string
	Missing bool
}

// sortValues returns each row's value for each key of an ordering.
func (r *Runner) sortValues(o *order.Ordering, rows []uint32) [][]SortValue {
	values := make([][]SortValue, len(rows))
	for i, row := range rows {
		if r.env.StoppedAt(i) {
			break
		}
		values[i] = make([]SortValue, len(o.Keys))
		for k := range o.Keys {
			values[i][k] = r.sortValue(&o.Keys[k], row)
		}
	}
	return values
}

func (r *Runner) sortValue(key *order.Key, row uint32) SortValue {
	v := key.Value(row)
	if v.Missing {
		return SortValue{Missing: true}
	}
	if numeric, ok := key.Comparator.(order.Numeric); ok {
		number := numeric.Number(v)
		return SortValue{Number: number, Text: value.Of(number).String()}
	}
	f, isField, _ := r.compiler.Version.Lookup(key.Field.Name) // It has compiled.
	if !isField {
		return SortValue{}
	}
	var sortValue SortValue
	f.EachValue(&r.env, []uint32{row}, func(_ uint32, text string) { sortValue.Text = text })
	if f.Kind.Scored {
		sortValue.Number = value.Approximate(f.Type, v.N)
	} else if f.Kind.Derived {
		sortValue.Number, _ = strconv.ParseFloat(sortValue.Text, 64) // A decay's value is known only as text.
	}
	return sortValue
}
