package table

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
)

// lines reads text that ends its lines with LF, CRLF or CR, in any mix. As an io.Reader it gives them
// all an LF, and never more than one line a call, so it knows which lines the caller's record took.
type lines struct {
	scanner *bufio.Scanner
	number  int    // of the line last read
	text    []byte // that line, without its end

	unread []byte
	buffer []byte
	ends   []string // of the lines of the record under way
	size   int      // of that record
}

func newLines(text io.Reader, skip int) *lines {
	l := &lines{scanner: bufio.NewScanner(text)}
	l.scanner.Buffer(make([]byte, 64<<10), maxRecordBytes)
	l.scanner.Split(splitLine)
	for l.number < skip && l.next() {
		l.beginRecord()
	}
	return l
}

// splitLine keeps the line's end in the token.
func splitLine(data []byte, atEOF bool) (advance int, token []byte, err error) {
	end := bytes.IndexByte(data, '\n') + 1
	if cr := bytes.IndexByte(data[:cmp.Or(end, len(data))], '\r'); cr >= 0 {
		end = cr + 1
	}
	switch {
	case atEOF && len(data) > 0 && (end == 0 || end == len(data)):
		end = len(data)
	case end == 0, data[end-1] == '\r' && end == len(data):
		return 0, nil, nil
	case data[end-1] == '\r' && data[end] == '\n':
		end++
	}
	return end, data[:end], nil
}

func (l *lines) beginRecord() { l.ends, l.size = l.ends[:0], 0 }

func (l *lines) next() bool {
	if !l.scanner.Scan() {
		return false
	}
	line := l.scanner.Bytes()
	l.number, l.size, l.text = l.number+1, l.size+len(line), bytes.TrimRight(line, "\r\n")
	switch end := line[len(l.text):]; {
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
func (l *lines) err() error {
	switch err := l.scanner.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return fmt.Errorf("line %d is longer than the limit of %d MiB", l.number+1, maxRecordBytes>>20)
	case err != nil:
		return err
	}
	return io.EOF
}

func (l *lines) Read(p []byte) (int, error) {
	if len(l.unread) == 0 {
		if !l.next() {
			return 0, l.err()
		}
		if l.size > maxRecordBytes {
			return 0, fmt.Errorf("line %d starts a row longer than the limit of %d MiB; is a quote left open?", l.number-len(l.ends)+1, maxRecordBytes>>20)
		}
		l.buffer = append(append(l.buffer[:0], l.text...), '\n')
		l.unread = l.buffer
	}
	n := copy(p, l.unread)
	l.unread = l.unread[n:]
	return n, nil
}

// restoreEnds gives the line breaks inside a record's cells the form that they have in the file.
func (l *lines) restoreEnds(cells []string, firstLine int) {
	ends := l.ends[len(l.ends)-1-(l.number-firstLine):]
	for i := 0; i < len(cells) && len(ends) > 1; i++ {
		var restored strings.Builder
		for piece := range strings.Lines(cells[i]) {
			text, broken := strings.CutSuffix(piece, "\n")
			if restored.WriteString(text); broken {
				restored.WriteString(ends[0])
				ends = ends[1:]
			}
		}
		cells[i] = restored.String()
	}
}
