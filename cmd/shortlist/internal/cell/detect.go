package cell

// An Occurrence is the first cell that showed some property, kept so that a message can quote it.
// The zero Occurrence means that no cell has.
type Occurrence struct {
	Line int
	Text string
}

// Seen reports whether there was such a cell.
func (o Occurrence) Seen() bool { return o.Line > 0 }

// KeepFirst records a cell, unless an earlier one is recorded.
func (o *Occurrence) KeepFirst(line int, text string) {
	if !o.Seen() {
		*o = Occurrence{Line: line, Text: text}
	}
}

// Counts says how many cells of a column could be parsed, and why the first of the others could not.
type Counts struct {
	Valid, Invalid int
	FirstInvalid   Occurrence
	FirstError     error
}

// A Detector finds which of two formats a column is written in, by parsing every cell in both. The
// formats are numbered 0 and 1. A cell counts as valid if it parses in either.
type Detector[V comparable] struct {
	Counts

	// FirstNeeding[i] is the first cell that parses only in format i, and Needing[i] counts such cells.
	FirstNeeding [2]Occurrence
	Needing      [2]int
	// FirstAmbiguous is the first cell that parses in both formats, to different values.
	FirstAmbiguous Occurrence
}

// Add parses a cell in each format, and returns its value in the first format that fits.
func (d *Detector[V]) Add(line int, text string, parse func(format int) (V, error)) (value V, valid bool) {
	first, firstErr := parse(0)
	second, secondErr := parse(1)
	if firstErr != nil && secondErr != nil {
		d.Invalid++
		if d.Invalid == 1 {
			d.FirstInvalid = Occurrence{Line: line, Text: text}
			d.FirstError = firstErr
		}
		return value, false
	}
	d.Valid++
	switch {
	case secondErr != nil:
		d.FirstNeeding[0].KeepFirst(line, text)
		d.Needing[0]++
	case firstErr != nil:
		d.FirstNeeding[1].KeepFirst(line, text)
		d.Needing[1]++
		return second, true
	case first != second:
		d.FirstAmbiguous.KeepFirst(line, text)
	}
	return first, true
}

// Needs reports whether some cell parses only in one format.
func (d *Detector[V]) Needs(format int) bool { return d.Needing[format] > 0 }

// Conflicting reports whether each format has a cell that needs it.
func (d *Detector[V]) Conflicting() bool { return d.Needs(0) && d.Needs(1) }

// Ambiguous reports whether the formats give different values and no cell decides between them.
func (d *Detector[V]) Ambiguous() bool { return d.FirstAmbiguous.Seen() && !d.Needs(0) && !d.Needs(1) }

// Format returns the format of a column that is neither Conflicting nor Ambiguous.
func (d *Detector[V]) Format() int {
	if d.Needs(1) {
		return 1
	}
	return 0
}
