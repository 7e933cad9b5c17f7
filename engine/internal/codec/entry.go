package codec

import (
	"fmt"
	"time"

	"github.com/shortlist/shortlist/engine/internal/schema"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/engine/internal/value"
)

// sharedFormat starts all that replicas pass to each other.
const sharedFormat = 1

func (d *decoder) sharedFormat() {
	if found := d.uint(); d.err == nil && found != sharedFormat {
		d.fail(fmt.Errorf("it has format %d, and this release reads only format %d; upgrade Shortlist", found, sharedFormat))
	}
}

// An EntryKind is the form of an Entry. The numbers are stored in logs.
type EntryKind uint8

// The forms. All but the first two are steps of a Job.
const (
	Write   EntryKind = iota + 1 // Change, with Adds, if the Facts hold
	Drop                         // the collection is gone
	Begin                        // a rebuild, or a load of Feed, is about to read its source
	Renew                        // it is still at work
	Abandon                      // it has failed
	Rebuilt                      // it ends with Snapshot
	Loaded                       // it ends with the one Replace in Change
)

// An Entry is one step in the log that replicas share.
type Entry struct {
	Kind       EntryKind
	Collection string
	Job        string

	Change state.Change // its Schema is the writer's
	Adds   []Add
	Facts  []state.Fact

	Feed string
	// InTurn asks to Begin only if no rebuild is running, and the last is still the one that ended at Built.
	InTurn bool
	Built  time.Time

	Snapshot []byte
}

// An Add says that the Set at a place among the operations is the result of an addition, which is
// to be made again on whatever score the item has by then.
type Add struct {
	Op    int
	Delta value.Value
}

// AppendEntry appends the encoding of an entry. A snapshot is all that follows, so it may also be appended later.
func AppendEntry(dst []byte, entry *Entry) []byte {
	e := encoder(dst)
	e.uint(sharedFormat)
	e.uint(uint64(entry.Kind))
	e.string(entry.Collection)
	e.string(entry.Job)
	switch entry.Kind {
	case Write, Loaded:
		e = AppendChange(e, entry.Change)
		e.count(len(entry.Adds))
		for _, add := range entry.Adds {
			bits, text := add.Delta.Parts()
			e.count(add.Op)
			e.uint(uint64(add.Delta.Type))
			e.int(int64(bits))
			e.string(text)
		}
		e.count(len(entry.Facts))
		for _, fact := range entry.Facts {
			e.linksID(fact.Of)
			e.key(fact.From, signBit)
			e.key(fact.To, 0)
			e.bool(fact.Exists)
		}
	case Begin:
		e.string(entry.Feed)
		e.bool(entry.InTurn)
		e.int(entry.Built.UnixMicro())
	case Rebuilt:
		e = append(e, entry.Snapshot...)
	}
	return e
}

// ReadEntry decodes an entry, whose Snapshot is part of data.
func ReadEntry(data []byte) (*Entry, error) {
	d := &decoder{rest: data}
	d.sharedFormat()
	entry := &Entry{Kind: EntryKind(d.below(int(Loaded) + 1)), Collection: string(d.bytes()), Job: string(d.bytes())}
	switch d.fail(schema.CheckCollection(entry.Collection)); entry.Kind {
	case Write, Loaded:
		entry.Change = d.change(nil)
		entry.Adds, entry.Facts = d.adds(entry.Change.Ops), d.facts()
		if links := entry.Change.Links; entry.Kind == Loaded && (len(links) != 1 || links[0].Kind != state.Replace) {
			d.fail(errMalformed)
		}
	case Begin:
		entry.Feed, entry.InTurn, entry.Built = string(d.bytes()), d.bool(), time.UnixMicro(d.int())
	case Rebuilt:
		entry.Snapshot, d.rest = d.rest, nil
	case 0:
		d.fail(errMalformed)
	}
	return entry, d.end()
}

func (d *decoder) adds(ops []state.Op) (adds []Add) {
	for n := d.count(); n > 0 && d.err == nil; n-- {
		add := Add{d.below(len(ops)), value.OfParts(value.Type(d.below(int(value.String)+1)), uint64(d.int()), string(d.bytes()))}
		if d.err == nil && (ops[add.Op].Kind != state.Set || len(adds) > 0 && adds[len(adds)-1].Op >= add.Op) {
			d.fail(errMalformed)
		}
		adds = append(adds, add)
	}
	return adds
}

func (d *decoder) facts() (facts []state.Fact) {
	for n := d.count(); n > 0 && d.err == nil; n-- {
		of := state.LinksID{Kind: state.LinkKind(d.below(int(state.EquatesMeasure) + 1)), Name: string(d.bytes())}
		facts = append(facts, state.Fact{Of: of, From: d.key(signBit), To: d.key(0), Exists: d.bool()})
	}
	return facts
}

// change reads one, and gives it a Schema: its own, or else that of the change before.
func (d *decoder) change(before *schema.Schema) state.Change {
	c := state.Change{Schema: before}
	if d.bool() {
		c.Schema = d.schema()
	}
	if c.Schema == nil {
		d.fail(errUndefined)
	}
	for n := d.count(); n > 0 && d.err == nil; n-- {
		c.Ops = append(c.Ops, d.op(c.Schema))
	}
	for n := d.count(); n > 0 && d.err == nil; n-- {
		c.Links = append(c.Links, d.linkOp())
	}
	return c
}

// ReadChanges decodes a run of changes, and joins neighbours that have one schema.
func ReadChanges(record []byte) (changes []state.Change, err error) {
	d := &decoder{rest: record}
	var last *schema.Schema
	for len(d.rest) > 0 {
		c := d.change(last)
		switch {
		case d.err != nil:
			return nil, d.err
		case last != nil && last.Equal(c.Schema):
			changes[len(changes)-1].Extend(c)
		default:
			changes, last = append(changes, c), c.Schema
		}
	}
	return changes, nil
}
