package ingest

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/shortlist/shortlist/cmd/shortlist/internal/table"
)

// ColumnNames returns the columns that the options ask for by name, and not by number.
func (o Options) ColumnNames() []string {
	names := []string{o.ID}
	for _, kind := range Kinds {
		names = append(names, o.Columns[kind]...)
	}
	for _, argument := range o.Points {
		_, columns := splitPoint(argument)
		names = append(names, columns...)
	}
	names = slices.Concat(names, o.Fold, o.Measure)
	return slices.DeleteFunc(names, func(name string) bool { return name == "" || name[0] == '#' })
}

// chooseFields finds the id column, and makes the fields that the options name.
func (p *Plan) chooseFields() error {
	if p.options.ID != "" {
		column, _, err := p.table.Find(p.options.ID)
		if err != nil {
			return err
		}
		p.idColumn = column
	}
	for _, kind := range Kinds {
		for _, argument := range p.options.Columns[kind] {
			if err := p.addField(argument, kind); err != nil {
				return err
			}
		}
	}
	for _, argument := range p.options.Points {
		if err := p.addPoint(argument); err != nil {
			return err
		}
	}
	for _, name := range p.options.Fold {
		if err := p.foldField(name); err != nil {
			return err
		}
	}
	return p.chooseMeasures()
}

// newField returns the field that the argument of a kind's flag asks for.
func (p *Plan) newField(argument string, kind *Kind) (*field, error) {
	// The whole argument is tried first, because a column's name may contain an equals sign.
	column, name, err := p.table.Find(argument)
	separator := ""
	if err != nil && kind.separated {
		if before, after, found := cutSeparator(argument); found {
			column, name, err = p.table.Find(before)
			separator = after
		}
	}
	if err != nil {
		return nil, err
	}
	return &field{name: name, column: column, kind: kind, separator: separator}, nil
}

// cutSeparator splits COL=SEP at its last equals sign. The final byte is not searched, because the
// separator may itself be an equals sign.
func cutSeparator(argument string) (name, separator string, found bool) {
	searched := argument[:max(0, len(argument)-1)]
	i := strings.LastIndex(searched, "=")
	if i < 0 {
		return "", "", false
	}
	return argument[:i], strings.ReplaceAll(argument[i+1:], `\t`, "\t"), true
}

func (p *Plan) addField(argument string, kind *Kind) error {
	f, err := p.newField(argument, kind)
	if err != nil {
		return err
	}
	if earlier := p.fieldOf(f.column); earlier != nil {
		return fmt.Errorf("column %s is named by --%s and again by --%s; it can be only one field",
			p.table.Label(f.column), earlier.kind.Flag, kind.Flag)
	}
	p.fields = append(p.fields, f)
	return nil
}

// foldField makes a column's field ignore case. A column that no other flag names becomes a tag.
func (p *Plan) foldField(name string) error {
	tag, err := p.newField(name, tagKind)
	if err != nil {
		return err
	}
	f := p.fieldOf(tag.column)
	if f == nil {
		f = tag
		p.fields = append(p.fields, f)
	}
	if !f.kind.foldable {
		return fmt.Errorf("--fold %q: only tags can be folded, and this is a %s", name, f.kind.Flag)
	}
	f.fold = true
	return nil
}

// fieldOf returns a column's field, or nil if it has none.
func (p *Plan) fieldOf(column int) *field {
	for _, f := range p.fields {
		if f.column == column {
			return f
		}
	}
	return nil
}

// chooseMeasures makes a field of each column that is a measure. Columns that share a name are one
// multiple-choice measure. It must run after the other fields are chosen; see measures.
func (p *Plan) chooseMeasures() error {
	measures, err := p.measures()
	if err != nil {
		return err
	}
	t := p.table
	var repeats []error
	firstColumn := map[string]int{} // by name
	for column := range t.Names {
		f := measures[column]
		if f == nil {
			continue
		}
		p.fields = append(p.fields, f)
		name := f.name
		earlier, repeated := firstColumn[name]
		if !repeated || name == "" {
			firstColumn[name] = column
			continue
		}
		// Two columns with one header may be two questions, or two tick boxes of one question. So they
		// are joined only if --rename gave them that name.
		if !t.Renamed(earlier) && !t.Renamed(column) {
			repeats = append(repeats, t.DuplicateNameError(earlier, column))
		}
	}
	return errors.Join(repeats...)
}

// measures returns a field for each column that is to be a measure. It leaves out the columns that
// already have a field: --measures takes only the rest, and any other field can be counted as it is.
func (p *Plan) measures() (map[int]*field, error) {
	measures := map[int]*field{}
	for column, name := range p.table.Names {
		if p.options.AllMeasures && column != p.idColumn {
			measures[column] = &field{name: name, column: column, kind: measureKind}
		}
	}
	for _, argument := range p.options.Measure {
		columns, name, err := p.table.FindAll(argument)
		before, separator, hasSeparator := cutSeparator(argument)
		if err == nil {
			separator = ""
		} else if hasSeparator {
			columns, name, err = p.table.FindAll(before)
		}
		if err != nil {
			return nil, err
		}
		for _, column := range columns {
			measures[column] = &field{name: name, column: column, kind: measureKind, separator: separator}
		}
	}
	for _, f := range p.fields {
		delete(measures, f.column)
	}
	return measures, nil
}

// checkNamed refuses answers in a column that has no name.
func (p *Plan) checkNamed(f *field) error {
	if first := p.profiles[f.column].first; f.name == "" && first.Seen() {
		return fmt.Errorf("line %d has an answer in column %s, which has no name; give it one with --rename '%[2]s=NAME'",
			first.Line, table.Numbered(f.column))
	}
	return nil
}
