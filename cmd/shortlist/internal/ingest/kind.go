package ingest

import (
	"time"

	"github.com/shortlist/shortlist/cmd/shortlist/internal/table"
	"github.com/shortlist/shortlist/engine"
)

// A Kind is one way to index a column: the flag that asks for it, how its cells are parsed, and the
// engine field that it makes. To add a kind, add it to [Kinds].
type Kind struct {
	// Flag is the name of the flag, and Usage is its help text.
	Flag, Usage string

	multiValued bool // a row may have several cells for the field, as a JSON array gives
	separated   bool // the flag takes COL=SEP
	foldable    bool // --fold applies
	folded      bool // the engine folds its text, and can keep the original too

	// parse adds a cell to the field's value. If it fails, it adds nothing.
	parse func(f *field, v *value, c table.Cell) error
	// define returns the engine field, which reads the value at index i of an item.
	define func(f *field, i int) engine.Field[*item]

	// A kind that can be written in several formats has either or both of these. The first pass calls
	// observe with each cell. Then resolve stores the format in the field, or says which flag would.
	observe func(p *Plan, column *profile, line int, c table.Cell)
	resolve func(p *Plan, f *field, file locale) error
}

// Kinds lists the kinds that make one field of one column. The help lists their flags in this order,
// and a collection has its fields in this order.
var Kinds = []*Kind{tagKind, tagsKind, flagKind, numberKind, timeKind, textKind, wordsKind}

var tagKind = &Kind{
	Flag:     "tag",
	Usage:    "a `COL`umn with one value a row",
	foldable: true,
	parse:    parseTags,
	define: func(f *field, i int) engine.Field[*item] {
		return engine.Tag(f.name, func(it *item) string { return it.values[i].texts[0] })
	},
}

var tagsKind = &Kind{
	Flag:        "tags",
	Usage:       "a column of lists, as `COL[=SEP]`; the separator is a comma unless given",
	multiValued: true,
	separated:   true,
	foldable:    true,
	resolve:     (*Plan).resolveSeparator,
	parse:       parseTags,
	define: func(f *field, i int) engine.Field[*item] {
		return engine.Tags(f.name, func(it *item) []string { return it.values[i].texts })
	},
}

var flagKind = &Kind{
	Flag:  "flag",
	Usage: "a `COL`umn of true or false",
	parse: parseFlag,
	define: func(f *field, i int) engine.Field[*item] {
		return engine.Flag(f.name, func(it *item) bool { return it.values[i].flag })
	},
}

var numberKind = &Kind{
	Flag:    "number",
	Usage:   "a `COL`umn of numbers",
	observe: (*Plan).observeNumber,
	resolve: (*Plan).resolveNumberFormat,
	parse:   parseNumber,
	define: func(f *field, i int) engine.Field[*item] {
		if f.integers {
			return engine.Number(f.name, func(it *item) int64 { return it.values[i].number.Int })
		}
		return engine.Number(f.name, func(it *item) float64 { return it.values[i].number.Float })
	},
}

var timeKind = &Kind{
	Flag:    "time",
	Usage:   "a `COL`umn of dates or times, in UTC unless they say otherwise",
	observe: (*Plan).observeTime,
	resolve: (*Plan).resolveDateFormat,
	parse:   parseTime,
	define: func(f *field, i int) engine.Field[*item] {
		return engine.Time(f.name, func(it *item) time.Time { return it.values[i].time })
	},
}

var textKind = &Kind{
	Flag:        "text",
	Usage:       "a `COL`umn of text, to search with ~",
	folded:      true,
	multiValued: true,
	parse:       parseText,
	define: func(f *field, i int) engine.Field[*item] {
		return engine.Text(f.name, func(it *item) string { return it.values[i].texts[0] })
	},
}

var wordsKind = &Kind{
	Flag:        "words",
	Usage:       "a `COL`umn of text, to search by its words with --search or =~",
	folded:      true,
	multiValued: true,
	resolve:     (*Plan).resolveLanguage,
	parse:       parseText,
	define: func(f *field, i int) engine.Field[*item] {
		return engine.Words(f.name, func(it *item) string { return it.values[i].texts[0] }).Language(f.language)
	},
}

// measureKind is not among the Kinds and has no define, because all the measures of a table share one
// dynamic field, and several columns may share one measure. See chooseMeasures and defineMeasures.
var measureKind = &Kind{
	Flag:        "measure",
	multiValued: true,
	observe:     (*Plan).observeSample,
	resolve:     (*Plan).resolveTickBoxes,
	parse:       parseTags,
}
