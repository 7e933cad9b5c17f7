package ingest

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/shortlist/shortlist/cmd/shortlist/internal/table"
)

// Named returns the columns that the options ask for by name.
func (o Options) Named() []string {
	all := slices.Concat([]string{o.ID}, o.Tag, o.Tags, o.Flag, o.Number, o.Time, o.Text, o.Fold, o.Measure)
	return slices.DeleteFunc(all, func(name string) bool { return name == "" || name[0] == '#' })
}

// choose makes the fields that the options name.
func (p *Plan) choose() (err error) {
	o := p.options
	if o.ID != "" {
		if p.id, err = p.newField(o.ID, idKind); err != nil {
			return err
		}
	}
	for _, group := range []struct {
		kind  kind
		specs []string
	}{{tagKind, o.Tag}, {tagsKind, o.Tags}, {flagKind, o.Flag}, {numberKind, o.Number}, {timeKind, o.Time}, {textKind, o.Text}} {
		for _, spec := range group.specs {
			if err := p.addField(spec, group.kind); err != nil {
				return err
			}
		}
	}
	for _, name := range o.Fold {
		f, err := p.newField(name, tagKind)
		if err != nil {
			return err
		}
		if existing := p.fieldOf(f.column); existing == nil {
			p.fields = append(p.fields, f)
		} else if f = existing; f.kind != tagKind && f.kind != tagsKind {
			return fmt.Errorf("--fold %q: only tags can be folded, and this is a %s", name, f.kind)
		}
		f.fold = true
	}
	return p.chooseMeasures()
}

func (p *Plan) newField(name string, k kind) (*field, error) {
	column, called, err := p.table.Find(name)
	return &field{name: called, column: column, kind: k}, err
}

func (p *Plan) addField(spec string, k kind) error {
	f, err := p.newField(spec, k)
	// The separator may itself be an equals sign, and so may part of the name.
	if i := strings.LastIndex(spec[:max(0, len(spec)-1)], "="); k == tagsKind && err != nil && i >= 0 {
		f, err = p.newField(spec[:i], k)
		f.separator = strings.ReplaceAll(spec[i+1:], `\t`, "\t")
	}
	if err != nil {
		return err
	}
	if earlier := p.fieldOf(f.column); earlier != nil {
		return fmt.Errorf("column %s is named by --%s and again by --%s; it can be only one field", p.table.Label(f.column), earlier.kind, k)
	}
	p.fields = append(p.fields, f)
	return nil
}

func (p *Plan) fieldOf(column int) *field {
	if i := slices.IndexFunc(p.fields, func(f *field) bool { return f.column == column }); i >= 0 {
		return p.fields[i]
	}
	return nil
}

// chooseMeasures comes after the other fields, since --measures takes the rest and any other field
// can be counted as it is. Columns that share a name are one multiple-choice measure.
func (p *Plan) chooseMeasures() error {
	t, names := p.table, map[int]string{}
	for column, name := range t.Names {
		if p.options.AllMeasures && (p.id == nil || p.id.column != column) {
			names[column] = name
		}
	}
	for _, name := range p.options.Measure {
		columns, called, err := t.FindAll(name)
		if err != nil {
			return err
		}
		for _, column := range columns {
			names[column] = called
		}
	}
	for _, f := range p.fields {
		delete(names, f.column)
	}

	// Two columns with one header may be two questions or two boxes of one, so only --rename joins them.
	var repeats []error
	first := map[string]int{}
	for column := range t.Names {
		name, wanted := names[column]
		if !wanted {
			continue
		}
		if earlier, met := first[name]; !met || name == "" {
			first[name] = column
		} else if !t.Renamed(earlier) && !t.Renamed(column) {
			repeats = append(repeats, t.Repeated(earlier, column))
		}
		p.fields = append(p.fields, &field{name: name, column: column, kind: measureKind})
	}
	return errors.Join(repeats...)
}

// checkNamed refuses answers in a column that has no name.
func (p *Plan) checkNamed(f *field) error {
	if first := p.profiles[f.column].first; f.name == "" && first.Seen() {
		return fmt.Errorf("line %d has an answer in column %s, which has no name; give it one with --rename '%[2]s=NAME'",
			first.Line, table.Numbered(f.column))
	}
	return nil
}
