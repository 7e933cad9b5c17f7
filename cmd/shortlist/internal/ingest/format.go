package ingest

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/shortlist/shortlist/cmd/shortlist/internal/cell"
)

// The two formats of numbers and the two of dates, as a cell.Detector numbers them.
const (
	decimalPoint = 0
	decimalComma = 1

	dayFirst   = 0
	monthFirst = 1
)

// decimalMark returns the mark of a number format, unless the user has given one.
func (p *Plan) decimalMark(format int) cell.Mark {
	switch {
	case p.options.Decimal != 0:
		return p.options.Decimal
	case format == decimalComma:
		return cell.Comma
	}
	return cell.Point
}

// dateFormat returns how to parse dates in a format, unless the user has given an order.
func (p *Plan) dateFormat(format int) cell.DateFormat {
	switch {
	case p.options.DateOrder != "":
		return cell.DateFormat{Order: p.options.DateOrder, ShortYears: true}
	case format == monthFirst:
		return cell.DateFormat{Order: cell.MonthFirst}
	}
	return cell.DateFormat{Order: cell.DayFirst}
}

// A locale says which formats are needed by some cell, in any field of the file. A file is written in
// one locale, so a column whose own cells are ambiguous follows the other columns if they agree.
type locale struct {
	decimalPoint, decimalComma bool
	dayFirst, monthFirst       bool
}

func (p *Plan) detectLocale() locale {
	var file locale
	for _, f := range p.fields {
		column := p.profiles[f.column]
		if f.kind == numberKind {
			file.decimalPoint = file.decimalPoint || column.numbers.Needs(decimalPoint)
			file.decimalComma = file.decimalComma || column.numbers.Needs(decimalComma)
		}
		if f.kind == timeKind {
			file.dayFirst = file.dayFirst || column.times.Needs(dayFirst)
			file.monthFirst = file.monthFirst || column.times.Needs(monthFirst)
		}
	}
	return file
}

// resolveFormats gives each field one format, or returns an error that says which flag would.
func (p *Plan) resolveFormats() error {
	if len(p.fields) == 0 {
		return errors.New("it has no column to index")
	}
	file := p.detectLocale()
	for _, f := range p.fields {
		if f.kind.resolve != nil {
			if err := f.kind.resolve(p, f, file); err != nil {
				return err
			}
		}
		if err := p.checkNamed(f); err != nil {
			return err
		}
	}
	return nil
}

func (p *Plan) resolveNumberFormat(f *field, file locale) error {
	if err := p.checkUnit(f.column); err != nil {
		return err
	}
	format, err := p.numberFormat(f.column, file)
	if err != nil {
		return err
	}
	f.decimalMark = p.decimalMark(format)
	f.integers = !p.profiles[f.column].hasFraction[format]
	return nil
}

// checkUnit refuses a column whose numbers cannot be compared.
func (p *Plan) checkUnit(column int) error {
	c := p.profiles[column]
	other := c.otherUnit
	if c.unit == "%" {
		other = cmp.Or(other, c.firstWithoutUnit)
	}
	if other.Seen() {
		return fmt.Errorf("%s has another unit than %.200q on line %d; convert them to one, or index the column with --tag",
			p.describeCell(column, other), c.firstWithUnit.Text, c.firstWithUnit.Line)
	}
	if c.unit != "" {
		p.note("Column %s is read as numbers without their unit, as in %.200q; --tag would keep it.", p.table.Label(column), c.firstWithUnit.Text)
	}
	return nil
}

// suggestsDecimalPoint reports whether the file's own format is evidence for a decimal point. People
// who write a decimal comma separate cells with semicolons or tabs.
func (p *Plan) suggestsDecimalPoint() bool { return p.table.JSON || p.table.Delimiter == ',' }

// numberFormat returns decimalPoint or decimalComma for a column.
func (p *Plan) numberFormat(column int, file locale) (int, error) {
	numbers := &p.profiles[column].numbers
	needsPoint := numbers.FirstNeeding[decimalPoint]
	needsComma := numbers.FirstNeeding[decimalComma]
	ambiguous := numbers.FirstAmbiguous
	// A single cell such as 1,25 among cells such as 1,234 is as likely to be a typing mistake.
	loneComma := numbers.Needing[decimalComma] == 1 && !strings.Contains(needsComma.Text, ".")
	switch {
	case numbers.Conflicting():
		return 0, fmt.Errorf("%s needs a decimal point, and %.200q on line %d a decimal comma; say which is right with --decimal . or --decimal ,",
			p.describeCell(column, needsPoint), needsComma.Text, needsComma.Line)
	case loneComma && ambiguous.Seen() && p.suggestsDecimalPoint():
		return 0, fmt.Errorf("%s alone needs a decimal comma, which would make a fraction of %.200q on line %d; say which is right with --decimal . or --decimal ,",
			p.describeCell(column, needsComma), ambiguous.Text, ambiguous.Line)
	case needsComma.Seen():
		p.note("Column %s is read with a decimal comma, as %q on line %d needs.", p.table.Label(column), needsComma.Text, needsComma.Line)
		return decimalComma, nil
	case numbers.Ambiguous():
		return p.numberFormatFromFile(column, file)
	}
	return decimalPoint, nil
}

// numberFormatFromFile decides for a column whose own cells are ambiguous, from the rest of the file.
func (p *Plan) numberFormatFromFile(column int, file locale) (int, error) {
	ambiguous := p.profiles[column].numbers.FirstAmbiguous
	withComma := p.profiles[column].firstWithComma
	othersUsePoint := file.decimalPoint && !file.decimalComma
	othersUseComma := file.decimalComma && !file.decimalPoint
	noSignOfComma := !file.decimalComma && !withComma.Seen()
	switch {
	case othersUsePoint && p.table.Delimiter != ';':
		return decimalPoint, nil
	case othersUseComma && !p.suggestsDecimalPoint():
		p.note("Column %s is read with a decimal comma, like the file's other numbers.", p.table.Label(column))
		return decimalComma, nil
	case noSignOfComma && p.suggestsDecimalPoint():
		p.note("In column %s, %q is read with a decimal point; if it separates thousands, give --decimal ,", p.table.Label(column), ambiguous.Text)
		return decimalPoint, nil
	}
	return 0, fmt.Errorf("%s may have a decimal mark or a separator of thousands, and no other cell tells; name the decimal mark with --decimal . or --decimal ,",
		p.describeCell(column, cmp.Or(withComma, ambiguous)))
}

func (p *Plan) resolveDateFormat(f *field, file locale) error {
	times := &p.profiles[f.column].times
	if times.Conflicting() {
		needsMonth := times.FirstNeeding[monthFirst]
		return fmt.Errorf("%s has the day first, and %.200q on line %d the month; say which is right with --date-order dmy or --date-order mdy",
			p.describeCell(f.column, times.FirstNeeding[dayFirst]), needsMonth.Text, needsMonth.Line)
	}
	if !times.Ambiguous() {
		f.dateFormat = p.dateFormat(times.Format())
		return nil
	}
	switch {
	case file.dayFirst && !file.monthFirst:
		f.dateFormat = p.dateFormat(dayFirst)
	case file.monthFirst && !file.dayFirst:
		f.dateFormat = p.dateFormat(monthFirst)
	default:
		return fmt.Errorf("%s may have the day or the month first, and no other cell tells; give --date-order dmy or --date-order mdy",
			p.describeCell(f.column, times.FirstAmbiguous))
	}
	p.note("Column %s is read as %s, like the file's other dates; --date-order says otherwise.", p.table.Label(f.column), f.dateFormat.Order)
	return nil
}
