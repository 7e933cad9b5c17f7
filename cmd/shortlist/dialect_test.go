package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"golang.org/x/text/unicode/norm"
	"pgregory.net/rapid"

	"github.com/shortlist/shortlist/engine"
)

// A dialect is one way to save a table.
type dialect struct {
	delimiter, lineEnd, dates string
	yesNo                     [2]string
	numbers                   language.Tag
	above                     []string
	encoding                  string
	shout, pad, quoteAll      bool
	gaps, decomposed, ragged  bool
}

func drawDialect(t *rapid.T) dialect {
	one := func(label string, choices ...string) string { return rapid.SampledFrom(choices).Draw(t, label) }
	either := func(label string) bool { return rapid.Bool().Draw(t, label) }
	return dialect{
		delimiter: one("delimiter", ",", ";", "\t", "|"), lineEnd: one("line end", "\n", "\r\n", "\r"),
		dates:    one("dates", time.DateOnly, "02/01/2006", "1/2/2006", "2.1.2006 15:04", "2006/01/02", "2 Jan 2006", "Monday, January 2, 2006 3:04 PM", "02-Jan-2006", time.RFC1123Z),
		yesNo:    rapid.SampledFrom([][2]string{{"true", "false"}, {"Yes", "No"}, {"1", "0"}, {"TRUE", "FALSE"}, {"t", "f"}}).Draw(t, "flags"),
		numbers:  language.MustParse(one("numbers", "en", "de", "fr", "de-CH", "en-IN")),
		above:    rapid.SampledFrom([][]string{nil, {"Sales, by item"}, {"Sales", ""}, {"Report", "Exported:|2026-01-01", ""}, {"Item|||Sale||"}}).Draw(t, "above"),
		encoding: one("encoding", "plain", "marked", "utf-16le", "utf-16be"),
		shout:    either("upper case"), pad: either("padding"), quoteAll: either("quotes"), gaps: either("gaps"),
		decomposed: either("decomposed"), ragged: either("empty column"),
	}
}

func (d dialect) line(cells ...string) string {
	for i, cell := range cells {
		if d.pad {
			cell = " " + cell + " "
		}
		if d.quoteAll || strings.ContainsAny(cell, d.delimiter+"\"\n") {
			cell = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
		}
		cells[i] = cell
	}
	if d.ragged {
		cells = append(cells, "")
	}
	return strings.Join(cells, d.delimiter) + d.lineEnd
}

// write returns a file, and what each field should then hold for each row.
func (d dialect) write(t *rapid.T, random *rand.Rand) (file string, want map[string][][]string) {
	for _, title := range d.above {
		file += d.line(strings.Split(title, "|")...)
	}
	header := "sku,name,price,count,sold out,added"
	if d.shout {
		header = strings.ToUpper(header)
	}
	file, want = file+d.line(strings.Split(header, ",")...), map[string][][]string{}
	for row := range 3 + random.IntN(20) {
		name := []string{"Café", `5" disk`, "a, b; c", "two\nlines", "東京", "x|y"}[random.IntN(6)]
		cents, count, sold := random.IntN(1e9)-1e8, random.IntN(1e5), random.IntN(2)
		added := time.Date(1990+random.IntN(40), time.Month(1+random.IntN(12)), 1+random.IntN(28), 0, 0, 0, 0, time.UTC)
		if row == 2 { // what tells the reading of these columns
			count, added = 1_234_567, time.Date(2020, 1, 31, 0, 0, 0, 0, time.UTC)
		}
		price, printer := float64(cents)/100, message.NewPrinter(d.numbers)
		file += d.line(strconv.Itoa(row), name, printer.Sprintf("%.2f", price), printer.Sprint(count), d.yesNo[sold], added.Format(d.dates))
		if d.gaps {
			file += []string{"", d.lineEnd, d.line("", "", "", "", "", "")}[random.IntN(3)]
		}
		for field, value := range map[string]string{
			"name": name, "price": fmt.Sprint(price), "count": fmt.Sprint(count), "sold out": fmt.Sprint(sold == 0), "added": added.Format(time.RFC3339),
		} {
			want[field] = append(want[field], []string{value})
		}
	}
	if d.decomposed {
		file = norm.NFD.String(file)
	}
	if d.encoding == "marked" {
		file = "\ufeff" + file
	} else if d.encoding != "plain" {
		var err error
		file, err = unicode.UTF16(d.encoding == "utf-16le", unicode.UseBOM).NewEncoder().String(file)
		require.NoError(t, err)
	}
	return file, want
}

func TestEveryDialectGivesTheSameIndex(t *testing.T) {
	path, database := filepath.Join(t.TempDir(), "f.csv"), filepath.Join(t.TempDir(), "f.db")
	rapid.Check(t, func(t *rapid.T) {
		file, want := drawDialect(t).write(t, rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)))
		require.NoError(t, os.WriteFile(path, []byte(file), 0o600))
		var output strings.Builder
		require.Zero(t, run(t.Context(), []string{
			"build", path, "--db", database, "--id", "sku", "--tag", "name", "--number", "price", "--number", "count", "--flag", "sold out", "--time", "added",
		}, &output, &output), "%s\n%s", &output, file)

		db, err := engine.Open(database, engine.ReadOnly())
		require.NoError(t, err)
		defer func() { require.NoError(t, db.Close()) }()
		view, err := db.View("items")
		require.NoError(t, err)
		page, err := view.Find(t.Context(), engine.Query{Limit: 100})
		require.NoError(t, err)
		for field, values := range want {
			got, err := view.Values(t.Context(), field, page.IDs...)
			require.NoError(t, err)
			require.Equal(t, values, got, file)
		}
	})
}
