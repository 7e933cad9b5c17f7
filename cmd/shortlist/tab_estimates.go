package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// This file writes the parts of a report that estimates add.

func baseText(base int, s *sample) string {
	text := "base " + number(base)
	if s == nil {
		return text
	}
	text += fmt.Sprintf(", weighted %s, effective %s", weightText(s.WeightedBase), number(int(s.EffectiveBase+0.5)))
	if s.Small {
		text += "; too small to test"
	}
	return text
}

// weightText keeps the fraction of a small sum, since some surveys scale their weights to add up to 1.
func weightText(weight float64) string {
	if weight < 100 || weight > 1e15 {
		return fmt.Sprintf("%.3g", weight)
	}
	return number(int(weight + 0.5))
}

// columnLetter names columns as a spreadsheet does: A to Z, and then AA.
func columnLetter(index int) string {
	const letters = 26
	last := string(rune('A' + index%letters))
	if index < letters {
		return last
	}
	return columnLetter(index/letters-1) + last
}

func (r report) columnIndex(value string) int {
	return slices.IndexFunc(r.Bases, func(column reportColumn) bool { return column.Value == value })
}

// letters returns those of the columns with some values.
func (r report) letters(values []string) string {
	var letters []string
	for _, value := range values {
		letters = append(letters, columnLetter(r.columnIndex(value)))
	}
	return strings.Join(letters, " ")
}

func (r report) explainEstimates(out output) {
	out.printf("\nBrackets have the %v%% confidence interval.\n", r.confidence)
	if r.by == "" {
		return
	}
	out.printf("▲ marks a share that is significantly above that in the lettered columns, after Bonferroni's correction.\n")
	switch {
	case r.Test == nil:
		out.printf("The table as a whole is not tested: its lines overlap, or its cells are too few, too many or too small.\n")
	case r.Test.Significant:
		out.printf("The columns differ significantly (Rao-Scott F = %.2f, %s).\n", r.Test.Statistic, pValue(r.Test.P))
	default:
		out.printf("The columns do not differ significantly (Rao-Scott F = %.2f, %s).\n", r.Test.Statistic, pValue(r.Test.P))
	}
}

func pValue(p float64) string {
	if p < 0.001 {
		return "p < 0.001"
	}
	return fmt.Sprintf("p = %.3f", p)
}

func (r report) estimateHeadings() (headings []string) {
	if r.sample != nil {
		headings = []string{"low", "high", "weight", "weighted_base", "effective_base", "small_base"}
	}
	if r.sample != nil && r.by != "" {
		headings = append(headings, "column", "above", "table_p")
	}
	return headings
}

// estimateCells returns a line's cells under estimateHeadings.
func (r report) estimateCells(l reportLine) []string {
	if r.sample == nil {
		return nil
	}
	base := r.sample
	var marks []string
	if r.by != "" {
		column := r.columnIndex(l.By)
		base = r.Bases[column].sample
		marks = []string{columnLetter(column), r.letters(l.Above), ""}
		if r.Test != nil {
			marks[2] = fmt.Sprintf("%.4g", r.Test.P)
		}
	}
	cells := []string{
		fmt.Sprintf("%.1f", 100*l.Low), fmt.Sprintf("%.1f", 100*l.High),
		fmt.Sprintf("%.10g", l.Weight), fmt.Sprintf("%.10g", base.WeightedBase), fmt.Sprintf("%.1f", base.EffectiveBase),
		strconv.FormatBool(base.Small),
	}
	return append(cells, marks...)
}
