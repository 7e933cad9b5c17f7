package schema

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/shortlist/shortlist/engine/internal/value"
)

// comparedBytes is how much of two names is compared, which bounds the quadratic work of editDistance.
const comparedBytes = 64

// Nearest returns the known name that was most likely meant by another, and reports whether it is alike.
//
// It prefers a name that a slip or two of the keys would explain, then the shortest that has the typed name as
// a whole word, then the shortest that contains it, and otherwise the one that is the fewest edits away.
func Nearest(name string, known []string) (nearest string, alike bool) {
	typed := strings.ToLower(name[:min(len(name), value.MaxLength)])
	best := likeness{class: unlike, distance: math.MaxInt}
	for _, candidate := range known {
		l := likenessOf(typed, strings.ToLower(candidate))
		if l.class < best.class || l.class == best.class && l.distance < best.distance {
			nearest = candidate
			best = l
		}
	}
	return nearest, best.class != unlike
}

// The classes of likeness, the closest first.
const (
	mistyped = iota
	wholeWord
	contained
	unlike
)

type likeness struct {
	class, distance int
}

func likenessOf(typed, candidate string) likeness {
	const shortestContained = 3
	edits := editDistance(afterCommonPrefix(typed, candidate))
	separates := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	switch {
	case edits <= min(len(typed)/3, 1+len(typed)/8):
		return likeness{mistyped, edits}
	case len(typed) < shortestContained || !strings.Contains(candidate, typed):
		return likeness{unlike, edits}
	case slices.Contains(strings.FieldsFunc(candidate, separates), typed):
		return likeness{wholeWord, len(candidate)}
	}
	return likeness{contained, len(candidate)}
}

// afterCommonPrefix returns some letters of two names, from where they first differ. The questions of a
// survey often share a long start.
func afterCommonPrefix(a, b string) (_, _ []rune) {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	return []rune(a[:min(len(a), comparedBytes)]), []rune(b[:min(len(b), comparedBytes)])
}

// editDistance counts insertions, deletions, replacements and swaps of neighbours.
func editDistance(a, b []rune) int {
	// These are the last three rows of the usual table.
	older := make([]int, len(b)+1)
	previous := make([]int, len(b)+1)
	current := make([]int, len(b)+1)
	for j := range current {
		current[j] = j
	}
	for i := range a {
		older, previous, current = previous, current, older
		current[0] = i + 1
		for j := range b {
			edits := previous[j]
			if a[i] != b[j] {
				edits = 1 + min(edits, previous[j+1], current[j])
			}
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				edits = min(edits, older[j-1]+1)
			}
			current[j+1] = edits
		}
	}
	return current[len(b)]
}
