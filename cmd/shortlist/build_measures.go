package main

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/shortlist/shortlist/engine"
)

// measures are the columns that hold answers. Those that share a name are one multiple-choice measure.
type measures []*column

// chooseMeasures comes after the other columns are chosen, since --measures takes the rest.
func (b *build) chooseMeasures() (chosen measures, err error) {
	s, wanted := b.sheet, slices.Repeat([]bool{b.allMeasures}, len(b.sheet.header))
	for _, c := range b.columns {
		wanted[c.place] = false
	}
	for _, name := range b.measure {
		places, err := s.findAll(name)
		if err != nil {
			return nil, err
		}
		for _, place := range places {
			if !slices.ContainsFunc(b.columns, func(c *column) bool { return c.place == place }) {
				wanted[place] = true // any other field can be counted as it is
			}
		}
	}
	if b.allMeasures && len(s.header) == 1 && strings.ContainsAny(s.header[0], ",;\t|") {
		return nil, fmt.Errorf("the header is the single cell %.200q; use --delimiter", s.header[0])
	}
	// Two columns with one header may be two questions or two boxes of one, so only --rename joins them.
	var repeats []error
	first := map[string]int{}
	for place, name := range s.header {
		if !wanted[place] {
			continue
		}
		if earlier, met := first[name]; !met || name == "" {
			first[name] = place
		} else if !s.renamed[earlier] && !s.renamed[place] {
			repeats = append(repeats, s.repeated([]int{earlier, place}))
		}
		chosen = append(chosen, b.wantAt(place))
	}
	return chosen, errors.Join(repeats...)
}

func (m measures) field() (engine.Field[row], error) {
	for _, c := range m {
		if r := slices.IndexFunc(c.cells, func(cell string) bool { return cell != "" }); r >= 0 && c.name == "" {
			return engine.Field[row]{}, fmt.Errorf("line %d has an answer in column %s, which has no name; give it one with --rename '%[2]s=NAME'",
				(*c.lines)[r], numbered(c.place))
		}
	}
	return engine.Dynamic("", func(r row) iter.Seq2[string, string] {
		return func(yield func(name, answer string) bool) {
			for _, c := range m {
				if !yield(c.name, c.cells[r]) {
					return
				}
			}
		}
	}), nil
}
