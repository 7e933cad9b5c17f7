package compile

import (
	"errors"

	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/harmony"
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/index"
)

// condition returns the node for a filter that has no parts.
func (c *Compiler) condition(f *expr.Filter) (*match.Node, error) {
	if err := c.checkLengths(f); err != nil {
		return nil, fault.Query("%w", err)
	}
	if f.Op == expr.OpIDs {
		return c.ids(f.Values)
	}
	if f.Op == expr.OpMatch {
		return c.match(f)
	}
	if f.Op == expr.OpFeed {
		return c.feed(f)
	}
	if c.Sources != nil && len(c.Version.Links) > 0 {
		n, err := c.harmonized(f)
		if n != nil || err != nil {
			return n, err
		}
	}

	target, err := c.Version.Field(f.Field)
	if err != nil {
		return nil, err
	}
	if f.Op == expr.OpHas {
		return match.OfSet(c.Env, target.Members()), nil
	}
	n, err := target.Condition(c.Env, f)
	if err != nil {
		return nil, conditionError(f, target.Kind, err)
	}
	return n, nil
}

// checkLengths refuses a value that is longer than any that its field returns. A needle may be of any length.
func (c *Compiler) checkLengths(f *expr.Filter) error {
	for _, v := range f.Values {
		if v.Len() <= value.MaxLength || f.Op == expr.OpContains {
			continue
		}
		def, _ := c.Version.Schema.Definition(c.comparedField(f)) // the zero Def has the usual limit
		if err := def.CheckLength(v); err != nil {
			return err
		}
	}
	return nil
}

// comparedField returns the name of the field that a condition's values are of, or "" if there is none.
func (c *Compiler) comparedField(f *expr.Filter) string {
	if f.Op == expr.OpFeed {
		name, _ := c.authorsField(f.Field)
		return name
	}
	return f.Field
}

// harmonized returns the node for a condition that links bear on, and otherwise nil.
func (c *Compiler) harmonized(f *expr.Filter) (*match.Node, error) {
	m, err := harmony.Resolve(c.Version, f.Field)
	if err != nil {
		return nil, err
	}
	n, err := m.Condition(c.Env, f, c.Sources)
	if err != nil {
		return nil, conditionError(f, m.Kind, err)
	}
	return n, nil
}

// conditionError returns the ErrQuery for a condition that its field has refused.
func conditionError(f *expr.Filter, kind *field.Kind, cause error) error {
	unsupported := errors.Is(cause, field.ErrUnsupported)
	if unsupported && f.Op == expr.OpName {
		example := expr.Compare(f.Field, value.Equal, []value.Value{value.Of("VALUE")})
		return fault.Query("%q is a %s field and needs a value: write %s, or %s for any", f.Field, kind, example, expr.Has(f.Field))
	}
	if unsupported && f.Op == expr.OpContains {
		cause = errors.New("only a text field can be searched with Contains or ~")
	}
	if unsupported && f.Area != nil {
		cause = errors.New("only a point field can be in a circle or a box")
	}
	return fault.Query("%s field %q: %w", kind, f.Field, cause)
}

func (c *Compiler) ids(ids []value.Value) (*match.Node, error) {
	b := c.Env.Borrow()
	defer c.Env.Release(b)
	for i, id := range ids {
		if c.Env.StoppedAt(i) {
			break
		}
		row, found, err := c.Row(id)
		if err != nil {
			return nil, err
		}
		if found {
			b.Rows = append(b.Rows, row)
		}
	}
	return match.OfSet(c.Env, index.Of(b.Rows)), nil
}

// Row returns the row of the item with an id. It fails if the id is not of the collection's type.
func (c *Compiler) Row(id value.Value) (row uint32, found bool, err error) {
	key, possible, err := value.ID(c.Version.Schema.ID, id)
	if err != nil {
		return 0, false, fault.Query("%w", err)
	}
	if !possible {
		return 0, false, nil
	}
	row, found = c.Version.IDs.Row(key)
	return row, found, nil
}
