package expr

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/shortlist/shortlist/engine/internal/value"
)

var operators = [...]string{value.Equal: ":", value.AtLeast: ">=", value.Above: ">", value.AtMost: "<=", value.Below: "<"}

// String returns text that Parse reads as the same filter.
func (f *Filter) String() string {
	var text strings.Builder
	if f != nil {
		f.write(&text)
	}
	return text.String()
}

func (f *Filter) write(text *strings.Builder) {
	switch f.Op {
	case OpAnd:
		f.writeParts(text, " ")
	case OpOr:
		if len(f.Parts) == 0 {
			text.WriteString("NOT ()")
		}
		f.writeParts(text, " OR ")
	case OpNot:
		text.WriteString("NOT ")
		f.writeParts(text, "")
	case OpCompare:
		text.WriteString(quoteName(f.Field) + operators[f.Relation])
		writeValues(text, f.Values)
	case OpContains:
		text.WriteString(quoteName(f.Field) + "~")
		writeValues(text, f.Values)
	case OpIDs:
		text.WriteString(idName + ":")
		writeValues(text, f.Values)
	case OpFeed:
		text.WriteString(feedName + ":")
		writeValues(text, []value.Value{value.Of(f.Field), f.Values[0]})
	case OpHas:
		text.WriteString(quoteName(f.Field) + ":*")
	case OpName:
		text.WriteString(quoteName(f.Field))
	case OpInvalid:
		text.WriteString("<" + f.Err.Error() + ">") // Parse refuses this, as it should
	}
}

func (f *Filter) writeParts(text *strings.Builder, separator string) {
	for i, part := range f.Parts {
		if i > 0 {
			text.WriteString(separator)
		}
		if needsBrackets(f.Op, part) {
			text.WriteByte('(')
			part.write(text)
			text.WriteByte(')')
		} else {
			part.write(text)
		}
	}
}

// needsBrackets reports whether a part of a filter with the given Op must be written in brackets.
func needsBrackets(parent Op, part *Filter) bool {
	if part.Op == OpOr {
		return len(part.Parts) > 0 // an empty OR is written as "NOT ()"
	}
	if part.Op == OpAnd {
		return parent == OpNot || len(part.Parts) == 0
	}
	return false
}

func writeValues(text *strings.Builder, values []value.Value) {
	if len(values) == 0 {
		text.WriteString("()")
	}
	for i, v := range values {
		if i > 0 {
			text.WriteByte(',')
		}
		written := v.String()
		reserved := written == "*" || strings.HasPrefix(written, "=") // "=" would join a > or < before it
		text.WriteString(quoteIf(reserved, written, endsValue))
	}
}

func quoteName(name string) string {
	return quoteIf(isKeyword(name) || name == idName || name == feedName, name, endsName)
}

// quoteIf quotes text if it is reserved, or would not read back as one bare word. ends reports the
// characters that end such a word.
func quoteIf(reserved bool, text string, ends func(rune) bool) string {
	needsQuotes := func(r rune) bool {
		return ends(r) || r == '"' || r == utf8.RuneError || !unicode.IsPrint(r)
	}
	if reserved || text == "" || strings.ContainsFunc(text, needsQuotes) {
		return strconv.Quote(text)
	}
	return text
}
