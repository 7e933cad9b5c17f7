package plan

import (
	"errors"
	"fmt"

	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/schema"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// filter returns the node for a filter, ready for use.
func (x *Run) filter(f *expr.Filter) *node {
	n := x.compile(f)
	x.estimate(n)
	return n
}

// compile visits every condition, even beside an empty set: a wrong name must fail whatever the data.
func (x *Run) compile(f *expr.Filter) *node {
	if f == nil {
		return x.everything()
	}
	if x.fail(f.Err); x.stopped() {
		return x.nothing()
	}
	switch f.Op {
	case expr.OpAnd:
		n := x.newNode(intersection)
		for _, part := range f.Parts {
			x.require(n, x.compile(part))
		}
		return x.finishIntersection(n)
	case expr.OpOr:
		n := x.newNode(union)
		for _, part := range f.Parts {
			x.allow(n, x.compile(part))
		}
		return x.finishUnion(n)
	case expr.OpNot:
		n := x.newNode(intersection)
		x.exclude(n, x.compile(f.Parts[0]))
		return x.finishIntersection(n)
	}
	n, err := x.condition(f)
	if err != nil {
		x.fail(err)
		return x.nothing()
	}
	x.traceSet(f, n)
	return n
}

var setFlag = []value.Value{value.Of(true)}

func (x *Run) condition(f *expr.Filter) (*node, error) {
	if f.Op == expr.OpIDs {
		rows, err := x.rowsOf(f.Values)
		return x.ofSet(index.Of(rows)), err
	}
	if f.Op == expr.OpFeed {
		return x.followed(f.Field, f.Values[0])
	}
	if x.harmonized && len(x.v.Links) > 0 {
		if n, err := x.harmonizedCondition(f); n != nil || err != nil {
			return n, err
		}
	}
	field, err := x.v.Field(f.Field)
	if err != nil {
		return nil, err
	}
	var n *node
	switch scored := field.Kind.Scored(); {
	case f.Op == expr.OpHas, f.Op == expr.OpName && scored:
		n = x.ofSet(field.Members())
	case f.Op == expr.OpContains && field.Kind == schema.Text:
		n = x.containing(&field.Text, f.Values[0].String())
	case f.Op == expr.OpContains:
		err = errors.New("only a text field can be searched with Contains or ~")
	case field.Kind == schema.Text:
		err = errors.New("a text can only be searched, with Contains or ~")
	case f.Op == expr.OpName && field.Type == value.Bool:
		n, err = x.anyTag(field, setFlag)
	case f.Op == expr.OpName:
		return nil, fault.Query("%q is a %s field and needs a value: write %s, or %s for any",
			f.Field, field.Kind, expr.Compare(f.Field, value.Equal, []value.Value{value.Of("VALUE")}), expr.Has(f.Field))
	case scored:
		n, err = x.anyScore(field, f.Relation, f.Values)
	case f.Relation == value.Equal:
		n, err = x.anyTag(field, f.Values)
	default:
		n, err = x.tagRange(field, f.Relation, f.Values[0])
	}
	if err != nil {
		return nil, fault.Query("%s field %q: %w", field.Kind, f.Field, err)
	}
	return n, nil
}

// checkEvery is how many values or rows a loop handles between looks at the context.
const checkEvery = 4096

// rowsOf returns the rows of those ids that exist. They are valid until the next use of x.numbers.
func (x *Run) rowsOf(ids []value.Value) ([]uint32, error) {
	x.numbers = x.numbers[:0]
	for i, id := range ids {
		if i%checkEvery == checkEvery-1 && x.stopped() {
			break
		}
		key, possible, err := value.ID(x.v.Schema.ID, id)
		if err != nil {
			return nil, fault.Query("%w", err)
		}
		if row, found := x.v.IDs.Row(key); possible && found {
			x.numbers = append(x.numbers, row)
		}
	}
	return x.numbers, nil
}

func (x *Run) anyScore(field *state.Field, relation value.Relation, values []value.Value) (*node, error) {
	n := x.newNode(union)
	for _, v := range values {
		within, err := value.Compare(field.Type, relation, v)
		if err != nil {
			return nil, err
		}
		x.allow(n, x.ofRange(&field.Scores, within))
	}
	return x.finishUnion(n), nil
}

func (x *Run) anyTag(field *state.Field, values []value.Value) (n *node, err error) {
	n = x.newTagged(&field.Tags)
	if n.keys, err = x.appendKeys(n.keys, field.Field, values); err != nil {
		return nil, err
	}
	return x.finishList(n), nil
}

// appendKeys appends the keys that values have in a tag field.
func (x *Run) appendKeys(keys []sorted.Key, field schema.Field, values []value.Value) ([]sorted.Key, error) {
	for i, v := range values {
		if i%checkEvery == checkEvery-1 && x.stopped() {
			break
		}
		key, present, err := value.Tag(field.Type, field.Fold, v)
		if err != nil {
			return keys, err
		}
		if present {
			keys = append(keys, key)
		}
	}
	return keys, nil
}

func (x *Run) tagRange(field *state.Field, relation value.Relation, bound value.Value) (*node, error) {
	if err := needWholeTags(field); err != nil {
		return nil, err
	}
	span, err := value.WholeTags(relation, bound)
	if err != nil {
		return nil, err
	}
	n := x.newTagged(&field.Tags)
	n.numbers = appendSpan(n.numbers, field.Tags.Values.Order(), span)
	return x.finishTagged(n), nil
}

// needWholeTags refuses a field that holds any other value, which a range would silently leave out.
func needWholeTags(field *state.Field) (err error) {
	if field.Type == value.Bool || field.Type == value.UUID {
		return fmt.Errorf("a range needs whole numbers, and its values are of type %s", field.Type)
	}
	field.Tags.Values.Order().Scan(value.WordTags(), false, func(b sorted.Block) bool {
		example := value.OfTag(field.Tags.Values.Key(b.Rows[0])).String()
		err = fmt.Errorf("a range needs whole numbers, and it holds %s", fault.Quote(example))
		return false
	})
	return err
}
