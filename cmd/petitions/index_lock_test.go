package main

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Two calls that overlapped could write an older row over a newer one. Racing them shows that too
// seldom, so this looks at the lock itself, from the clock that is read along with the rows.
func TestCatchingUpReadsRowsUnderItsLock(t *testing.T) {
	f := newFixture(t)
	require.NoError(t, f.store.addSignature(t.Context(), f.openPetitions()[0], "a"))
	var held []bool
	f.store.now = func() time.Time {
		free := f.index.mu.TryLock()
		if held = append(held, !free); free {
			f.index.mu.Unlock()
		}
		return f.now()
	}
	require.NoError(t, f.index.catchUp(t.Context()))
	assert.Equal(t, []bool{true}, held)
}
