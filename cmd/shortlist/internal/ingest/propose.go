package ingest

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/shortlist/shortlist/cmd/shortlist/internal/table"
)

// proposeFields makes a field of every column but the id, and lists the flags that ask for those fields.
func (p *Plan) proposeFields() {
	p.nameColumns()
	for column, c := range p.profiles {
		name := p.table.Names[column]
		if c == nil || name == "" {
			continue
		}
		// A JSON path that is only ever null may belong to an object, whose own paths are the columns.
		if p.table.JSON && c.filled == 0 {
			continue
		}
		kind, separator := p.inferKind(column)
		if kind == textKind && p.options.Language != "" {
			kind = wordsKind
		}
		p.fields = append(p.fields, &field{name: name, column: column, kind: kind, separator: separator})

		argument := name
		if separator != "" {
			argument += "=" + separator
		}
		p.Proposed = append(p.Proposed, []string{"--" + kind.Flag, argument})
	}
	p.suggestPoint()
	if p.idColumn == noColumn {
		p.suggestIDColumn()
	}
}

var idName = regexp.MustCompile(`(?i:^|[^a-z])(?i:id|uri|uuid|key|sku)$|[a-z]I[dD]$`)

// suggestIDColumn points out the first column whose name and values suit an id.
func (p *Plan) suggestIDColumn() {
	for _, f := range p.fields {
		c := p.profiles[f.column]
		onePerRow := c.filled == p.rows && !c.hasArray
		if idName.MatchString(f.name) && onePerRow && len(distinctOf(c.sample)) == len(c.sample) {
			p.note("The ids are the rows' numbers, from 1. To take them from column %s, name it with --id.", p.table.Label(f.column))
			return
		}
	}
}

// nameColumns renames each column whose name cannot be used in a flag, and proposes the --rename that
// does the same. Such a name cannot be typed, is that of an earlier column, or is empty above values.
func (p *Plan) nameColumns() {
	names := p.table.Names
	taken := map[string]bool{}   // the names of all columns
	earlier := map[string]bool{} // the names of the columns before this one
	for _, name := range names {
		taken[name] = true
	}
	for column, name := range names {
		if c := p.profiles[column]; c != nil {
			repeated := name != "" && earlier[name]
			missing := name == "" && c.filled > 0
			if repeated || missing || hasUnprintable(name) {
				name = unusedName(printableName(name), column, taken)
				names[column] = name
				taken[name] = true
				p.Proposed = append(p.Proposed, []string{"--rename", table.Numbered(column) + "=" + name})
			}
		}
		earlier[name] = true
	}
}

func isUnprintable(r rune) bool { return !unicode.IsGraphic(r) }

func hasUnprintable(name string) bool { return strings.ContainsFunc(name, isUnprintable) }

// printableName returns a printable name unchanged. In any other, it replaces each run of spaces and
// unprintable characters with one space.
func printableName(name string) string {
	if !hasUnprintable(name) {
		return name
	}
	words := strings.FieldsFunc(name, func(r rune) bool { return r == ' ' || isUnprintable(r) })
	return strings.Join(words, " ")
}

// unusedName returns the first of "name", "name (2)", "name (3)" and so on that is not taken. For an
// empty name it tries "column N", counting up from the column's own number.
func unusedName(name string, column int, taken map[string]bool) string {
	candidate := name
	for attempt := 1; candidate == "" || taken[candidate]; attempt++ {
		if name == "" {
			candidate = fmt.Sprintf("column %d", column+attempt)
		} else {
			candidate = fmt.Sprintf("%s (%d)", name, attempt+1)
		}
	}
	return candidate
}
