// Package kinds is the one table of the kinds of field. A kind that is not in it cannot be defined.
package kinds

import (
	"slices"

	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/field/collated"
	"github.com/shortlist/shortlist/engine/internal/field/counter"
	"github.com/shortlist/shortlist/engine/internal/field/dynamic"
	"github.com/shortlist/shortlist/engine/internal/field/original"
	"github.com/shortlist/shortlist/engine/internal/field/point"
	"github.com/shortlist/shortlist/engine/internal/field/score"
	"github.com/shortlist/shortlist/engine/internal/field/tag"
	"github.com/shortlist/shortlist/engine/internal/field/text"
	"github.com/shortlist/shortlist/engine/internal/field/words"
)

// All lists every kind.
var All = []*field.Kind{
	tag.One,
	tag.Many,
	tag.Flag,
	score.Number,
	score.Time,
	text.Kind,
	dynamic.Kind,
	counter.Kind,
	counter.WindowKind,
	counter.DecayKind,
	words.Kind,
	point.Kind,
	collated.Tag,
	collated.Text,
	original.Text,
	original.Words,
	original.CollatedText,
}

// ByID returns the kind that a file names by a number, or nil if there is none.
func ByID(id uint8) *field.Kind {
	return find(func(kind *field.Kind) bool { return kind.ID == id })
}

// ByName returns the first kind with a name, or nil if there is none.
func ByName(name string) *field.Kind {
	return find(func(kind *field.Kind) bool { return kind.Name == name })
}

func find(wanted func(*field.Kind) bool) *field.Kind {
	if i := slices.IndexFunc(All, wanted); i >= 0 {
		return All[i]
	}
	return nil
}
