package aggregate

import (
	"slices"
	"strings"

	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/fold"
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/engine/internal/value"
)

// Suggest returns the commonest values of a tag that start with a prefix, among a node's rows.
// A limit of 0 means all.
func (c *Counter) Suggest(n *match.Node, f field.Field, prefix string, limit int) []ValueCount {
	if words, ok := f.Plain().(field.Completer); ok {
		return c.complete(n, words, prefix, limit)
	}
	tags := f.Tags()
	values := tags.Postings()
	b := n.Env().Borrow()
	defer n.Env().Release(b)
	b.Rows = appendStarting(b.Rows, f, prefix)
	top := commonest(c.countBySets(n, values, !tags.MultiValued(), b.Rows, limit), &values.Values, limit)
	return withText(top, &values.Values)
}

// appendStarting fills an empty list with the codes of a tag's values that start with a prefix.
func appendStarting(codes []uint32, f field.Field, prefix string) []uint32 {
	if suggester, ok := f.Reader.(field.Suggester); ok {
		return suggester.AppendStarting(codes, prefix)
	}
	if f.Fold {
		// Folding trims spaces, but one at the end of a prefix counts. A mark after it keeps it.
		prefix = strings.TrimSuffix(fold.Tag(prefix+"|"), "|")
	}
	values := f.Tags().Postings()
	for _, span := range value.TagsStarting(prefix) {
		codes = values.AppendCodes(codes, span)
	}
	return slices.DeleteFunc(codes, func(code uint32) bool {
		return !strings.HasPrefix(textOf(values.Values.Key(code)), prefix)
	})
}

// complete is Suggest for words.
func (c *Counter) complete(n *match.Node, words field.Completer, text string, limit int) []ValueCount {
	b := n.Env().Borrow()
	defer n.Env().Release(b)
	b.Rows = words.AppendCompletions(b.Rows, text)
	dictionary := &words.Postings().Values
	top := commonest(c.countBySets(n, words.Postings(), false, b.Rows, limit), dictionary, limit)
	counts := make([]ValueCount, len(top))
	for i, counted := range top {
		counts[i] = ValueCount{Value: strings.Clone(dictionary.Key(counted.code).S), Count: counted.count}
	}
	return counts
}
