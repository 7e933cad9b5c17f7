package table

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
)

// A lineReader reads text whose lines end with LF, CRLF or CR, in any mix.
//
// As an io.Reader it ends every line with LF, which is what encoding/csv needs. It returns at most one
// line from each Read, so the caller never buffers ahead, and the lines read since beginRecord are
// exactly those of the caller's record.
type lineReader struct {
	scanner *bufio.Scanner
	number  int    // of the line last read
	text    []byte // that line, without its end

	buffer []byte // that line, with an LF
	unread []byte // the part of buffer that Read has not yet returned

	ends []string // the original line ends of the current record
	size int      // of the current record, in bytes
}

func newLineReader(text io.Reader, skip int) *lineReader {
	l := &lineReader{scanner: bufio.NewScanner(text)}
	l.scanner.Buffer(make([]byte, 64<<10), maxRecordBytes)
	l.scanner.Split(splitLine)
	for l.number < skip {
		if !l.next() {
			break
		}
		l.beginRecord()
	}
	return l
}

// splitLine is a bufio.SplitFunc that keeps the line's end in the token.
func splitLine(data []byte, atEOF bool) (advance int, token []byte, err error) {
	end := indexLineEnd(data)
	switch {
	case end < 0 && atEOF && len(data) > 0:
		return len(data), data, nil // the last line has no end
	case end < 0:
		return 0, nil, nil
	case data[end] == '\r' && end == len(data)-1 && !atEOF:
		return 0, nil, nil // more data is needed to tell CR from CRLF
	case bytes.HasPrefix(data[end:], []byte("\r\n")):
		return end + 2, data[:end+2], nil
	}
	return end + 1, data[:end+1], nil
}

// indexLineEnd returns the index of the first CR or LF, or -1. It is bytes.IndexAny, written with
// IndexByte because that scans many bytes at a time.
func indexLineEnd(data []byte) int {
	lf := bytes.IndexByte(data, '\n')
	if lf >= 0 {
		data = data[:lf]
	}
	if cr := bytes.IndexByte(data, '\r'); cr >= 0 {
		return cr
	}
	return lf
}

func (l *lineReader) beginRecord() {
	l.ends = l.ends[:0]
	l.size = 0
}

// next reads a line. If it returns false, err says why.
func (l *lineReader) next() bool {
	if !l.scanner.Scan() {
		return false
	}
	line := l.scanner.Bytes()
	l.number++
	l.size += len(line)
	l.text = bytes.TrimRight(line, "\r\n")
	end := line[len(l.text):]
	switch {
	case len(end) == 2:
		l.ends = append(l.ends, "\r\n")
	case len(end) == 1 && end[0] == '\r':
		l.ends = append(l.ends, "\r")
	default:
		l.ends = append(l.ends, "\n")
	}
	return true
}

// err returns why next failed, which is io.EOF at the end.
func (l *lineReader) err() error {
	err := l.scanner.Err()
	switch {
	case errors.Is(err, bufio.ErrTooLong):
		return fmt.Errorf("line %d is longer than the limit of %d MiB", l.number+1, maxRecordBytes>>20)
	case err != nil:
		return err
	}
	return io.EOF
}

func (l *lineReader) Read(p []byte) (int, error) {
	if len(l.unread) == 0 {
		if !l.next() {
			return 0, l.err()
		}
		if l.size > maxRecordBytes {
			firstLine := l.number - len(l.ends) + 1
			return 0, fmt.Errorf("line %d starts a row longer than the limit of %d MiB; is a quote left open?", firstLine, maxRecordBytes>>20)
		}
		l.buffer = append(l.buffer[:0], l.text...)
		l.buffer = append(l.buffer, '\n')
		l.unread = l.buffer
	}
	n := copy(p, l.unread)
	l.unread = l.unread[n:]
	return n, nil
}

// restoreLineEnds gives the line breaks inside a record's cells the form that they have in the file.
func (l *lineReader) restoreLineEnds(cells []string, firstLine int) {
	lineCount := l.number - firstLine + 1
	ends := l.ends[len(l.ends)-lineCount:]
	for i := range cells {
		if len(ends) <= 1 {
			return // the last end is the record's own, and is in no cell
		}
		var restored strings.Builder
		for piece := range strings.Lines(cells[i]) {
			text, hasBreak := strings.CutSuffix(piece, "\n")
			restored.WriteString(text)
			if hasBreak {
				restored.WriteString(ends[0])
				ends = ends[1:]
			}
		}
		cells[i] = restored.String()
	}
}
