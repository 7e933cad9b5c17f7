package table

import (
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
)

const maxDepth = 100

// flatten adds a JSON value to a record, as one cell for each plain value inside it. A cell's column is
// its dotted path. The elements of an array, at any depth, share the array's path.
func (t *Table) flatten(r *Record, path string, value gjson.Result, depth int, inArray bool) (err error) {
	if depth > maxDepth {
		r.Err = fmt.Errorf("line %d is nested deeper than the limit of %d", r.Line, maxDepth)
		return nil
	}
	// An empty array is treated like null: it gives no cell, but its path is still a column.
	if value.Type != gjson.JSON || isEmptyArray(value) {
		return t.addPlainValue(r, path, value, inArray)
	}

	if value.IsObject() && depth > 0 {
		if column, known := t.columnOfPath[path]; known {
			r.Cells = append(r.Cells, Cell{Column: column, Text: value.Raw, IsObject: true})
		}
	}
	value.ForEach(func(key, inner gjson.Result) bool {
		switch {
		case value.IsArray():
			err = t.flatten(r, path, inner, depth+1, true)
		case depth == 0:
			err = t.flatten(r, key.Str, inner, depth+1, inArray)
		default:
			err = t.flatten(r, path+"."+key.Str, inner, depth+1, inArray)
		}
		return err == nil
	})
	return err
}

func isEmptyArray(value gjson.Result) bool {
	return value.IsArray() && strings.TrimSpace(value.Raw[1:]) == "]"
}

// addPlainValue adds a cell for a string, a number or a boolean. Null and "" give no cell.
func (t *Table) addPlainValue(r *Record, path string, value gjson.Result, inArray bool) error {
	column, err := t.columnFor(path, r.Line)
	if err != nil {
		return err
	}
	isNumber := value.Type == gjson.Number
	text := value.Str
	if isNumber || value.IsBool() {
		text = value.Raw
	}
	if t.hasInvalidBytes(text) {
		return t.encodingError(r.Line, t.Label(column), text)
	}
	if text != "" {
		r.Cells = append(r.Cells, Cell{Column: column, Text: text, IsJSONNumber: isNumber, InArray: inArray})
	}
	return nil
}

// columnFor returns the column of a path, and adds one if the path is new.
func (t *Table) columnFor(path string, line int) (int, error) {
	if column, known := t.columnOfPath[path]; known {
		return column, nil
	}
	column := len(t.Names)
	if column == maxColumns {
		return 0, fmt.Errorf("line %d brings the file past the limit of %d different paths", line, maxColumns)
	}
	if t.hasInvalidBytes(path) {
		return 0, t.encodingError(line, Numbered(column), path)
	}
	path = strings.Clone(path) // so that the table does not keep the whole line in memory
	t.columnOfPath[path] = column
	t.Names = append(t.Names, normalizeName(path))
	return column, nil
}
