package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/shortlist/shortlist/bench/internal/workload"
	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/internal/need"
)

func needRedis(t *testing.T) {
	if _, err := exec.LookPath("redis-server"); err != nil {
		need.Missing(t, "redis-server is not on the PATH")
	}
}

func needPostgres(t *testing.T) {
	if _, err := findInitdb(); err != nil {
		need.Missing(t, err.Error())
	}
}

// Each workload checks its answers against its peers before it times them.
func TestWorkloadsAgreeWithPeers(t *testing.T) {
	needRedis(t)
	needPostgres(t)
	if _, err := exec.LookPath("meilisearch"); err != nil {
		need.Missing(t, "meilisearch is not on the PATH")
	}
	for _, j := range jobs {
		t.Run(j.name, func(t *testing.T) {
			var out strings.Builder
			require.NoError(t, run{out: &out, items: 20_000, time: 5 * time.Millisecond, peers: allPeers}.all(t.Context(), []string{j.name}))
			require.Contains(t, out.String(), "×")
		})
	}
}

func TestPeersCanBeChosen(t *testing.T) {
	var out strings.Builder
	r := run{out: &out, items: 10_000, time: time.Millisecond, peers: []string{"duckdb"}, chart: filepath.Join(t.TempDir(), "lists.svg")}
	require.NoError(t, r.all(t.Context(), []string{"lists", "conditions", "storage", "facets", "surveys", "weighted"}))
	require.Contains(t, out.String(), "needs redis")
	require.NotRegexp(t, "Redis|SQLite|bleve", out.String())
	chart, err := os.ReadFile(r.chart)
	require.NoError(t, err)
	require.Contains(t, string(chart), ">DuckDB<")

	r.peers = []string{"mysql"}
	require.ErrorContains(t, r.all(t.Context(), nil), `no peer "mysql"`)
}

func TestIntersectAgreesWithZINTERSTORE(t *testing.T) {
	needRedis(t)
	ctx, petitions := t.Context(), workload.Petitions(5000)
	dir, err := os.MkdirTemp("", "redis") // t.TempDir's path can be too long for a socket
	require.NoError(t, err)
	defer func() { require.NoError(t, os.RemoveAll(dir)) }()
	server, err := startRedis(ctx, dir)
	require.NoError(t, err)
	defer server.stop()
	require.NoError(t, server.loadPetitions(ctx, petitions))

	// A third of the items lose a score, which must then drop them from the intersection.
	fields := workload.PetitionFields()
	fields[len(fields)-1] = fields[len(fields)-1].If(func(p workload.Petition) bool { return p.ID%3 != 0 })
	for id := 3; id <= len(petitions); id += 3 {
		require.NoError(t, server.ZRem(ctx, "created", id).Err())
	}
	index, err := engine.Define(engine.OpenMemory(), "petitions", func(p workload.Petition) int64 { return p.ID }, fields...)
	require.NoError(t, err)
	require.NoError(t, index.Rebuild(ctx, engine.Slice(petitions)))

	setName := rapid.OneOf(rapid.SampledFrom([]string{"active", "archived"}), rapid.Custom(func(t *rapid.T) string {
		return fmt.Sprint(rapid.SampledFrom([]string{"locale:", "country:", "campaign:"}).Draw(t, "field"), rapid.IntRange(0, 13).Draw(t, "value"))
	}))
	rapid.Check(t, func(t *rapid.T) {
		scores := rapid.SliceOfN(rapid.SampledFrom([]string{"weekly", "created"}), 1, 3).Draw(t, "scores")
		sets := rapid.SliceOfN(setName, 0, 3).Draw(t, "sets")
		sign := rapid.SampledFrom([]string{"", "-"}).Draw(t, "sign")
		names := append([]string{}, sets...)
		for _, score := range scores {
			names = append(names, sign+score)
		}
		q := engine.Intersect(rapid.Permutation(names).Draw(t, "names")...)
		q.Offset, q.Limit = rapid.IntRange(0, 300).Draw(t, "offset"), rapid.SampledFrom([]int{1, 20, 5000}).Draw(t, "limit")
		redis := func() (answer, error) { return server.intersect(ctx, scores, sets, sign == "-", q.Offset, q.Limit) }
		_, err := checkAgreement(indexQuery(ctx, index, q), redis, sameScore(petitions, scores...))
		require.NoError(t, err)

		q.Offset, q.Limit = 0, len(petitions)
		ours, err := indexQuery(ctx, index, q)()
		require.NoError(t, err)
		theirs, err := redis()
		require.NoError(t, err)
		require.True(t, slices.Equal(slices.Sorted(slices.Values(ours.ids)), slices.Sorted(slices.Values(theirs.ids))))
	})
}
