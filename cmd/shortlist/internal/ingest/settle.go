package ingest

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
)

// settle gives each field its one reading, or says which flag would.
func (p *Plan) settle() error {
	if len(p.fields) == 0 {
		return errors.New("it has no column to index")
	}
	// A file is written in one locale, so a column may lean on the others if they agree.
	var marksMet, ordersMet [2]bool
	for _, f := range p.fields {
		c := p.profiles[f.column]
		for reading := range 2 {
			marksMet[reading] = marksMet[reading] || f.kind == numberKind && c.numbers.Only[reading].Seen()
			ordersMet[reading] = ordersMet[reading] || f.kind == timeKind && c.times.Only[reading].Seen()
		}
	}
	for _, f := range p.fields {
		var err error
		switch c := p.profiles[f.column]; f.kind {
		case numberKind:
			err = p.settleNumber(f, c, marksMet)
		case timeKind:
			err = p.settleTime(f, c, ordersMet)
		case tagsKind:
			if !c.listed {
				f.separator = cmp.Or(f.separator, ",")
			}
		}
		if err = cmp.Or(err, p.checkNamed(f)); err != nil {
			return err
		}
	}
	if ids := p.ids; ids.notSigned.Seen() && ids.notUnsigned.Seen() && 2*ids.numeric > ids.count {
		p.note("The ids are text, and are ordered as text, because %s is not a plain integer.", p.at(p.id.column, ids.notSigned))
	}
	return nil
}

func (p *Plan) settleNumber(f *field, c *profile, met [2]bool) error {
	trial, t := &c.numbers, p.table
	reading := trial.Reading()
	// Those who write a decimal comma separate cells with semicolons or tabs.
	pointCountry := t.JSON || t.Delimiter == ','
	switch {
	case trial.Mixed():
		return fmt.Errorf("%s needs a decimal point, and %.200q on line %d a decimal comma; say which is right with --decimal . or --decimal ,",
			p.at(f.column, trial.Only[0]), trial.Only[1].Text, trial.Only[1].Line)
	case pointCountry && trial.Needing[1] == 1 && trial.Differs.Seen() && !strings.Contains(trial.Only[1].Text, "."): // as likely a slip
		return fmt.Errorf("%s alone needs a decimal comma, which would make a fraction of %.200q on line %d; say which is right with --decimal . or --decimal ,",
			p.at(f.column, trial.Only[1]), trial.Differs.Text, trial.Differs.Line)
	case reading == 1:
		p.note("Column %s is read with a decimal comma, as %q on line %d needs.", t.Label(f.column), trial.Only[1].Text, trial.Only[1].Line)
	case !trial.Open():
	case met == [2]bool{true, false} && t.Delimiter != ';':
	case met == [2]bool{false, true} && !pointCountry:
		reading = 1
		p.note("Column %s is read with a decimal comma, like the file's other numbers.", t.Label(f.column))
	case !met[1] && !c.hasComma.Seen() && pointCountry:
		p.note("In column %s, %q is read with a decimal point; if it separates thousands, give --decimal ,", t.Label(f.column), trial.Differs.Text)
	default:
		return fmt.Errorf("%s may have a decimal mark or a separator of thousands, and no other cell tells; name the decimal mark with --decimal . or --decimal ,",
			p.at(f.column, cmp.Or(c.hasComma, trial.Differs)))
	}
	f.mark, f.whole = cmp.Or(p.options.Decimal, marks[reading]), !c.fractions[reading]
	return nil
}

func (p *Plan) settleTime(f *field, c *profile, met [2]bool) error {
	trial := &c.times
	reading := trial.Reading()
	switch {
	case trial.Mixed():
		return fmt.Errorf("%s has the day first, and %.200q on line %d the month; say which is right with --date-order dmy or --date-order mdy",
			p.at(f.column, trial.Only[0]), trial.Only[1].Text, trial.Only[1].Line)
	case !trial.Open():
	case met[0] == met[1]:
		return fmt.Errorf("%s may have the day or the month first, and no other cell tells; give --date-order dmy or --date-order mdy",
			p.at(f.column, trial.Differs))
	default:
		if met[1] {
			reading = 1
		}
		p.note("Column %s is read as %s, like the file's other dates; --date-order says otherwise.", p.table.Label(f.column), p.calendar(reading).Order)
	}
	f.calendar = p.calendar(reading)
	return nil
}
