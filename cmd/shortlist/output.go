package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// An output is a command's standard output. It keeps its first error for the end of the command.
type output struct {
	*bufio.Writer
}

// printing adapts a command's work to cobra.
func printing(work func(cmd *cobra.Command, args []string, out output) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		out := output{bufio.NewWriter(cmd.OutOrStdout())}
		err := work(cmd, args, out)
		if flushErr := out.Flush(); err == nil {
			return flushErr
		}
		return err
	}
}

// printf writes numbers with thousands separators.
func (o output) printf(format string, args ...any) {
	_, _ = message.NewPrinter(language.English).Fprintf(o, format, args...)
}

// table writes rows in aligned columns, indented.
func (o output) table(rows [][]string) {
	w := tabwriter.NewWriter(o, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = printable(cell)
		}
		_, _ = fmt.Fprintln(w, "  "+strings.Join(cells, "\t"))
	}
	_ = w.Flush()
}

func (o output) indented(indent, text string) {
	for line := range strings.Lines(text) {
		o.printf("%s%s\n", indent, strings.TrimSuffix(line, "\n"))
	}
}

func printJSON[T any](o output, document T) error { return json.NewEncoder(o).Encode(document) }

// printable quotes a user's text if it could move the cursor or hide in a terminal.
func printable(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return r == utf8.RuneError || !unicode.IsGraphic(r) }) {
		return strconv.QuoteToGraphic(text)
	}
	return text
}

func number[N int | int64](n N) string { return message.NewPrinter(language.English).Sprint(n) }

func size[N int | int64](bytes N) string {
	if bytes < 1e6 {
		return fmt.Sprintf("%.1f kB", float64(bytes)/1e3)
	}
	return fmt.Sprintf("%.1f MB", float64(bytes)/1e6)
}

// rounded keeps three digits of a time.
func rounded(d time.Duration) time.Duration {
	unit := time.Duration(1)
	for d/unit >= 1000 {
		unit *= 10
	}
	return d.Round(unit)
}
