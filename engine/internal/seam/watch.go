package seam

import (
	"slices"
	"strings"

	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/watch"
)

// Question returns the key and the interest of a query, given its filter, its order and its stamp in the view.
func (v View) Question(stamp string, where *expr.Filter, order expr.Order) (key string, interest watch.Interest) {
	digestOfQuery, _, _ := strings.Cut(stamp, ".")
	interest = watch.InterestOf(v.Version, v.Collection.Feeds(), where)
	if slices.ContainsFunc(order, func(key expr.Key) bool { return key.Kind == expr.ByRelevance }) {
		interest = interest.WithEveryItem()
	}
	return digestOfQuery, interest
}
