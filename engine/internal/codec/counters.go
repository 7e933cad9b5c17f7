package codec

import (
	"context"
	"errors"

	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/schema"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/engine/internal/wire"
)

// readNow reads a collection's time. Format 1 has none.
func readNow(d *wire.Decoder) int64 {
	const afterAnyYear = 1 << 58
	if d.Format < wire.Current {
		return field.NoTime
	}
	now := d.Int()
	if now < 0 || now > afterAnyYear {
		d.Fail(errors.New("the collection's time is out of range"))
	}
	return now
}

// writeCounters writes what a version has for its counters, apart from the fields of its schema.
func writeCounters(w *wire.Writer, v *state.Version) {
	w.Int(v.Now)
	w.Count(len(v.Undeclared))
	for _, f := range v.Undeclared {
		writeDef(&w.Encoder, f.Def)
		f.Index.Write(w, &v.IDs)
	}
	w.Count(len(v.LeftOut))
	for _, id := range v.LeftOut {
		w.Key(id, wire.IntegerZero)
	}
}

// readCounters is the inverse of writeCounters. It also completes the counters of the schema.
func readCounters(ctx context.Context, d *wire.Decoder, v *state.Version) error {
	if d.Format < wire.Current {
		return nil
	}
	v.Now = readNow(d)
	for range d.Elements {
		def := readDef(d)
		if _, err := schema.New(v.Schema.ID, []field.Def{def}); err != nil || !def.Retained {
			return errors.Join(errors.New("a counter that the schema lacks is malformed"), err)
		}
		counter, err := def.Kind.Read(ctx, &def, d, &v.IDs)
		if err != nil {
			return err
		}
		v.Undeclared = append(v.Undeclared, state.Field{Def: &def, Index: counter})
	}
	for range d.Elements {
		v.LeftOut = append(v.LeftOut, d.Key(wire.IntegerZero))
	}
	if err := d.Err(); err != nil {
		return err
	}
	return v.FitCounters()
}
