package ingest

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/shortlist/shortlist/cmd/shortlist/internal/cell"
	"github.com/shortlist/shortlist/cmd/shortlist/internal/table"
)

// The engine's limits are repeated here, so that a cell that exceeds one can be reported or skipped.
const (
	maxTagBytes  = 4096
	maxTextBytes = 256 << 10
)

// A value is what one field has in the row being indexed.
type value struct {
	cells   int  // how many the row has had for the field so far, valid or not
	present bool // false if the field has no value

	// The field's kind decides which one of these is used.
	texts  []string
	number cell.Number
	time   time.Time
	flag   bool
}

// reset empties a value for the next row, keeping its memory.
func (v *value) reset() { *v = value{texts: v.texts[:0]} }

var errSecondValue = errors.New("is a second value, and only --tags, --text and --measure take several")

// addCell parses a cell into the field's value. After an error, the value has nothing from that cell.
func (f *field) addCell(v *value, c table.Cell) error {
	if c.IsObject {
		return errors.New("is an object; name a dotted path into it")
	}
	v.cells++
	if v.cells > 1 && !f.kind.multiValued {
		// There is no reason to prefer either cell, so the first is dropped too.
		v.present = false
		return errSecondValue
	}
	if err := f.kind.parse(f, v, c); err != nil {
		return err
	}
	v.present = true
	return nil
}

func parseFlag(_ *field, v *value, c table.Cell) (err error) {
	v.flag, err = cell.ParseFlag(c.Text)
	return err
}

func parseTime(f *field, v *value, c table.Cell) (err error) {
	v.time, err = cell.ParseTime(c.Text, f.dateFormat)
	return err
}

func parseNumber(f *field, v *value, c table.Cell) error {
	number, err := numberIn(c, f.decimalMark)
	if err != nil {
		return err
	}
	if f.integers && !number.Whole {
		return errors.New("was not there when the file was first read")
	}
	if !f.integers {
		if _, err := number.AsFloat(); err != nil {
			return err
		}
	}
	v.number = number
	return nil
}

// numberIn parses a cell with a decimal mark, unless it is a JSON number, whose mark is always a point.
func numberIn(c table.Cell, mark cell.Mark) (cell.Number, error) {
	if c.IsJSONNumber {
		mark = cell.Point
	}
	return cell.ParseNumber(c.Text, mark)
}

// parseText joins the cells of one row with line breaks.
func parseText(_ *field, v *value, c table.Cell) error {
	text := c.Text
	if v.present {
		text = v.texts[0] + "\n" + text
	}
	if len(text) > maxTextBytes {
		return fmt.Errorf("is longer than the limit of %d bytes for a text", maxTextBytes)
	}
	// The text is copied so that the index does not keep the rest of the line in memory.
	v.texts = append(v.texts[:0], strings.Clone(text))
	return nil
}

func parseTags(f *field, v *value, c table.Cell) error {
	// macOS stores an accent apart from its letter. The two forms look alike, so they must be one tag.
	text := strings.Clone(norm.NFC.String(c.Text))
	tags := appendPieces(v.texts, text, f.separator)
	for _, tag := range tags[len(v.texts):] {
		if len(tag) > maxTagBytes {
			return fmt.Errorf("is longer than the limit of %d bytes for a tag; --text takes more", maxTagBytes)
		}
	}
	v.texts = tags
	return nil
}
