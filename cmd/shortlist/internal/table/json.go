package table

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/tidwall/gjson"
)

const maxDepth = 100

// findPaths reads the whole file for its columns, since any record may bring a new one.
func (t *Table) findPaths(ctx context.Context) error {
	if l := t.layout; l.Delimiter != "" || l.HeaderRows != Auto || l.FooterRows != Auto || l.NoQuotes {
		return errors.New("it is JSON, so --delimiter, --header-rows, --footer-rows and --no-quotes do not apply; --format csv reads it as CSV")
	}
	t.places = map[string]int{}
	var flaw error
	for record, err := range t.Records(ctx) {
		if err != nil {
			return err
		} else if flaw == nil {
			flaw = record.Flaw
		}
	}
	if len(t.Names) == 0 {
		return errors.Join(errors.New("no record has a key"), flaw)
	}
	return nil
}

func (t *Table) jsonRecords(yield func(Record) bool) (err error) {
	start, err := t.start()
	if err != nil {
		return err
	}
	each := t.jsonLines
	if bytes.HasPrefix(start, []byte("[")) && jsonStart.Match(start) {
		each = t.jsonArray
	}
	var record Record
	readErr := each(func(line int, text []byte) bool {
		record = Record{Line: line, Cells: record.Cells[:0]}
		switch {
		case !json.Valid(text):
			record.Flaw = fmt.Errorf("line %d is not one JSON object: %w", line, json.Unmarshal(text, new(struct{})))
		case text[0] != '{':
			record.Flaw = fmt.Errorf("line %d is not a JSON object", line)
		default:
			err = t.flatten(&record, "", gjson.ParseBytes(text), 0, false)
		}
		return err == nil && yield(record)
	})
	return errors.Join(err, readErr)
}

func (t *Table) jsonLines(yield func(line int, text []byte) bool) error {
	l := newLines(t.text(), t.layout.SkipLines)
	for ; l.next(); l.beginRecord() {
		if text := bytes.TrimSpace(l.text); len(text) > 0 && !yield(l.number, text) {
			return nil
		}
	}
	if err := l.err(); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

// jsonArray reads a file that is one array of records.
func (t *Table) jsonArray(yield func(line int, text []byte) bool) error {
	var ahead bytes.Buffer // what the decoder has read past the last record
	room := &io.LimitedReader{R: io.TeeReader(t.text(), &ahead), N: maxRecordBytes}
	decoder, line, offset := json.NewDecoder(room), 1, int64(0)
	_, err := decoder.Token()
	for err == nil && decoder.More() {
		var text json.RawMessage
		if err = decoder.Decode(&text); err != nil {
			break
		}
		line += bytes.Count(ahead.Next(int(decoder.InputOffset()-offset)), []byte("\n"))
		if offset, room.N = decoder.InputOffset(), maxRecordBytes; !yield(line-bytes.Count(text, []byte("\n")), text) {
			return nil
		}
	}
	if err == nil {
		_, err = decoder.Token()
	}
	switch {
	case room.N == 0:
		return fmt.Errorf("after line %d: a record is longer than the limit of %d MiB", line, maxRecordBytes>>20)
	case err != nil:
		return fmt.Errorf("after line %d: the array of records is broken or cut short: %w", line, err)
	case decoder.More():
		return fmt.Errorf("after line %d: there is more after the array of records", line)
	}
	return nil
}

// flatten adds the values under a path. Those of an array, at any depth, share its path.
func (t *Table) flatten(r *Record, path string, value gjson.Result, depth int, listed bool) (err error) {
	if depth > maxDepth {
		r.Flaw = fmt.Errorf("line %d is nested deeper than the limit of %d", r.Line, maxDepth)
		return nil
	}
	if value.Type == gjson.JSON && strings.TrimSpace(value.Raw[1:]) != "]" {
		if place, known := t.places[path]; known && depth > 0 && value.IsObject() {
			r.Cells = append(r.Cells, Cell{Column: place, Text: value.Raw, Object: true})
		}
		value.ForEach(func(key, inner gjson.Result) bool {
			innerPath := path
			if value.IsObject() && depth == 0 {
				innerPath = key.Str
			} else if value.IsObject() {
				innerPath += "." + key.Str
			}
			err = t.flatten(r, innerPath, inner, depth+1, listed || value.IsArray())
			return err == nil
		})
		return err
	}

	place, known := t.places[path]
	if !known {
		if place = len(t.Names); place == maxColumns {
			return fmt.Errorf("line %d brings the file past the limit of %d different paths", r.Line, maxColumns)
		} else if t.undecoded(path) {
			return t.encodingError(r.Line, Numbered(place), path)
		}
		path = strings.Clone(path) // lets go of the line
		t.places[path], t.Names = place, append(t.Names, tidyName(path))
	}
	text := value.Str
	if value.Type == gjson.Number || value.IsBool() {
		text = value.Raw
	}
	if t.undecoded(text) {
		return t.encodingError(r.Line, t.Label(place), text)
	} else if text != "" {
		r.Cells = append(r.Cells, Cell{Column: place, Text: text, Literal: value.Type == gjson.Number, Listed: listed})
	}
	return nil
}
