package main

import (
	"io"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
)

func TestAShortSoakAgreesWithItsModel(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes ten times as long under the race detector")
	}
	var out strings.Builder
	c := config{items: 1000, steps: 120, pause: 5 * time.Millisecond, rebuild: 100 * time.Millisecond}
	reports, err := run(t.Context(), c, filepath.Join(t.TempDir(), "soak.db"), &out)
	require.NoError(t, err)
	require.Len(t, reports, reportCount)
	assert.Equal(t, 1+reportCount, strings.Count(out.String(), "\n"))

	last := reports[reportCount-1]
	assert.EqualValues(t, 120*batch, last.replaced)
	assert.Positive(t, last.joined)
	assert.Positive(t, last.lists)
	assert.Positive(t, last.misses)
}

func TestTheAuditFindsAStrayWrite(t *testing.T) {
	for want, stray := range map[string]func(*soak) error{
		"fits no step": func(s *soak) error { return s.posts.Delete(100) },
		"by votes": func(s *soak) error {
			return s.posts.Update(func(tx *engine.Tx[post, int64]) error { return tx.Add(100, "votes", 1) })
		},
		"the number of follows": func(s *soak) error { return s.friends.Follow(1, 2) },
	} {
		s := &soak{config: config{items: 400}}
		err := s.withDB(filepath.Join(t.TempDir(), "soak.db"), func() error {
			require.NoError(t, s.posts.Rebuild(t.Context(), s.source))
			require.NoError(t, s.step())
			require.NoError(t, s.addUsers(t.Context()))
			require.NoError(t, s.audit(t.Context()))
			require.NoError(t, stray(s))
			return s.audit(t.Context())
		})
		assert.ErrorContains(t, err, want)
	}
}

func TestOnlyLateGrowthFails(t *testing.T) {
	judge := func(at func(i int64) size) error {
		reports := make([]report, reportCount)
		for i := range reports {
			reports[i].size = at(int64(i))
		}
		return checkNoGrowth(reports)
	}
	assert.NoError(t, judge(func(i int64) size { return size{100 + 20*min(i, 4) + 5*(i%3), 100 << min(i, 3), 9} }))
	assert.ErrorContains(t, judge(func(i int64) size { return size{100 + 5*i, 100, 9} }), "heap")
	assert.ErrorContains(t, judge(func(i int64) size { return size{100, 100 + 5*i, 9} }), "file")
	assert.ErrorContains(t, judge(func(i int64) size { return size{100, 100, 9 + i} }), "goroutines")
}

func TestARunTooSmallToJudgeIsRefused(t *testing.T) {
	_, err := run(t.Context(), config{items: 1000, steps: 5, rebuild: time.Second}, filepath.Join(t.TempDir(), "soak.db"), io.Discard)
	assert.ErrorContains(t, err, "at least")
}
