package ingest

import (
	"iter"

	"github.com/shortlist/shortlist/engine"
)

// An item is the row being indexed. One item is reused for every row, which is safe because a rebuild
// keeps only the values that it reads from it.
type item struct {
	number int64   // of the row, from 1
	id     string  // the text of the id column, if there is one
	values []value // in the order of Plan.fields
}

// engineFields returns the collection's definition, whose getters read an item's values.
func (p *Plan) engineFields() []engine.Field[*item] {
	var fields []engine.Field[*item]
	var measures []int
	for i, f := range p.fields {
		if f.kind == measureKind {
			measures = append(measures, i)
		}
		if f.kind.define == nil { // Measures and the halves of points are defined together, below.
			continue
		}
		defined := f.kind.define(f, i).If(func(it *item) bool { return it.values[i].present })
		if f.fold {
			defined = defined.Fold()
		}
		if f.kind.folded && !p.options.NoOriginals {
			defined = defined.KeepOriginal()
		}
		fields = append(fields, defined)
	}
	for _, pt := range p.points {
		fields = append(fields, pt.define())
	}
	if len(measures) > 0 {
		fields = append(fields, p.defineMeasures(measures))
	}
	return fields
}

// defineMeasures returns the one dynamic field that holds the fields at some indexes of p.fields.
func (p *Plan) defineMeasures(indexes []int) engine.Field[*item] {
	return engine.Dynamic("", func(it *item) iter.Seq2[string, string] {
		return func(yield func(name, answer string) bool) {
			for _, i := range indexes {
				for _, answer := range it.values[i].texts {
					if !yield(p.fields[i].name, answer) {
						return
					}
				}
			}
		}
	})
}
