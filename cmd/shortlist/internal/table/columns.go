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

// Columns are the names of a table's columns, by place.
type Columns struct {
	Names   []string
	renamed map[int]bool
}

// Numbered returns the name by which any column can be called.
func Numbered(place int) string { return "#" + strconv.Itoa(place+1) }

// Label returns a column's name for a message.
func (c *Columns) Label(place int) string {
	if place >= len(c.Names) || c.Names[place] == "" {
		return Numbered(place)
	}
	return fmt.Sprintf("%.200q", c.Names[place])
}

// Renamed reports whether the user has named a column.
func (c *Columns) Renamed(place int) bool { return c.renamed[place] }

var columnRange = regexp.MustCompile(`^#(\d+)(?:-#?(\d+))?$`)

// Rename carries out "#N=NAME" or "#N-M=NAME".
func (c *Columns) Rename(spec string) error {
	columns, name, _ := strings.Cut(spec, "=")
	ends := columnRange.FindStringSubmatch(strings.TrimSpace(columns))
	if name = tidyName(name); ends == nil || name == "" {
		return errors.New("write '#N=NAME', or '#N-M=NAME' for a range of columns")
	}
	first, _ := strconv.Atoi(ends[1]) // too large a number comes out as the largest
	last, _ := strconv.Atoi(cmp.Or(ends[2], ends[1]))
	if first < 1 || first > last || last > len(c.Names) {
		return fmt.Errorf("the columns are #1 to #%d", len(c.Names))
	}
	if c.renamed == nil {
		c.renamed = map[int]bool{}
	}
	for place := first - 1; place < last; place++ {
		c.Names[place], c.renamed[place] = name, true
	}
	return nil
}

func tidyName(name string) string { return norm.NFC.String(strings.TrimSpace(name)) }

func sameName(a, b string) bool {
	loose := func(name string) string { return strings.Join(strings.Fields(tidyName(name)), " ") }
	return strings.EqualFold(loose(a), loose(b))
}

// Find returns the place of the one column with a name, and what to call it.
func (c *Columns) Find(name string) (place int, called string, err error) {
	places, called, err := c.FindAll(name)
	if err != nil {
		return 0, "", err
	} else if len(places) > 1 {
		return 0, "", c.Repeated(places[0], places[1])
	}
	return places[0], called, nil
}

// FindAll returns the places of the columns with a name, or of column #N. Case and spacing matter
// only to tell two apart. They are called as they were asked for, so that one command gives one index
// however the header is written.
func (c *Columns) FindAll(name string) (places []int, called string, err error) {
	name = tidyName(name)
	exact := slices.Contains(c.Names, name)
	for place, header := range c.Names {
		if !exact && Numbered(place) == name {
			return []int{place}, cmp.Or(header, name), nil
		} else if header == name || !exact && sameName(header, name) {
			places = append(places, place)
		}
	}
	if places == nil {
		return nil, "", fmt.Errorf("no column is named %q; the columns are %.60q", name, c.Names[:min(len(c.Names), 100)])
	}
	return places, name, nil
}

// Repeated returns the error for two columns with one name.
func (c *Columns) Repeated(first, second int) error {
	return fmt.Errorf("the columns %s and %s are both named %s; give one another name with --rename '%[2]s=NAME'",
		Numbered(first), Numbered(second), c.Label(first))
}
