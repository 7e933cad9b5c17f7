package seam

import (
	"strings"

	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/watch"
)

// Question returns the key and the interest of a query, given its filter and its stamp in the view.
func (v View) Question(stamp string, where *expr.Filter) (key string, interest watch.Interest) {
	digestOfQuery, _, _ := strings.Cut(stamp, ".")
	return digestOfQuery, watch.InterestOf(v.Version, v.Collection.Feeds(), where)
}
