package field

import (
	"fmt"

	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/sorted"
)

// setFlag is what a flag's name alone compares the flag with.
var setFlag = []value.Value{value.Of(true)}

// EqualTo returns the values that a condition asks a tag to equal one of. If the condition is of
// another form, ok is false.
func (d *Def) EqualTo(f *expr.Filter) (values []value.Value, ok bool) {
	if f.Op == expr.OpName && d.Type == value.Bool {
		return setFlag, true
	}
	return f.Values, f.Op == expr.OpCompare && f.Relation == value.Equal
}

// AppendTagKeys appends the keys that some values have in a tag field. An empty value has none.
func (d *Def) AppendTagKeys(env *exec.Env, keys []sorted.Key, values []value.Value) ([]sorted.Key, error) {
	for i, v := range values {
		if env.StoppedAt(i) {
			break
		}
		key, present, err := value.Tag(d.Type, d.Fold, v)
		if err != nil {
			return keys, err
		}
		if d.Fold && !env.Reserve(len(key.S)) { // folding may have made a longer copy
			break
		}
		if present {
			keys = append(keys, key)
		}
	}
	return keys, nil
}

// CheckLength refuses a value that is too long to be asked for or linked. A folded field takes more than
// an item may have, because it returns its values in their folded forms.
func (d *Def) CheckLength(v value.Value) error {
	limit := value.MaxLength
	if d.Fold {
		limit = value.MaxFoldedLength
	}
	if v.Len() > limit {
		return value.TooLong(v, limit)
	}
	return nil
}

// LinkKey returns the key of a value that is to be linked to others, as the tag field would hold it.
func (d *Def) LinkKey(v value.Value) (sorted.Key, error) {
	if err := d.CheckLength(v); err != nil {
		return sorted.Key{}, err
	}
	key, present, err := value.Tag(d.Type, d.Fold, v)
	if err != nil {
		return key, err
	}
	if !present {
		return key, fmt.Errorf("%q is empty, which is no value", v)
	}
	return key, d.CheckLength(value.OfTag(key)) // Folding may have made it too long to be asked for.
}
