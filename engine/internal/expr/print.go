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
		f.writeValues(text)
	case OpContains:
		text.WriteString(quoteName(f.Field) + "~")
		f.writeValues(text)
	case OpIDs:
		text.WriteString(idName + ":")
		f.writeValues(text)
	case OpFeed:
		text.WriteString(feedName + ":")
		(&Filter{Values: []value.Value{value.Of(f.Field), f.Values[0]}}).writeValues(text)
	case OpHas:
		text.WriteString(quoteName(f.Field) + ":*")
	case OpName:
		text.WriteString(quoteName(f.Field))
	case OpInvalid:
		text.WriteString("<" + f.Err.Error() + ">") // does not parse
	}
}

func (f *Filter) writeParts(text *strings.Builder, separator string) {
	for i, part := range f.Parts {
		if i > 0 {
			text.WriteString(separator)
		}
		if part.Op == OpOr && len(part.Parts) > 0 || part.Op == OpAnd && (f.Op == OpNot || len(part.Parts) == 0) {
			text.WriteByte('(')
			part.write(text)
			text.WriteByte(')')
		} else {
			part.write(text)
		}
	}
}

func (f *Filter) writeValues(text *strings.Builder) {
	if len(f.Values) == 0 {
		text.WriteString("()")
	}
	for i, v := range f.Values {
		if i > 0 {
			text.WriteByte(',')
		}
		written := v.String()
		text.WriteString(quoteIf(written == "*" || strings.HasPrefix(written, "="), written, endsValue))
	}
}

func quoteName(name string) string {
	return quoteIf(isKeyword(name) || name == idName || name == feedName, name, endsName)
}

func quoteIf(reserved bool, text string, ends func(rune) bool) string {
	if reserved || text == "" || strings.ContainsFunc(text, func(r rune) bool {
		return ends(r) || r == '"' || r == utf8.RuneError || !unicode.IsPrint(r)
	}) {
		return strconv.Quote(text)
	}
	return text
}
