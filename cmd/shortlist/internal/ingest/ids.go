package ingest

import (
	"strconv"

	"github.com/shortlist/shortlist/cmd/shortlist/internal/cell"
)

// An idProfile is what the first pass learns of the id column, from which the type of the ids is chosen.
type idProfile struct {
	firstNotSigned   cell.Occurrence // the first id that is not an int64
	firstNotUnsigned cell.Occurrence // the first that is not a uint64
	numeric          int             // how many are numbers, however they are written
	count            int
}

// add counts an id as an integer only if formatting that integer gives the same text, so "007" is not one.
func (p *idProfile) add(line int, text string) {
	p.count++
	signed, err := strconv.ParseInt(text, 10, 64)
	if err != nil || strconv.FormatInt(signed, 10) != text {
		p.firstNotSigned.KeepFirst(line, text)
	}
	unsigned, err := strconv.ParseUint(text, 10, 64)
	if err != nil || strconv.FormatUint(unsigned, 10) != text {
		p.firstNotUnsigned.KeepFirst(line, text)
	}
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		p.numeric++
	}
}

func (p *idProfile) allSigned() bool   { return !p.firstNotSigned.Seen() }
func (p *idProfile) allUnsigned() bool { return !p.firstNotUnsigned.Seen() }

// noteTextIDs explains why ids that are mostly numbers are indexed as text.
func (p *Plan) noteTextIDs() {
	areText := !p.ids.allSigned() && !p.ids.allUnsigned()
	mostlyNumeric := 2*p.ids.numeric > p.ids.count
	if areText && mostlyNumeric {
		p.note("The ids are text, and are ordered as text, because %s is not a plain integer.", p.describeCell(p.idColumn, p.ids.firstNotSigned))
	}
}
