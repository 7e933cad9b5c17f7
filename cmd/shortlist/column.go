package main

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/shortlist/shortlist/engine"
)

// A row is an item's place in the file, from 0. The getters look its values up in the columns.
type row int

// A column is the cells of one column that the user asked for.
type column struct {
	name  string
	place int
	cells []string
	lines *[]int // of each row
}

// parseCells reads every cell that is not empty.
func parseCells[V any](c *column, parse func(string) (V, error)) ([]V, error) {
	values := make([]V, len(c.cells))
	for r, cell := range c.cells {
		if cell == "" {
			continue
		}
		var err error
		if values[r], err = parse(cell); err != nil {
			return nil, c.errorAt(row(r), err)
		}
	}
	return values, nil
}

func (c *column) errorAt(r row, cause error) error {
	return fmt.Errorf("line %d, column %q: %.200q %w", (*c.lines)[r], c.name, c.cells[r], cause)
}

// parsedField returns a field over the parsed cells, with no value where a cell is empty.
func parsedField[V any](c *column, parse func(string) (V, error), kind func(string, func(row) V) engine.Field[row]) (engine.Field[row], error) {
	values, err := parseCells(c, parse)
	return kind(c.name, func(r row) V { return values[r] }).If(func(r row) bool { return c.cells[r] != "" }), err
}

func (c *column) tag() engine.Field[row] {
	return engine.Tag(c.name, func(r row) string { return c.cells[r] })
}

func (c *column) text() engine.Field[row] {
	return engine.Text(c.name, func(r row) string { return c.cells[r] })
}

func (c *column) tags(separator string) engine.Field[row] {
	return engine.Tags(c.name, func(r row) []string {
		pieces := strings.Split(c.cells[r], separator)
		for i, piece := range pieces {
			pieces[i] = strings.TrimSpace(piece)
		}
		return pieces
	})
}

func (c *column) flag() (engine.Field[row], error) {
	return parsedField(c, parseFlag, engine.Flag[row])
}

func (c *column) time() (engine.Field[row], error) {
	return parsedField(c, parseTime, engine.Time[row])
}

// number keeps a column of integers exact, and reads any other as floats.
func (c *column) number() (engine.Field[row], error) {
	if field, err := parsedField(c, parseInteger, engine.Number[row, int64]); err == nil {
		return field, nil
	}
	return parsedField(c, parseFloat, engine.Number[row, float64])
}

func parseInteger(cell string) (int64, error) { return strconv.ParseInt(cell, 10, 64) }

var decimal = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)

func parseFloat(cell string) (float64, error) {
	f, err := strconv.ParseFloat(cell, 64)
	switch {
	case err != nil || !decimal.MatchString(cell):
		return 0, errors.New("is not a number such as 1234.5")
	case math.Abs(f) >= 1<<53 && !strings.ContainsAny(cell, ".eE"):
		return 0, errors.New("would be rounded: a column is exact only if all its cells are signed 64-bit integers")
	}
	return f, nil
}

func parseFlag(cell string) (bool, error) {
	switch strings.ToLower(cell) {
	case "true", "t", "yes", "y", "1":
		return true, nil
	case "false", "f", "no", "n", "0":
		return false, nil
	}
	return false, errors.New("is not true, false, yes, no, 1 or 0")
}

func parseTime(cell string) (time.Time, error) {
	cell = strings.Replace(cell, " ", "T", 1)
	for _, layout := range [...]string{
		time.DateOnly, time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04:05Z07", "2006-01-02T15:04", "2006-01-02T15:04Z07:00",
		"2006-01", "2006",
	} {
		if t, err := time.Parse(layout, cell); err == nil {
			return t, nil
		}
	}
	return time.Time{}, errors.New("is not a time such as 2026-01-31 or 2026-01-31T09:30:00Z")
}

// checkIDs refuses an id that is missing or repeated.
func (c *column) checkIDs() error {
	seen := make(map[string]row, len(c.cells))
	for r, cell := range c.cells {
		if cell == "" {
			return c.errorAt(row(r), errors.New("is empty, and every row needs an id"))
		}
		if earlier, repeated := seen[cell]; repeated {
			return c.errorAt(row(r), fmt.Errorf("is also the id on line %d", (*c.lines)[earlier]))
		}
		seen[cell] = row(r)
	}
	return nil
}

// parseID reads an integer that is written the one way that keeps the id exact, so not "007".
func parseID(cell string) (int64, error) {
	id, err := parseInteger(cell)
	if err == nil && strconv.FormatInt(id, 10) != cell {
		err = strconv.ErrSyntax
	}
	return id, err
}
