package codec

import (
	"bytes"
	"math"

	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/field/kinds"
	"github.com/shortlist/shortlist/engine/internal/schema"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/engine/internal/wire"
)

// A field's modifiers are stored as the sum of these bits, which must never change.
const (
	foldBit        = 1
	conditionalBit = 2
	emptyBit       = 4
	retainedBit    = 8
	paramsBit      = 16 // the field's Params follow its version
	allModifiers   = foldBit | conditionalBit | emptyBit | retainedBit | paramsBit
)

// formatMark starts a schema, before its format's number. A schema of format 1 has neither, and starts
// with the type of its ids, which is never this.
const formatMark = 0

func writeSchema(e *wire.Encoder, s *schema.Schema) {
	e.Uint(formatMark)
	e.Uint(uint64(wire.Current))
	e.Uint(uint64(s.ID))
	e.Count(len(s.Fields))
	for i := range s.Fields {
		writeDef(e, &s.Fields[i])
	}
}

func writeDef(e *wire.Encoder, def *field.Def) {
	bitIf := func(set bool, bit uint64) uint64 {
		if set {
			return bit
		}
		return 0
	}
	e.Text(def.Name)
	e.Uint(uint64(def.Kind.ID))
	e.Uint(uint64(def.Type))
	e.Uint(bitIf(def.Fold, foldBit) | bitIf(def.Conditional, conditionalBit) | bitIf(def.EmptyUntilUsed, emptyBit) |
		bitIf(def.Retained, retainedBit) | bitIf(def.Params != "", paramsBit))
	e.Int(int64(def.Version))
	if def.Params != "" {
		e.Text(def.Params)
	}
}

func readDef(d *wire.Decoder) field.Def {
	def := field.Def{Name: d.Text()}
	def.Kind = kinds.ByID(uint8(d.Below(math.MaxUint8)))
	def.Type = value.Type(d.Below(math.MaxUint8))
	modifiers := d.Below(allModifiers + 1)
	def.Fold = modifiers&foldBit != 0
	def.Conditional = modifiers&conditionalBit != 0
	def.EmptyUntilUsed = modifiers&emptyBit != 0
	def.Retained = modifiers&retainedBit != 0
	def.Version = int(d.Int())
	if modifiers&paramsBit != 0 {
		def.Params = d.Text()
	}
	return def
}

// readSchema sets the decoder's Format to the schema's. It returns nil after an error.
func readSchema(d *wire.Decoder) *schema.Schema {
	d.Format = wire.Format1
	id := value.Type(d.Below(math.MaxUint8))
	if id == formatMark {
		d.Format = d.FormatNumber()
		id = value.Type(d.Below(math.MaxUint8))
	}
	defs := make([]field.Def, d.Count())
	for i := range defs {
		defs[i] = readDef(d)
	}
	if d.Err() != nil {
		return nil
	}
	s, err := schema.New(id, defs)
	d.Fail(err)
	return s
}

// A schemaCache has the last schema that was read through it.
type schemaCache struct {
	encoded []byte
	schema  *schema.Schema
	format  wire.Format
}

// read is readSchema. No schema's encoding is the start of another's, so a match is the whole of it.
func (c *schemaCache) read(d *wire.Decoder) *schema.Schema {
	unread := d.Peek()
	if c.schema != nil && bytes.HasPrefix(unread, c.encoded) {
		d.Section(len(c.encoded))
		d.Format = c.format
		return c.schema
	}
	c.schema = readSchema(d)
	c.encoded = bytes.Clone(unread[:len(unread)-d.Len()])
	c.format = d.Format
	return c.schema
}
