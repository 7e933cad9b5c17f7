package harmony

import (
	"cmp"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/sorted"
)

// A Source is an answer that a link has brought into a result, and what it was counted for. The values
// are empty where any answer to the field counted.
type Source struct {
	Field, Value       string
	ForField, ForValue string
}

// Sources collects the sources of one query. The zero Sources has none.
type Sources struct {
	list []Source
}

// Add notes those of some answers that count for a value of a measure only through a link.
func (s *Sources) Add(m *Measure, key sorted.Key, answers []Answer) {
	for _, answer := range answers {
		if answer.Key == key && answer.Field.Name == m.Name {
			continue
		}
		s.list = append(s.list, Source{
			Field:    answer.Field.Name,
			Value:    value.OfTag(answer.Key).String(),
			ForField: m.Name,
			ForValue: value.OfTag(key).String(),
		})
	}
}

// addFields notes that any answer to the measure's other fields counts for it.
func (s *Sources) addFields(m *Measure) {
	for _, f := range m.Fields {
		if f.Name != m.Name {
			s.list = append(s.list, Source{Field: f.Name, ForField: m.Name})
		}
	}
}

// Sorted returns the distinct sources, in order of what they were counted for.
func (s *Sources) Sorted() []Source {
	slices.SortFunc(s.list, func(a, b Source) int {
		return cmp.Or(
			cmp.Compare(a.ForField, b.ForField),
			cmp.Compare(a.ForValue, b.ForValue),
			cmp.Compare(a.Field, b.Field),
			cmp.Compare(a.Value, b.Value),
		)
	})
	s.list = slices.Compact(s.list)
	return s.list
}
