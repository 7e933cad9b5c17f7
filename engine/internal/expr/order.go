package expr

import (
	"cmp"
	"strings"

	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/value"
)

// MaxKeys is the most keys in an order.
const MaxKeys = 16

// An Order is a list of sort keys. With none, items are in order of id.
type Order []Key

// A KeyKind is the form of a sort key.
type KeyKind uint8

// The forms.
const (
	ByField     KeyKind = iota // Field, in the direction of Descending
	BySetNames                 // the sum of those Terms that name scores; a weight of -1 descends
	ByWeights                  // the sum of Terms, which are in order of name, descending
	ByShuffle                  // a hash of Seed and the id
	ByFirst                    // the position of the item's id in IDs
	ByRelevance                // how well the item matches the filter's searches
	ByDistance                 // how far Field is from Centre, ascending
)

// A Key is one level of an order.
type Key struct {
	Kind       KeyKind
	Field      string
	Descending bool
	Terms      []Term
	Seed       uint64
	IDs        []value.Value
	Centre     LatLng
	// Spelling is the text that the key was read from, if that could also be the name of a field. Such a
	// field wins, and ascends.
	Spelling string
}

// ParseKey reads a key that is not empty: a field's name after an optional sign, "@relevance", or a field's
// name and a centre, as in "at@48.85,2.35".
func ParseKey(text string) Key {
	if field, descending := strings.CutPrefix(text, "-"); descending {
		return Key{Field: field, Descending: true}
	}
	if field, ascending := strings.CutPrefix(text, "+"); ascending {
		return Key{Field: field}
	}
	if text == "@relevance" {
		return Key{Kind: ByRelevance, Spelling: text}
	}
	if at := strings.LastIndexByte(text, '@'); at > 0 {
		if centre, ok := ParseLatLng(text[at+1:]); ok {
			return Key{Kind: ByDistance, Field: text[:at], Centre: centre, Spelling: text}
		}
	}
	return Key{Field: text}
}

// Text returns what ParseKey reads as the key, if it has such a form.
func (k *Key) Text() (text string, ok bool) {
	switch {
	case k.Kind == ByRelevance:
		return "@relevance", true
	case k.Kind == ByDistance:
		return cmp.Or(k.Spelling, k.Field+"@"+k.Centre.String()), true
	case k.Kind != ByField:
		return "", false
	case k.Descending:
		return "-" + k.Field, true
	case k.Field == "" || ParseKey(k.Field).Field != k.Field:
		return "+" + k.Field, true
	}
	return k.Field, true
}

// A Term is a field's part in a sum.
type Term struct {
	Field  string
	Weight float64
}

// Intersect reads set names in the style of Redis's ZINTERSTORE. It returns the filter for the items
// that are in every set, and the order by the sum of their scores. A name is "field:value" for a tag,
// "field" for a flag or a score, or "-field" for a score that is subtracted.
func Intersect(names []string) (*Filter, Order) {
	parts := make([]*Filter, len(names))
	key := Key{Kind: BySetNames}
	for i, name := range names {
		bare, minus := strings.CutPrefix(name, "-")
		field, tag, tagged := strings.Cut(bare, ":")
		switch {
		case tagged && minus:
			parts[i] = Invalid(fault.Query("%s: only a score's name can follow a minus", fault.Quote(name)))
		case tagged:
			parts[i] = Compare(field, value.Equal, []value.Value{value.Of(tag)})
		case minus:
			parts[i] = Name(field)
			key.Terms = append(key.Terms, Term{Field: field, Weight: -1})
		default:
			parts[i] = Name(field)
			key.Terms = append(key.Terms, Term{Field: field, Weight: 1})
		}
	}
	return And(parts...), Order{key}
}
