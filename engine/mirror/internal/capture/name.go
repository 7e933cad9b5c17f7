package capture

import (
	"regexp"
	"strings"
)

// A Name is a table's or a column's, as a user wrote it: one part, or a schema's and then a table's.
type Name []namePart

type namePart struct {
	text   string
	quoted bool
}

// namePartPattern matches a part in double quotes, a part in backticks, or a bare part.
var namePartPattern = regexp.MustCompile("\"(?:[^\"]|\"\")*\"|`(?:[^`]|``)*`|[^.]+")

// ParseName splits a name at the dots that are outside quotes.
func ParseName(text string) Name {
	var name Name
	for _, part := range namePartPattern.FindAllString(text, -1) {
		quote := part[:1]
		isQuoted := len(part) >= 2 && (quote == `"` || quote == "`") && strings.HasSuffix(part, quote)
		if isQuoted {
			part = strings.ReplaceAll(part[1:len(part)-1], quote+quote, quote)
		}
		name = append(name, namePart{text: part, quoted: isQuoted})
	}
	return name
}

// Last returns the last part, without its quotes.
func (n Name) Last() string {
	if len(n) == 0 {
		return ""
	}
	return n[len(n)-1].text
}

// Schema returns the part before the last, or "".
func (n Name) Schema() string { return n[:max(len(n)-1, 0)].Last() }

// Folded returns the name as PostgreSQL reads it, with the bare parts in lower case.
func (n Name) Folded() Name {
	folded := make(Name, len(n))
	for i, part := range n {
		if !part.quoted {
			part.text = strings.ToLower(part.text)
		}
		folded[i] = part
	}
	return folded
}

// Quoted returns the name in standard SQL.
func (n Name) Quoted() string {
	parts := make([]string, len(n))
	for i, part := range n {
		parts[i] = Quote(part.text)
	}
	return strings.Join(parts, ".")
}

// Quote returns an identifier in standard SQL.
func Quote(identifier string) string { return `"` + strings.ReplaceAll(identifier, `"`, `""`) + `"` }
