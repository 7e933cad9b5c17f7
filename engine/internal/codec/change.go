package codec

import (
	"errors"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/schema"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/engine/internal/wire"
)

var (
	errUndefined = errors.New("the collection has no definition")
	errMalformed = errors.New("an operation is malformed")
)

// AppendChange appends the encoding of a change. Changes may follow each other in one record.
func AppendChange(record []byte, change state.Change) []byte {
	e := wire.Encoder(record)
	e.Bool(change.Schema != nil)
	if change.Schema != nil {
		writeSchema(&e, change.Schema)
	}
	e.Count(len(change.Ops))
	for i := range change.Ops {
		writeOp(&e, &change.Ops[i])
	}
	e.Count(len(change.Links))
	for i := range change.Links {
		writeLinkOp(&e, &change.Links[i])
	}
	writeMetadata(&e, change.Metadata)
	e.Int(change.Now)
	return e
}

// readChange reads one change, and gives it a Schema: its own, or else that of the change before.
func readChange(d *wire.Decoder, before *schema.Schema, schemas *schemaCache) state.Change {
	c := state.Change{Schema: before}
	if d.Bool() {
		c.Schema = schemas.read(d)
	}
	if c.Schema == nil {
		d.Fail(errUndefined)
	}
	readOps(d, c.Schema, &c)
	return c
}

// readOps appends to a change the operations, metadata and time that follow a change's schema.
func readOps(d *wire.Decoder, s *schema.Schema, c *state.Change) {
	firstOp := len(c.Ops)
	firstLink := len(c.Links)
	for range d.Elements {
		if len(c.Ops) == cap(c.Ops) {
			c.Ops = slices.Grow(c.Ops, len(c.Ops)) // append would copy a long log's operations five times over
		}
		c.Ops = append(c.Ops, readOp(d, s))
	}
	for range d.Elements {
		c.Links = append(c.Links, readLinkOp(d))
	}
	rest := state.Change{Metadata: readMetadata(d)}
	rest.Now = readNow(d)
	c.Extend(rest)
	if d.Format < wire.Current && d.Err() == nil {
		upgradeOps(s, c.Ops[firstOp:])
		upgradeLinkOps(s, c.Links[firstLink:])
	}
}
