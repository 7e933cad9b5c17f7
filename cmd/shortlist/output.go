package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/mattn/go-runewidth"
	"github.com/spf13/cobra"
	"golang.org/x/term"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// An output is a command's standard output. Its methods return no errors: the buffer keeps the first
// one, and withOutput reports it when the command ends.
type output struct {
	*bufio.Writer
}

// withOutput returns a cobra RunE function that gives work an output, and flushes it afterwards.
func withOutput(work func(cmd *cobra.Command, args []string, out output) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		out := output{bufio.NewWriter(cmd.OutOrStdout())}
		err := work(cmd, args, out)
		flushErr := out.Flush()
		if err != nil {
			return err
		}
		return flushErr
	}
}

// printf writes numbers with thousands separators, and escapes every control character but the line break.
func (o output) printf(format string, args ...any) {
	text := message.NewPrinter(language.English).Sprintf(format, args...)
	_, _ = o.WriteString(escapeInvisible(text))
}

// table writes rows in aligned columns, indented. The columns whose indexes are in right are
// aligned at the right.
func (o output) table(rows [][]string, right ...int) {
	var widths []int
	for _, row := range rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], runewidth.StringWidth(printable(cell)))
		}
	}
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			fill := runewidth.FillRight
			if slices.Contains(right, i) {
				fill = runewidth.FillLeft
			}
			line.WriteString("  " + fill(printable(cell), widths[i]))
		}
		o.printf("%s\n", strings.TrimRight(line.String(), " "))
	}
}

func (o output) indented(indent, text string) {
	for line := range strings.Lines(text) {
		o.printf("%s%s\n", indent, strings.TrimSuffix(line, "\n"))
	}
}

// printJSON writes one line. It also escapes the control characters that JSON would let pass.
func printJSON[T any](o output, document T) error {
	text, err := json.Marshal(document)
	if err != nil {
		return err
	}
	for _, r := range string(text) {
		if visible(r) {
			_, _ = o.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			_, _ = fmt.Fprintf(o, `\u%04x`, unit)
		}
	}
	return o.WriteByte('\n')
}

// visible reports whether a character can neither move the cursor nor hide in a terminal. The two
// joiners are part of the spelling of emoji and of several scripts.
func visible(r rune) bool { return unicode.IsGraphic(r) || r == '\u200c' || r == '\u200d' }

// printable quotes a user's text unless all of it is visible.
func printable(text string) string {
	if !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool { return !visible(r) }) {
		return strconv.QuoteToGraphic(text)
	}
	return text
}

// escapeInvisible escapes the characters that are not visible, except line breaks. Whole messages pass
// through it, which covers any text that was not made printable first.
func escapeInvisible(text string) string {
	var safe strings.Builder
	for _, r := range text {
		if visible(r) || r == '\n' {
			safe.WriteRune(r)
		} else {
			safe.WriteString(strings.Trim(strconv.QuoteRuneToGraphic(r), "'"))
		}
	}
	return safe.String()
}

// isTerminal reports whether a command's input or output is one.
func isTerminal[Stream any](stream Stream) bool {
	file, ok := any(stream).(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// plural returns a count with its noun, such as "1 item" or "1,200 items".
func plural(n int, thing string) string {
	if n != 1 {
		thing += "s"
	}
	return number(n) + " " + thing
}

func number[N int | int64](n N) string { return message.NewPrinter(language.English).Sprint(n) }

func size[N int | int64](bytes N) string {
	if bytes < 1e6 {
		return fmt.Sprintf("%.1f kB", float64(bytes)/1e3)
	}
	return fmt.Sprintf("%.1f MB", float64(bytes)/1e6)
}

// rounded rounds a duration to three significant digits.
func rounded(d time.Duration) time.Duration {
	unit := time.Duration(1)
	for d/unit >= 1000 {
		unit *= 10
	}
	return d.Round(unit)
}
