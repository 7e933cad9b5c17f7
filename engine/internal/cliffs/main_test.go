package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// A run fails if any two plans disagree.
func TestPlansAgreeInASmallHunt(t *testing.T) {
	var out strings.Builder
	require.NoError(t, run(t.Context(), settings{items: 40_000, queries: 100, seed: 1, worst: 1}, &out))
	require.Contains(t, out.String(), "100 queries on 40000 items")
}
