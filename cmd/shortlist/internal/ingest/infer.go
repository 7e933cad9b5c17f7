package ingest

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/shortlist/shortlist/cmd/shortlist/internal/cell"
)

// inferKind returns the kind that fits a column's profile, and the separator if it holds lists.
func (p *Plan) inferKind(column int) (kind *Kind, separator string) {
	if kind := p.inferParsedKind(column); kind != nil {
		return kind, ""
	}
	kind, separator = p.profiles[column].inferStringKind(p.table.Names[column])
	if kind == tagKind {
		p.noteListsKeptWhole(column, "tags")
	}
	p.noteDatabaseNulls(column)
	return kind, separator
}

func (p *Plan) noteDatabaseNulls(column int) {
	for _, null := range []string{"NULL", `\N`} {
		if slices.Contains(p.profiles[column].sample, null) {
			p.note("Column %s has %s as a value. If that means no value, give --missing '%[2]s'.", p.table.Label(column), null)
		}
	}
}

// A candidate is a kind that a column may be, with how many of its cells parse as that kind.
type candidate struct {
	kind *Kind
	cell.Counts
}

// candidates returns those of flag, number and time that a column may be, the preferred one first.
func (c *profile) candidates() []candidate {
	var candidates []candidate
	// A column of 0 and 1 is as likely to be a count, and one with the same letter throughout a category.
	if c.hasFlagWord || (c.hasTrue && c.hasFalse && c.numbers.Valid == 0) {
		candidates = append(candidates, candidate{flagKind, c.flags.Counts})
	}
	if !c.hasCode {
		candidates = append(candidates, candidate{numberKind, c.numbers.Counts})
	}
	// A cell such as 1990 is a number, unless other cells of its column can only be dates.
	if c.times.Valid > c.numbers.Valid || c.numbers.Valid == 0 {
		candidates = append(candidates, candidate{timeKind, c.times.Counts})
	}
	return candidates
}

// inferParsedKind returns flag, number or time if all of a column's cells parse as one, or nearly all
// with --bad skip. Otherwise it returns nil, and adds a note if the column came close.
func (p *Plan) inferParsedKind(column int) *Kind {
	c := p.profiles[column]
	candidates := c.candidates()
	if c.hasArray || c.hasText || c.filled == 0 || len(candidates) == 0 {
		return nil
	}
	best := slices.MaxFunc(candidates, func(a, b candidate) int { return a.Valid - b.Valid })
	bad := c.filled - best.Valid
	nearlyAllValid := best.Valid > bad && bad <= max(1, c.filled/20)
	switch {
	case bad == 0:
		return best.kind
	case best.kind == flagKind && best.Valid > 0:
		return nil // an answer besides yes and no is not a mistake: it makes the column a tag
	case p.options.SkipBad && nearlyAllValid:
		return best.kind
	case best.Valid >= bad:
		first := best.FirstInvalid
		p.note("Column %s is no %s because of %d of its %d cells: on line %d, %.200q %s%s. To make it one, give --%[2]s, and --bad skip or --missing.",
			p.table.Label(column), best.kind.Flag, bad, c.filled, first.Line, first.Text, best.FirstError, p.headerHint(first.Line))
	case errors.Is(c.times.FirstError, cell.ErrShortYear), errors.Is(c.times.FirstError, cell.ErrZone):
		first := c.times.FirstInvalid
		p.note("Column %s is no time: on line %d, %.200q %s.", p.table.Label(column), first.Line, first.Text, c.times.FirstError)
	}
	return nil
}

var proseName = regexp.MustCompile(`(?i)title|description|summary|comment|body|text|message|headline`)

// inferStringKind chooses among tag, tags and text. The cells of a tag repeat, the pieces of lists
// repeat, and texts do not.
func (c *profile) inferStringKind(name string) (kind *Kind, separator string) {
	cells := len(c.sample)
	distinct := len(distinctOf(c.sample))
	words := 0
	for _, text := range c.sample {
		words += len(strings.Fields(text))
	}
	separator = c.inferSeparator()

	largeSample := cells >= 50
	mostlyDistinct := 2*distinct > cells
	tooLongForTag := c.longest > maxTagBytes && separator == ""
	arraysOfSentences := c.hasArray && largeSample && mostlyDistinct && words >= 5*cells
	namedLikeProse := proseName.MatchString(name) && words > cells && 10*distinct > cells
	distinctPhrases := mostlyDistinct && largeSample && 2*words >= 3*cells
	distinctSentences := mostlyDistinct && words >= 8*cells
	switch {
	case tooLongForTag, arraysOfSentences:
		return textKind, ""
	case c.hasArray:
		return tagsKind, ""
	case separator != "" && !namedLikeProse:
		return tagsKind, separator
	case strings.Contains(name, "?"):
		return tagKind, "" // the answers to a question are there to be counted, however long they are
	case namedLikeProse, distinctPhrases, distinctSentences:
		return textKind, ""
	}
	return tagKind, ""
}

func distinctOf(texts []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(texts)))
}
