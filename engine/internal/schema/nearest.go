package schema

import (
	"math"
	"strings"

	"github.com/shortlist/shortlist/engine/internal/value"
)

// Nearest returns the first of the known names that takes the fewest edits to become name.
func Nearest(name string, known []string) string {
	typed := strings.ToLower(name[:min(len(name), value.MaxLength)])
	nearest, fewest := "", math.MaxInt
	for _, candidate := range known {
		if edits := distance(differing(typed, strings.ToLower(candidate))); edits < fewest {
			nearest, fewest = candidate, edits
		}
	}
	return nearest
}

// differing returns some letters of two names from where they part: a survey's questions can share a
// long start. The cut bounds the quadratic work of distance.
func differing(a, b string) (_, _ []rune) {
	const most = 64
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	return []rune(a[:min(len(a), most)]), []rune(b[:min(len(b), most)])
}

// distance counts insertions, deletions, replacements and swaps of neighbours.
func distance(a, b []rune) int {
	older, previous, current := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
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
