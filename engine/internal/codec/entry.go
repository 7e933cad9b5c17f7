package codec

import (
	"time"

	"github.com/shortlist/shortlist/engine/internal/link"
	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/engine/internal/schema"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/engine/internal/wire"
)

// An EntryKind is the form of an [Entry].
type EntryKind uint8

// These numbers are stored in the log that replicas share, and must never change. The kinds from Begin
// to Loaded are steps of a [Job].
const (
	Write   EntryKind = 1 // apply Change, with Adds, if the Preconditions hold
	Drop    EntryKind = 2 // the collection is gone
	Begin   EntryKind = 3 // a rebuild, or a load of Feed, is about to read its source
	Renew   EntryKind = 4 // the job is still at work
	Abandon EntryKind = 5 // the job has failed
	Rebuilt EntryKind = 6 // the rebuild ends with Snapshot
	Loaded  EntryKind = 7 // the load ends with the one Replace in Change
	Expire  EntryKind = 8 // the counters expire up to the entry's time; Change has only the writer's schema
)

// An Entry is one step in the log that replicas share. Its kind says which of the fields it has.
type Entry struct {
	Kind       EntryKind
	Collection string
	Job        string

	Change        state.Change // its Schema is the writer's
	Adds          []Add
	Preconditions []state.Precondition
	Expected      state.Metadata // the values that the writer read, which are preconditions too

	Feed string
	// IfDue asks to begin only if no rebuild is running, and the last one is still the one that ended at
	// Built. So of several servers that find a rebuild due, only the first runs it.
	IfDue bool
	Built time.Time

	Snapshot []byte
}

// An Add says that one of an entry's operations, a Set, is the result of an addition. Each replica makes
// the addition again, on whatever score the item has by then.
type Add struct {
	Op    int // an index into the change's operations
	Delta value.Value
}

// AppendEntry appends the encoding of an entry.
func AppendEntry(dst []byte, entry *Entry) []byte {
	e := wire.Encoder(dst)
	e.Uint(uint64(wire.Current))
	e.Uint(uint64(entry.Kind))
	e.Text(entry.Collection)
	e.Text(entry.Job)
	switch entry.Kind {
	case Write, Loaded, Expire:
		e = AppendChange(e, entry.Change)
		writeAdds(&e, entry.Adds)
		writePreconditions(&e, entry.Preconditions)
		writeMetadata(&e, entry.Expected)
	case Begin:
		e.Text(entry.Feed)
		e.Bool(entry.IfDue)
		e.Int(entry.Built.UnixMicro())
	case Rebuilt:
		e = append(e, entry.Snapshot...)
	case Drop, Renew, Abandon: // these have no body
	}
	return e
}

// EndsRebuild reports whether an entry is of the kind Rebuilt, without decoding the rest of it.
func EndsRebuild(entry []byte) bool {
	d := wire.NewDecoder(entry)
	d.FormatNumber()
	return d.Uint() == uint64(Rebuilt)
}

// An EntryReader decodes entries. Each has its writer's schema, which is nearly always that of the entry
// before, so the reader keeps the last one. The zero value is ready to use.
type EntryReader struct {
	schemas schemaCache
}

// ReadEntry decodes a single entry.
func ReadEntry(data []byte) (*Entry, error) { return new(EntryReader).Read(data) }

// Read decodes an entry, whose Snapshot is part of data.
func (r *EntryReader) Read(data []byte) (*Entry, error) {
	d := wire.NewDecoder(data)
	d.FormatNumber()
	entry := new(Entry)
	entry.Kind = EntryKind(d.Below(int(Expire) + 1))
	entry.Collection = d.Text()
	entry.Job = d.Text()
	d.Fail(schema.CheckCollection(entry.Collection))
	switch entry.Kind {
	case Write, Loaded, Expire:
		entry.Change = readChange(d, nil, &r.schemas)
		entry.Adds = readAdds(d, entry.Change.Ops)
		entry.Preconditions = readPreconditions(d)
		entry.Expected = readMetadata(d)
		links := entry.Change.Links
		if entry.Kind == Loaded && (len(links) != 1 || links[0].Kind != link.Replace) {
			d.Fail(errMalformed)
		}
	case Begin:
		entry.Feed = d.Text()
		entry.IfDue = d.Bool()
		entry.Built = time.UnixMicro(d.Int())
	case Rebuilt:
		entry.Snapshot = d.Rest()
	case Drop, Renew, Abandon: // these have no body
	default:
		d.Fail(errMalformed)
	}
	return entry, d.End()
}

func writeAdds(e *wire.Encoder, adds []Add) {
	e.Count(len(adds))
	for _, add := range adds {
		bits, text := add.Delta.Parts()
		e.Count(add.Op)
		e.Uint(uint64(add.Delta.Type))
		e.Int(int64(bits))
		e.Text(text)
	}
}

// readAdds checks that the additions name Sets among some operations, in ascending order.
func readAdds(d *wire.Decoder, ops []mutation.Op) []Add {
	var adds []Add
	previous := -1
	for range d.Elements {
		op := d.Below(len(ops))
		deltaType := value.Type(d.Below(int(value.String) + 1))
		bits := uint64(d.Int())
		text := d.Text()
		if d.Err() == nil && (op <= previous || ops[op].Kind != mutation.Set) {
			d.Fail(errMalformed)
		}
		adds = append(adds, Add{Op: op, Delta: value.OfParts(deltaType, bits, text)})
		previous = op
	}
	return adds
}

func writePreconditions(e *wire.Encoder, preconditions []state.Precondition) {
	e.Count(len(preconditions))
	for _, p := range preconditions {
		writeLinkID(e, p.Of)
		e.Key(p.From, wire.IntegerZero)
		e.Key(p.To, 0)
		e.Bool(p.Exists)
	}
}

func readPreconditions(d *wire.Decoder) []state.Precondition {
	var preconditions []state.Precondition
	for range d.Elements {
		p := state.Precondition{Of: readOptionalLinkID(d)}
		p.From = d.Key(wire.IntegerZero)
		p.To = d.Key(0)
		p.Exists = d.Bool()
		preconditions = append(preconditions, p)
	}
	return preconditions
}
