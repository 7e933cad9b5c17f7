package schema

import (
	"math"
	"strings"

	"github.com/shortlist/shortlist/engine/internal/value"
)

// comparedBytes is how much of two names is compared, which bounds the quadratic work of editDistance.
const comparedBytes = 64

// Nearest returns the first of the known names that takes the fewest edits to become name.
func Nearest(name string, known []string) string {
	typed := strings.ToLower(name[:min(len(name), value.MaxLength)])
	nearest := ""
	fewest := math.MaxInt
	for _, candidate := range known {
		edits := editDistance(afterCommonPrefix(typed, strings.ToLower(candidate)))
		if edits < fewest {
			nearest = candidate
			fewest = edits
		}
	}
	return nearest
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
