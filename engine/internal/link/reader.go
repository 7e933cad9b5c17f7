package link

import (
	"encoding/binary"

	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/sorted"
)

// In a feed of topics the readers are not values of the field, yet share one graph with those. So their keys
// have a form that no tag's key has: an N of 0, and an S that is not empty. The S is the N and the S of the key
// that the id would have as a tag, which keeps the order. These keys are stored, and must never change.

const numberBytes = 8

// ReaderOf returns the key of the reader in a feed's filter, given the feed's field. An empty id has none.
func ReaderOf(f *expr.Filter, authors *field.Def) (key sorted.Key, present bool, err error) {
	if !f.Topics {
		return value.Tag(authors.Type, false, f.Values[0])
	}
	key, present, err = value.Tag(value.String, false, f.Values[0])
	return readerKey(key), present, err
}

// KeyOfReader returns the key under which a reader's follows are written, given the feed's field.
func KeyOfReader(id value.Value, authors *field.Def, topics bool) (sorted.Key, error) {
	if !topics {
		return authors.LinkKey(id)
	}
	asGiven := field.Def{Type: value.String}
	key, err := asGiven.LinkKey(id)
	return readerKey(key), err
}

func readerKey(id sorted.Key) sorted.Key {
	return sorted.Key{S: string(binary.BigEndian.AppendUint64(nil, id.N)) + id.S}
}

func isReaderKey(key sorted.Key) bool { return key.N == 0 && len(key.S) >= numberBytes }

// ValueOf returns the reader's id or the tag value that a key stands for.
func ValueOf(key sorted.Key) value.Value {
	if isReaderKey(key) {
		key = sorted.Key{N: binary.BigEndian.Uint64([]byte(key.S[:numberBytes])), S: key.S[numberBytes:]}
	}
	return value.OfTag(key)
}

// foldKey folds a value of the field, and leaves a reader of topics alone.
func foldKey(key sorted.Key) sorted.Key {
	if isReaderKey(key) {
		return key
	}
	return value.FoldTag(key)
}

// HasTopics reports whether the set is that of a feed of topics. An empty set is of neither sort.
func (s *Set) HasTopics() bool { return hasReaderKey(&s.Nodes) || hasReaderKey(&s.Markers.Readers) }

func hasReaderKey(keys *sorted.Keys) (found bool) {
	lowest := sorted.Position{Key: readerKey(sorted.Key{})}
	keys.Order().Scan(sorted.Span{}.From(lowest), false, func(b sorted.Block) bool {
		found = isReaderKey(keys.Key(b.Rows[0]))
		return false
	})
	return found
}
