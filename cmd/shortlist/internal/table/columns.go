package table

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Columns are the names of a table's columns, in order. A column is identified by its index, from 0.
type Columns struct {
	Names   []string
	renamed map[int]bool
}

// Numbered returns the name "#N", which refers to a column whatever its header says.
func Numbered(column int) string { return "#" + strconv.Itoa(column+1) }

// Label returns a column's name for a message.
func (c *Columns) Label(column int) string {
	if column >= len(c.Names) || c.Names[column] == "" {
		return Numbered(column)
	}
	return fmt.Sprintf("%.200q", c.Names[column])
}

// Renamed reports whether the user has named a column.
func (c *Columns) Renamed(column int) bool { return c.renamed[column] }

var columnRange = regexp.MustCompile(`^#(\d+)(?:-#?(\d+))?$`)

// Rename carries out "#N=NAME" or "#N-M=NAME".
func (c *Columns) Rename(spec string) error {
	columns, name, _ := strings.Cut(spec, "=")
	name = normalizeName(name)
	ends := columnRange.FindStringSubmatch(strings.TrimSpace(columns))
	if ends == nil || name == "" {
		return errors.New("write '#N=NAME', or '#N-M=NAME' for a range of columns")
	}
	// For a number that is too large, Atoi returns the largest int, which the next test refuses.
	first, _ := strconv.Atoi(ends[1])
	last, _ := strconv.Atoi(cmp.Or(ends[2], ends[1]))
	if first < 1 || first > last || last > len(c.Names) {
		return fmt.Errorf("the columns are #1 to #%d", len(c.Names))
	}
	if c.renamed == nil {
		c.renamed = map[int]bool{}
	}
	for column := first - 1; column < last; column++ {
		c.Names[column] = name
		c.renamed[column] = true
	}
	return nil
}

func normalizeName(name string) string { return norm.NFC.String(strings.TrimSpace(name)) }

// sameName compares names, ignoring case and differences in spacing.
func sameName(a, b string) bool {
	loose := func(name string) string { return strings.Join(strings.Fields(normalizeName(name)), " ") }
	return strings.EqualFold(loose(a), loose(b))
}

// Find is like FindAll, but it fails unless exactly one column has the name.
func (c *Columns) Find(name string) (column int, fieldName string, err error) {
	columns, fieldName, err := c.FindAll(name)
	if err != nil {
		return 0, "", err
	}
	if len(columns) > 1 {
		return 0, "", c.DuplicateNameError(columns[0], columns[1])
	}
	return columns[0], fieldName, nil
}

// FindAll returns the columns with a name, or column #N, and the name to give their field.
//
// Case and spacing are ignored, unless some column has exactly that name. The field's name is spelled
// as it was asked for, so that one command gives the same index however the header is written.
func (c *Columns) FindAll(name string) (columns []int, fieldName string, err error) {
	name = normalizeName(name)
	hasExactMatch := slices.Contains(c.Names, name)
	for column, header := range c.Names {
		if !hasExactMatch && Numbered(column) == name {
			return []int{column}, cmp.Or(header, name), nil
		}
		if header == name || (!hasExactMatch && sameName(header, name)) {
			columns = append(columns, column)
		}
	}
	if columns == nil {
		return nil, "", fmt.Errorf("no column is named %q; the columns are %.60q", name, c.Names[:min(len(c.Names), 100)])
	}
	return columns, name, nil
}

// DuplicateNameError returns the error for two columns with one name.
func (c *Columns) DuplicateNameError(first, second int) error {
	return fmt.Errorf("the columns %s and %s are both named %s; give one another name with --rename '%[2]s=NAME'",
		Numbered(first), Numbered(second), c.Label(first))
}
