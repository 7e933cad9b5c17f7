package cell

// A Witness is the first cell to show something. Its Line is 0 until one has.
type Witness struct {
	Line int
	Text string
}

// Seen reports whether there was such a cell.
func (w Witness) Seen() bool { return w.Line > 0 }

// Note keeps a cell unless there was an earlier one.
func (w *Witness) Note(line int, text string) {
	if !w.Seen() {
		*w = Witness{line, text}
	}
}

// A Trial reads each cell of a column in two ways, to find which of them the column allows.
type Trial[V comparable] struct {
	Good, Bad int // the cells that have a reading, and those that have none
	FirstBad  Witness
	Cause     error // of FirstBad

	Only    [2]Witness // Only[i] has reading i and not the other
	Needing [2]int     // how many do
	Differs Witness    // has both, with different values
}

// Add tries a cell under each reading, and returns its value under the first that fits.
func (t *Trial[V]) Add(line int, text string, parse func(reading int) (V, error)) (value V, fits bool) {
	first, firstErr := parse(0)
	second, secondErr := parse(1)
	switch {
	case firstErr != nil && secondErr != nil:
		if t.Bad++; t.Bad == 1 {
			t.FirstBad, t.Cause = Witness{line, text}, firstErr
		}
		return value, false
	case secondErr != nil:
		t.Only[0].Note(line, text)
		t.Needing[0]++
	case firstErr != nil:
		t.Only[1].Note(line, text)
		t.Needing[1]++
		first = second
	case first != second:
		t.Differs.Note(line, text)
	}
	t.Good++
	return first, true
}

// Mixed reports whether each reading has a cell that needs it.
func (t *Trial[V]) Mixed() bool { return t.Only[0].Seen() && t.Only[1].Seen() }

// Open reports whether the readings differ and no cell decides between them.
func (t *Trial[V]) Open() bool { return t.Differs.Seen() && !t.Only[0].Seen() && !t.Only[1].Seen() }

// Reading returns the one to take if the trial is neither Mixed nor Open.
func (t *Trial[V]) Reading() int {
	if t.Only[1].Seen() {
		return 1
	}
	return 0
}
