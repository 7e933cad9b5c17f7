package plan

import (
	"cmp"
	"maps"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/schema"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/index"
)

// Values returns, for each id, the text of its values in a field.
func (x *Run) Values(name string, ids []value.Value) ([][]string, error) {
	field, err := x.v.Field(name)
	if err = cmp.Or(x.err, err); err != nil {
		return nil, err
	}
	values, places := make([][]string, len(ids)), map[uint32][]int{}
	for i, id := range ids {
		key, possible, err := value.ID(x.v.Schema.ID, id)
		if err != nil {
			return nil, fault.Query("%w", err)
		}
		values[i] = []string{}
		if row, found := x.v.IDs.Row(key); possible && found {
			places[row] = append(places[row], i)
		}
	}
	x.eachValue(field, slices.Sorted(maps.Keys(places)), func(row uint32, text string) {
		for _, i := range places[row] {
			values[i] = append(values[i], text)
		}
	})
	return values, x.err
}

// eachValue visits the values of some ascending rows, each row's in the field's order.
func (x *Run) eachValue(field *state.Field, rows []uint32, visit func(row uint32, text string)) {
	tags := &field.Tags
	if field.Kind.Tagged() && tags.Bare() {
		wanted := index.Of(rows)
		for number := range state.InOrder(&tags.Values) {
			if x.stopped() {
				return
			}
			// Going through the smaller side bounds the work by the field's answers.
			few, many := wanted, tags.Set(number)
			if many.Len() < few.Len() {
				few, many = many, few
			}
			x.hits = few.AppendRows(x.hits[:0])
			for _, row := range x.hits {
				if many.Contains(row) {
					visit(row, value.OfTag(tags.Values.Key(number)).String())
				}
			}
		}
		return
	}
	for _, row := range rows {
		switch {
		case !field.Members().Contains(row):
		case field.Kind == schema.Text:
			visit(row, field.Text.Get(row))
		case field.Kind.Tagged():
			x.numbers = tags.AppendNumbers(x.numbers[:0], row)
			slices.SortFunc(x.numbers, tags.Values.Compare)
			for _, number := range x.numbers {
				visit(row, value.OfTag(tags.Values.Key(number)).String())
			}
		default:
			score, _ := field.Scores.Score(row)
			visit(row, value.OfScore(field.Type, score).String())
		}
	}
}
