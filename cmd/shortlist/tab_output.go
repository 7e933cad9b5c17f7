package main

import (
	"encoding/csv"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// chart draws a bar for each count: one chart, or one for each column of a cross-tab.
func (r report) chart(out output) {
	if r.by == "" {
		out.printf("%s (%s)\n", printable(r.field), baseText(r.Base, r.sample))
		r.bars(out, r.Counts)
	} else {
		out.printf("%s by %s (%s)\n", printable(r.field), printable(r.by), baseText(r.Base, r.sample))
	}
	columns := map[string][]reportLine{}
	for _, line := range r.Counts {
		columns[line.By] = append(columns[line.By], line)
	}
	for j, column := range r.Bases {
		name := printable(column.Value)
		if r.sample != nil {
			name = columnLetter(j) + ": " + name
		}
		out.printf("\n%s (%s)\n", name, baseText(column.Count, column.sample))
		r.bars(out, columns[column.Value])
	}
	if r.sample != nil {
		r.explainEstimates(out)
	}
	if len(r.Sources) > 0 {
		out.printf("\nLinks added:\n")
	}
	for _, s := range r.Sources {
		out.printf("  %s as %s\n", answerText(s.Field, s.Value), answerText(s.ForField, s.ForValue))
	}
}

func answerText(field, value string) string {
	if value == "" {
		return printable(field)
	}
	return printable(field) + ": " + printable(value)
}

// bars draws a bar for each line. The value comes last, where neither a long one nor wide characters can
// break the alignment.
func (r report) bars(out output, lines []reportLine) {
	const barWidth = 25
	countWidth := len(number(r.Base))
	partialBlocks := []string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"} // by eighths of a character
	for _, line := range lines {
		figures := fmt.Sprintf("%*s %5.1f%%", countWidth, number(line.Count), line.percent())
		label := printable(line.Value)
		eighths := max(min(line.Count, 1), 8*barWidth*line.Count/line.base)
		if line.share != nil {
			figures += fmt.Sprintf(" [%5.1f, %5.1f]", 100*line.Low, 100*line.High)
			eighths = int(8 * barWidth * line.Share)
			if len(line.Above) > 0 {
				label += "  ▲ " + r.letters(line.Above)
			}
		}
		bar := strings.Repeat("█", eighths/8) + partialBlocks[eighths%8]
		text := fmt.Sprintf("  %s %-*s %s\n", figures, barWidth, bar, label)
		out.printf("%s", text)
	}
}

func (r report) writeCSV(out output) error {
	labels := func(value, by string) []string {
		if r.by == "" {
			return []string{escapeFormula(value)}
		}
		return []string{escapeFormula(value), escapeFormula(by)}
	}
	rows := [][]string{append(labels(r.field, r.by), "count", "base", "percent")}
	rows[0] = append(rows[0], r.estimateHeadings()...)
	for _, l := range r.Counts {
		percent := strconv.FormatFloat(l.percent(), 'f', 1, 64)
		row := append(labels(l.Value, l.By), strconv.Itoa(l.Count), strconv.Itoa(l.base), percent)
		rows = append(rows, append(row, r.estimateCells(l)...))
	}
	return csv.NewWriter(out).WriteAll(rows)
}

var (
	negativeNumber = regexp.MustCompile(`^-\d+(\.\d+)?$`)
	// A spreadsheet that expects semicolons starts a new cell after each one, even inside quotes.
	formulaStart = regexp.MustCompile(`(^|;)([\pZ"]*[-=+@－＝＋＠])`)
)

// escapeFormula returns text that no spreadsheet takes for a formula, and no terminal for a command.
func escapeFormula(text string) string {
	if negativeNumber.MatchString(text) {
		return text
	}
	return formulaStart.ReplaceAllString(printable(text), "$1'$2")
}
