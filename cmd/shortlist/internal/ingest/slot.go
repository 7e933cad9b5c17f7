package ingest

import (
	"errors"
	"fmt"
	"iter"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/shortlist/shortlist/cmd/shortlist/internal/cell"
	"github.com/shortlist/shortlist/cmd/shortlist/internal/table"
	"github.com/shortlist/shortlist/engine"
)

// The engine's limits, known here so that a cell past one can be named, or skipped.
const (
	maxTagBytes  = 4096
	maxTextBytes = 256 << 10
)

// A slot holds one field's value in the row being indexed.
type slot struct {
	cells  int // met so far, good or bad
	filled bool
	texts  []string
	number cell.Number
	time   time.Time
	flag   bool
}

var errSeveral = errors.New("is a second value, and only --tags, --text and --measure take several")

// read adds a cell's value to a slot. After an error the slot has none from that cell.
func (f *field) read(s *slot, c table.Cell) (err error) {
	if c.Object {
		return errors.New("is an object; name a dotted path into it")
	}
	if s.cells++; s.cells > 1 && f.kind != tagsKind && f.kind != textKind && f.kind != measureKind {
		s.filled = false // neither has the better claim
		return errSeveral
	}
	switch f.kind {
	case flagKind:
		s.flag, err = cell.ParseFlag(c.Text)
	case timeKind:
		s.time, err = cell.ParseTime(c.Text, f.calendar)
	case numberKind:
		if s.number, err = parseNumber(c, f.mark); err == nil && !f.whole {
			_, err = s.number.AsFloat()
		} else if err == nil && !s.number.Whole {
			err = errors.New("was not there when the file was first read")
		}
	case textKind:
		err = s.addText(c.Text)
	default:
		err = s.addTags(c.Text, f.separator)
	}
	s.filled = s.filled || err == nil
	return err
}

func (s *slot) addText(text string) error {
	if s.filled {
		text = s.texts[0] + "\n" + text
	}
	if len(text) > maxTextBytes {
		return fmt.Errorf("is longer than the limit of %d bytes for a text", maxTextBytes)
	}
	s.texts = append(s.texts[:0], strings.Clone(text)) // lets go of the rest of the line
	return nil
}

func (s *slot) addTags(text, separator string) error {
	// macOS stores an accent apart from its letter, and the two forms look alike.
	tags := splitList(s.texts, strings.Clone(norm.NFC.String(text)), separator)
	for _, tag := range tags[len(s.texts):] {
		if len(tag) > maxTagBytes {
			return fmt.Errorf("is longer than the limit of %d bytes for a tag; --text takes more", maxTagBytes)
		}
	}
	s.texts = tags
	return nil
}

// splitList appends the trimmed pieces of a text that are not empty.
func splitList(pieces []string, text, separator string) []string {
	if separator == "" {
		return append(pieces, text)
	}
	for piece := range strings.SplitSeq(text, separator) {
		if piece = table.Trim(piece); piece != "" {
			pieces = append(pieces, piece)
		}
	}
	return pieces
}

// An item is the row being indexed. One is used for all, since a rebuild keeps only its values.
type item struct {
	number int64 // of the row, from 1
	id     string
	slots  []slot // by field
}

// definition returns the engine's fields, which read an item's slots.
func (p *Plan) definition() (fields []engine.Field[*item]) {
	var measures []int
	for i, f := range p.fields {
		if f.kind == measureKind {
			measures = append(measures, i)
			continue
		}
		defined := f.define(i).If(func(it *item) bool { return it.slots[i].filled })
		if f.fold {
			defined = defined.Fold()
		}
		fields = append(fields, defined)
	}
	if measures == nil {
		return fields
	}
	return append(fields, engine.Dynamic("", func(it *item) iter.Seq2[string, string] {
		return func(yield func(name, answer string) bool) {
			for _, i := range measures {
				for _, answer := range it.slots[i].texts {
					if !yield(p.fields[i].name, answer) {
						return
					}
				}
			}
		}
	}))
}

func (f *field) define(i int) engine.Field[*item] {
	switch {
	case f.kind == tagKind:
		return engine.Tag(f.name, func(it *item) string { return it.slots[i].texts[0] })
	case f.kind == tagsKind:
		return engine.Tags(f.name, func(it *item) []string { return it.slots[i].texts })
	case f.kind == textKind:
		return engine.Text(f.name, func(it *item) string { return it.slots[i].texts[0] })
	case f.kind == flagKind:
		return engine.Flag(f.name, func(it *item) bool { return it.slots[i].flag })
	case f.kind == timeKind:
		return engine.Time(f.name, func(it *item) time.Time { return it.slots[i].time })
	case f.whole:
		return engine.Number(f.name, func(it *item) int64 { return it.slots[i].number.Int })
	}
	return engine.Number(f.name, func(it *item) float64 { return it.slots[i].number.Float })
}
