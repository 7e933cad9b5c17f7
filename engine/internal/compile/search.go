package compile

import (
	"hash/fnv"
	"slices"
	"strings"

	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/engine/internal/order"
)

// A search is one Match filter of the query, with its words looked up.
type search struct {
	field.Search
	filter *expr.Filter
	fields []field.Field
	or     *expr.Filter // the Compiler's at the time
}

// match returns the node for a Match filter. Unless the filter is negated, it counts towards the relevance.
func (c *Compiler) match(f *expr.Filter) (*match.Node, error) {
	fields, weights, err := c.SearchedFields(f.Search)
	if err != nil {
		return nil, err
	}
	found, err := fields[0].Kind.Indexer.(field.Searcher).Search(c.Env, f.Search, fields, weights)
	if err != nil {
		return nil, err
	}
	if !c.negated {
		c.searches = append(c.searches, search{Search: found, filter: f, fields: fields, or: c.or})
	}
	return found.Node(), nil
}

// SearchedFields returns the fields of a search in order of name, with their weights. There is at least one.
func (c *Compiler) SearchedFields(s *expr.Search) (fields []field.Field, weights []float64, err error) {
	named := s.Fields
	if len(named) == 0 {
		for _, def := range c.Version.Schema.Fields {
			if def.Kind.Ranked {
				named = append(named, expr.Term{Field: def.Name, Weight: 1})
			}
		}
		slices.SortFunc(named, func(a, b expr.Term) int { return strings.Compare(a.Field, b.Field) })
	}
	if len(named) == 0 {
		return nil, nil, fault.Query("cannot search for words: the collection has no words field")
	}
	for _, n := range named {
		f, err := c.Version.Field(n.Field)
		if err != nil {
			return nil, nil, err
		}
		if !f.Kind.Ranked {
			return nil, nil, fault.Query("cannot search for words in %q, a %s field: it takes a words field", n.Field, f.Kind)
		}
		fields = append(fields, f)
		weights = append(weights, n.Weight)
	}
	return fields, weights, nil
}

// relevanceKey returns the key for the searches of the filter that has been compiled.
func (c *Compiler) relevanceKey() order.Key {
	var scorers []order.Scorer
	var ors []*expr.Filter
	alternatives := map[*expr.Filter][]order.Alternative{}
	digest := fnv.New64a()
	for _, s := range c.searches {
		scorer := s.Scorer()
		if scorer == nil {
			continue
		}
		digest.Write([]byte(s.filter.String()))
		for _, f := range s.fields {
			digest.Write([]byte(f.Name + "\x00" + f.Params))
		}
		if s.or == nil {
			scorers = append(scorers, scorer)
			continue
		}
		if alternatives[s.or] == nil {
			ors = append(ors, s.or)
		}
		alternatives[s.or] = append(alternatives[s.or], order.Alternative{Scorer: scorer, Matches: s.Node().Prepare()})
	}
	for _, or := range ors {
		scorers = append(scorers, order.AnyOf(alternatives[or]))
	}
	return order.OfRelevance(scorers, digest.Sum64())
}
