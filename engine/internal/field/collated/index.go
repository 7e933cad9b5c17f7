package collated

import (
	"hash/crc32"
	"strings"
	"sync"

	"github.com/shortlist/shortlist/engine/internal/bulk"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/fold"
	"github.com/shortlist/shortlist/engine/internal/order"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/engine/internal/wire"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// A collatedIndex is all of a text's index, and part of a tag's.
type collatedIndex struct {
	field.Reader // of plain
	plain, keys  field.Index

	kind      indexer
	params    string
	collators *sync.Pool
}

// A tagIndex also offers what the plain index does as a tag.
type tagIndex struct {
	*collatedIndex
	field.Tagged
}

func (x indexer) newIndex(def *field.Def, plain, keys field.Index) field.Index {
	return collatedIndex{kind: x, params: def.Params, collators: collatorsFor(def.Params)}.with(plain, keys)
}

// with returns an index like this one, with other content.
func (x collatedIndex) with(plain, keys field.Index) field.Index {
	x.plain = plain
	x.keys = keys
	x.Reader = plain.(field.Reader)
	if tags, isTag := plain.(field.Tagged); isTag {
		return &tagIndex{collatedIndex: &x, Tagged: tags}
	}
	return &x
}

func (x *collatedIndex) Clone() field.Index { return x.with(x.plain.Clone(), x.keys.Clone()) }

func (x *collatedIndex) Apply(edit *index.Edit, batch field.Batch) error {
	c := x.collators.Get().(*collator)
	defer x.collators.Put(c)
	if err := x.plain.Apply(edit, batch.Translate(x.kind.plainKey)); err != nil {
		return err
	}
	return x.keys.Apply(edit, batch.Translate(func(key sorted.Key) sorted.Key { return c.keyOf(x.kind.textOf(key)) }))
}

func (x *collatedIndex) Write(w *wire.Writer, ids *sorted.Keys) {
	x.keys.Write(w, ids)
	x.plain.Write(w, ids)
}

func (x *collatedIndex) Bytes() int { return x.plain.Bytes() + x.keys.Bytes() }

// SortKey binds cursors to the language and the tables.
func (x *collatedIndex) SortKey() order.Key {
	key := x.keys.(field.Sortable).SortKey()
	key.Seed = uint64(crc32.ChecksumIEEE([]byte(x.params)))
	return key
}

func (x *tagIndex) Members() index.Set { return x.Tagged.Members() }

// AppendStarting implements [field.Suggester]. It ignores case and accents, and so reads every value.
func (x *tagIndex) AppendStarting(dst []uint32, prefix string) []uint32 {
	prefix = fold.Text(prefix)
	values := &x.Postings().Values
	for code := range bulk.InOrder(values) {
		if strings.HasPrefix(fold.Text(value.OfTag(values.Key(code)).String()), prefix) {
			dst = append(dst, code)
		}
	}
	return dst
}
