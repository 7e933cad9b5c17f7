package expr

import (
	"time"

	"github.com/shortlist/shortlist/engine/internal/value"
)

// MaxFacets is the most facets in a query, and the most edges in one facet.
const MaxFacets = 1000

// A Query asks for one page.
type Query struct {
	Where *Filter
	Order Order
	After string // a cursor
	// Offset and Limit are not negative. A Limit of 0 asks for no rows.
	Offset, Limit int
	SkipTotal     bool
	Facets        []Facet
	Cap           Cap
	SortValues    bool
	// OnlyRows has the facets narrow the page without being counted, and makes no cursor.
	OnlyRows bool
}

// A Facet asks for the matches to be counted by a field's values, or by the ranges between Edges.
type Facet struct {
	Field  string
	Chosen []string
	Limit  int
	Edges  []value.Value
}

// A Cap lets through only the first Max matches with each value of Field. With Per, it counts afresh
// in each period of that length of a time order. The zero Cap is none.
type Cap struct {
	Field string
	Max   int
	Per   time.Duration
}
