package ingest

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/shortlist/shortlist/cmd/shortlist/internal/cell"
	"github.com/shortlist/shortlist/cmd/shortlist/internal/table"
)

// propose makes a field of every column but the id, and lists the flags that ask for the same.
func (p *Plan) propose() {
	t := p.table
	p.nameColumns()
	for column, c := range p.profiles {
		if c == nil || t.Names[column] == "" || t.JSON && c.filled == 0 { // a path that is only ever null may be an object's
			continue
		}
		f := &field{name: t.Names[column], column: column}
		if f.kind = p.typedKind(column, c); f.kind == "" {
			f.kind, f.separator = c.wordKind(f.name)
		}
		p.fields = append(p.fields, f)

		spec := f.name
		if f.separator != "" {
			spec += "=" + f.separator
		}
		p.Proposed = append(p.Proposed, []string{"--" + string(f.kind), spec})
	}
	couldBeID := func(f *field) bool {
		c := p.profiles[f.column]
		return idName.MatchString(f.name) && c.filled == p.rows && !c.listed && distinctIn(c.sample) == len(c.sample)
	}
	if i := slices.IndexFunc(p.fields, couldBeID); p.id == nil && i >= 0 {
		p.note("The ids are the rows' numbers, from 1. To take them from column %s, name it with --id.", t.Label(p.fields[i].column))
	}
}

var (
	idName    = regexp.MustCompile(`(?i:^|[^a-z])(?i:id|uri|uuid|key|sku)$|[a-z]I[dD]$`)
	proseName = regexp.MustCompile(`(?i)title|description|summary|comment|body|text|message|headline`)
)

// nameColumns gives a name of its own to each column with values that has none, an earlier one's, or
// one that cannot be typed.
func (p *Plan) nameColumns() {
	t, taken, met := p.table, map[string]bool{}, map[string]bool{}
	for _, name := range t.Names {
		taken[name] = true
	}
	for column, name := range t.Names {
		unprintable := strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsGraphic(r) })
		if c := p.profiles[column]; c != nil && (unprintable || met[name] && name != "" || name == "" && c.filled > 0) {
			name = strings.Join(strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsGraphic(r) || r == ' ' && unprintable }), " ")
			fresh := name
			for n := 1; fresh == "" || taken[fresh]; n++ {
				if fresh = fmt.Sprintf("%s (%d)", name, n+1); name == "" {
					fresh = fmt.Sprintf("column %d", column+n)
				}
			}
			t.Names[column], taken[fresh] = fresh, true
			p.Proposed = append(p.Proposed, []string{"--rename", table.Numbered(column) + "=" + fresh})
		}
		met[t.Names[column]] = true
	}
}

// typedKind returns flag, number or time if the column's cells fit one, and otherwise "". With
// --bad skip, nearly all is enough.
func (p *Plan) typedKind(column int, c *profile) kind {
	if c.listed || c.filled == 0 {
		return ""
	}
	type candidate struct {
		kind     kind
		good     int
		firstBad cell.Witness
		cause    error
	}
	var candidates []candidate
	// One letter or digit throughout is as likely a category or a count.
	if c.flagWords || c.flagValues == [2]bool{true, true} {
		candidates = append(candidates, candidate{flagKind, c.flags.Good, c.flags.FirstBad, c.flags.Cause})
	}
	if !c.coded {
		candidates = append(candidates, candidate{numberKind, c.numbers.Good, c.numbers.FirstBad, c.numbers.Cause})
	}
	if c.times.Good > c.numbers.Good || c.numbers.Good == 0 { // 1990 is a number unless it stands among dates
		candidates = append(candidates, candidate{timeKind, c.times.Good, c.times.FirstBad, c.times.Cause})
	}
	if len(candidates) == 0 {
		return ""
	}
	best := slices.MaxFunc(candidates, func(a, b candidate) int { return a.good - b.good })
	bad := c.filled - best.good
	switch {
	case bad == 0:
		return best.kind
	case best.kind == flagKind && best.good > 0: // a third answer makes it a tag
	case p.options.SkipBad && best.good > bad && bad <= max(1, c.filled/20):
		return best.kind
	case best.good >= bad:
		p.note("Column %s is no %s because of %d of its %d cells: on line %d, %.200q %s%s. To make it one, give --%[2]s, and --bad skip or --missing.",
			p.table.Label(column), best.kind, bad, c.filled, best.firstBad.Line, best.firstBad.Text, best.cause, p.headerHint(best.firstBad.Line))
	case errors.Is(c.times.Cause, cell.ErrShortYear):
		p.note("Column %s is no time: on line %d, %.200q %s.", p.table.Label(column), c.times.FirstBad.Line, c.times.FirstBad.Text, c.times.Cause)
	}
	return ""
}

// wordKind tells tags, which repeat, from lists, whose pieces do, and from text, which does not.
func (c *profile) wordKind(name string) (_ kind, separator string) {
	const enough = 50
	distinct, words := distinctIn(c.sample), 0
	for _, text := range c.sample {
		words += len(strings.Fields(text))
	}
	separator, n := c.listSeparator(distinct), len(c.sample)
	switch {
	case c.longest > maxTagBytes && separator == "", c.listed && 2*distinct > n && words >= 5*n && n >= enough:
		return textKind, ""
	case c.listed:
		return tagsKind, ""
	case separator != "":
		return tagsKind, separator
	case strings.Contains(name, "?"): // answers are for counting
	case proseName.MatchString(name) && words > n && 10*distinct > n,
		2*distinct > n && (n >= enough && 2*words >= 3*n || words >= 8*n):
		return textKind, ""
	}
	return tagKind, ""
}

// listSeparator returns what splits the cells into fewer different pieces than there are different cells.
func (c *profile) listSeparator(distinct int) string {
	for _, separator := range []string{"|", ";", ",", " "} {
		var pieces []string
		lengths, hashed := map[int]bool{}, 0
		for _, text := range c.sample {
			split := splitList(nil, text, separator)
			pieces, lengths[len(split)] = append(pieces, split...), true
		}
		for _, piece := range pieces {
			if piece[0] == '#' {
				hashed++
			}
		}
		// Commas and spaces are also plain punctuation, so they need more to go on.
		plausible := separator == "|" || separator == ";" || separator == "," && len(lengths) > 2 || 10*hashed >= 9*len(pieces)
		if plausible && 10*len(pieces) > 11*len(c.sample) && (distinctIn(pieces) <= distinct || separator == " " || separator == "|") {
			return separator
		}
	}
	return ""
}

func distinctIn(texts []string) int { return len(slices.Compact(slices.Sorted(slices.Values(texts)))) }
