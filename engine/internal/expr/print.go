package expr

import (
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/shortlist/shortlist/engine/internal/value"
)

var operators = [...]string{value.Equal: ":", value.AtLeast: ">=", value.Above: ">", value.AtMost: "<=", value.Below: "<"}

// A Writer takes the text of a filter in pieces. That text may be far larger than the filter, whose values
// can share their memory.
type Writer interface {
	WriteString(piece string)
}

// Print writes text that Parse reads as the same filter.
func (f *Filter) Print(w Writer) {
	if f != nil {
		f.write(w)
	}
}

// String returns what Print writes.
func (f *Filter) String() string { return f.Prefix(math.MaxInt) }

// Prefix returns up to so many bytes from the start of what Print writes.
func (f *Filter) Prefix(bytes int) string {
	w := prefixWriter{limit: bytes}
	f.Print(&w)
	return w.text.String()
}

type prefixWriter struct {
	text  strings.Builder
	limit int
}

func (w *prefixWriter) WriteString(piece string) {
	room := w.limit - w.text.Len()
	w.text.WriteString(piece[:min(len(piece), room)])
}

func (f *Filter) write(text Writer) {
	switch f.Op {
	case OpAnd:
		f.writeParts(text, " ")
	case OpOr:
		if len(f.parts) == 0 {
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
		if f.Topics {
			text.WriteString("," + topicsMark)
		}
	case OpMatch:
		f.Search.write(text)
	case OpWithin, OpInBox:
		f.writeArea(text)
	case OpHas:
		text.WriteString(quoteName(f.Field) + ":*")
	case OpName:
		text.WriteString(quoteName(f.Field))
	case OpInvalid:
		text.WriteString("<" + f.Err.Error() + ">") // Parse refuses this, as it should
	}
}

func (f *Filter) writeParts(text Writer, separator string) {
	first := true
	for part := range f.Parts {
		if !first {
			text.WriteString(separator)
		}
		first = false
		if needsBrackets(f.Op, part) {
			text.WriteString("(")
			part.write(text)
			text.WriteString(")")
		} else {
			part.write(text)
		}
	}
}

// needsBrackets reports whether a part of a filter with the given Op must be written in brackets.
func needsBrackets(parent Op, part *Filter) bool {
	if part.Op == OpOr {
		return len(part.parts) > 0 // an empty OR is written as "NOT ()"
	}
	if part.Op == OpAnd {
		return parent == OpNot || len(part.parts) == 0
	}
	return false
}

func writeValues(text Writer, values []value.Value) {
	if len(values) == 0 {
		text.WriteString("()")
	}
	for i, v := range values {
		if i > 0 {
			text.WriteString(",")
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
