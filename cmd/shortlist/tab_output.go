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
		out.printf("%s (base %d)\n", printable(r.field), r.Base)
		bars(out, r.Counts, r.Base)
	} else {
		out.printf("%s by %s (base %d)\n", printable(r.field), printable(r.by), r.Base)
	}
	columns := map[string][]reportLine{}
	for _, line := range r.Counts {
		columns[line.By] = append(columns[line.By], line)
	}
	for _, column := range r.Bases {
		out.printf("\n%s (base %d)\n", printable(column.Value), column.Count)
		bars(out, columns[column.Value], r.Base)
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

// bars draws a bar for each line, leaving room for counts up to largest. The value comes last, where
// neither a long one nor wide characters can break the alignment.
func bars(out output, lines []reportLine, largest int) {
	const barWidth = 25
	countWidth := len(number(largest))
	partialBlocks := []string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"} // by eighths of a character
	for _, line := range lines {
		eighths := max(1, 8*barWidth*line.Count/line.base)
		bar := strings.Repeat("█", eighths/8) + partialBlocks[eighths%8]
		text := fmt.Sprintf("  %*s %5.1f%% %-*s %s\n", countWidth, number(line.Count), line.percent(), barWidth, bar, printable(line.Value))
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
	for _, l := range r.Counts {
		percent := strconv.FormatFloat(l.percent(), 'f', 1, 64)
		row := append(labels(l.Value, l.By), strconv.Itoa(l.Count), strconv.Itoa(l.base), percent)
		rows = append(rows, row)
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
