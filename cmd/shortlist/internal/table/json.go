package table

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/tidwall/gjson"
)

// findPaths reads the whole file for its columns, since any record may bring a new one.
func (t *Table) findPaths(ctx context.Context) error {
	l := t.layout
	hasCSVFlags := l.Delimiter != "" || l.HeaderRows != Auto || l.FooterRows != Auto || l.NoQuotes
	if hasCSVFlags {
		return errors.New("it is JSON, so --delimiter, --header-rows, --footer-rows and --no-quotes do not apply; --format csv reads it as CSV")
	}
	t.columnOfPath = map[string]int{}
	var firstRecordErr error
	for record, err := range t.Records(ctx) {
		if err != nil {
			return err
		}
		if firstRecordErr == nil {
			firstRecordErr = record.Err
		}
	}
	if len(t.Names) == 0 {
		return errors.Join(errors.New("no record has a key"), firstRecordErr)
	}
	return nil
}

func (t *Table) jsonRecords(yield func(Record) bool) (err error) {
	start, err := t.start()
	if err != nil {
		return err
	}
	forEachText := t.jsonLines
	if bytes.HasPrefix(start, []byte("[")) && jsonStart.Match(start) {
		forEachText = t.jsonArray
	}
	var record Record
	readErr := forEachText(func(line int, text []byte) bool {
		record = Record{Line: line, Cells: record.Cells[:0]}
		switch {
		case !json.Valid(text):
			cause := json.Unmarshal(text, new(struct{})) // unlike json.Valid, it says what is wrong
			record.Err = fmt.Errorf("line %d is not one JSON object: %w", line, cause)
		case text[0] != '{':
			record.Err = fmt.Errorf("line %d is not a JSON object", line)
		default:
			err = t.flatten(&record, "", gjson.ParseBytes(text), 0, false)
		}
		return err == nil && yield(record)
	})
	return errors.Join(err, readErr)
}

func (t *Table) jsonLines(yield func(line int, text []byte) bool) error {
	l := newLineReader(t.text(), t.layout.SkipLines)
	for l.next() {
		l.beginRecord()
		text := bytes.TrimSpace(l.text)
		if len(text) == 0 {
			continue
		}
		if !yield(l.number, text) {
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
	// The decoder reads ahead, so lines are counted in a copy of its input, up to the end of each record.
	var uncounted bytes.Buffer
	var countedBytes int64
	line := 1 // on which the last record ended
	newline := []byte("\n")

	// The limit starts again after each record.
	limited := &io.LimitedReader{R: io.TeeReader(t.text(), &uncounted), N: maxRecordBytes}
	decoder := json.NewDecoder(limited)
	_, err := decoder.Token() // the opening bracket
	for err == nil && decoder.More() {
		var text json.RawMessage
		err = decoder.Decode(&text)
		if err != nil {
			break
		}
		limited.N = maxRecordBytes
		consumed := uncounted.Next(int(decoder.InputOffset() - countedBytes))
		countedBytes = decoder.InputOffset()
		line += bytes.Count(consumed, newline)
		firstLine := line - bytes.Count(text, newline)
		if !yield(firstLine, text) {
			return nil
		}
	}
	if err == nil {
		_, err = decoder.Token() // the closing bracket
	}
	switch {
	case limited.N == 0:
		return fmt.Errorf("after line %d: a record is longer than the limit of %d MiB", line, maxRecordBytes>>20)
	case err != nil:
		return fmt.Errorf("after line %d: the array of records is broken or cut short: %w", line, err)
	case decoder.More():
		return fmt.Errorf("after line %d: there is more after the array of records", line)
	}
	return nil
}
