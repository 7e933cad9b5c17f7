package replica_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/replica"
)

// A ledger is the model: what writers were told. Each transaction puts a receipt of its own and likes
// one of a few shared counters, so a lost, doubled or torn one shows as a counter that differs from
// its receipts. The receipt's likes are the counter's id.
type ledger struct {
	mu                    sync.Mutex
	sure, unsure, refused map[int]int
	follows               []int
	last                  atomic.Int64
}

const counters = 5

func (l *ledger) write(t *testing.T, s *site) {
	receipt, counter := counters+int(l.last.Add(1)), rand.IntN(counters)
	err := s.posts.Update(func(tx *engine.Tx[post, int]) error {
		err := tx.Add(counter, "likes", 1)
		if errors.Is(err, engine.ErrNotFound) {
			err = tx.Put(post{ID: counter, Likes: 1})
		}
		return errors.Join(err, tx.Put(post{ID: receipt, Author: receipt, Likes: counter}))
	})
	followed := receipt%10 == 0 && s.wall.Follow(0, receipt) == nil
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case err == nil:
		l.sure[receipt] = counter
	case errors.Is(err, replica.ErrOutcomeUnknown):
		l.unsure[receipt] = counter
	default:
		l.refused[receipt] = counter
		assert.True(t, errors.Is(err, replica.ErrUnavailable) || errors.Is(err, engine.ErrClosed), err)
	}
	if followed {
		l.follows = append(l.follows, receipt)
	}
}

func (l *ledger) acknowledged() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.sure)
}

// expect returns the likes of every post, taking from a server only which doubtful writes happened.
func (l *ledger) expect(seen map[int]int) map[int]int {
	want := maps.Clone(l.sure)
	for receipt, counter := range l.unsure {
		if _, happened := seen[receipt]; happened {
			want[receipt] = counter
		}
	}
	for _, counter := range maps.Clone(want) {
		want[counter]++
	}
	return want
}

func TestNoWriteIsLostOrDoubledWhileNodesAndServersComeAndGo(t *testing.T) {
	t.Parallel()
	ctx, c := t.Context(), startCluster(t, 3)
	config := c.config()
	config.SnapshotEvery = 64 << 10
	impatient := config
	impatient.Timeout = 3 * time.Second
	l := &ledger{sure: map[int]int{}, unsure: map[int]int{}, refused: map[int]int{}}

	var sites [3]atomic.Pointer[site]
	var opening sync.WaitGroup
	for i := range sites {
		opening.Go(func() { sites[i].Store(openSite(t, tempPath(t), config)) })
	}
	opening.Wait()
	require.Equal(t, 3, c.stream().CachedInfo().Config.Replicas)
	writing, stop := context.WithCancel(ctx)
	var writers sync.WaitGroup
	defer writers.Wait()
	defer stop()
	for i := range 3 * len(sites) {
		writers.Go(func() {
			for ; writing.Err() == nil; time.Sleep(10 * time.Millisecond) {
				l.write(t, sites[i%len(sites)].Load())
			}
		})
	}
	flow := func() {
		from := l.acknowledged()
		eventually(t, "writes succeed", func() bool { return l.acknowledged() > from+100 })
	}
	restart := func(i int, config replica.Config, meanwhile func()) {
		old := sites[i].Load()
		require.NoError(t, old.db.Close())
		meanwhile()
		sites[i].Store(openSite(t, old.path, config))
	}
	trim := func() {
		flow()
		eventually(t, "a trim", func() bool { return sites[0].Load().shared.Trim(ctx) == nil })
	}

	flow()
	restart(2, impatient, flow)
	leader := c.leader()
	c.stop(leader)
	flow()
	restart(1, config, trim) // it comes back to a stream that has gone past it
	c.start(leader)

	// This rebuild's source is the index itself, so it changes nothing unless it loses a write.
	eventually(t, "a rebuild", func() bool {
		s := sites[0].Load()
		return s.posts.Rebuild(ctx, func(yield func(post, error) bool) {
			for id, likes := range s.likes() {
				yield(post{ID: id, Author: map[bool]int{true: id}[id >= counters], Likes: likes}, nil)
			}
			restart(1, config, flow)
		}) == nil
	})

	// Two nodes of three, which leaves no quorum until a write has failed; and then all three.
	leader = c.leader()
	c.stop(leader)
	c.stop((leader + 1) % 3)
	require.Error(t, sites[2].Load().posts.Delete(-1))
	c.stopAll()
	for i := range c.nodes {
		c.start(i)
	}
	trim()
	joined := openSite(t, "", config)
	flow()
	stop()
	writers.Wait()

	// A write that succeeds resolves every doubt about its server's earlier ones.
	all := []*site{sites[0].Load(), sites[1].Load(), sites[2].Load(), joined}
	for _, s := range all {
		eventually(t, "a last write", func() bool { return s.posts.Delete(-1) == nil })
	}
	t.Logf("%d acknowledged, %d in doubt, %d refused", len(l.sure), len(l.unsure), len(l.refused))
	assert.Greater(t, c.stream().CachedInfo().State.FirstSeq, uint64(1))
	want := l.expect(joined.caughtUp().likes())
	wall, err := joined.wall.Page(ctx, 0, engine.Query{Limit: 1e6, Facets: []engine.Facet{{Field: "author"}}})
	require.NoError(t, err)
	assert.Subset(t, wall.IDs, slices.DeleteFunc(l.follows, func(id int) bool { _, put := want[id]; return !put }))
	for _, s := range all {
		require.Equal(t, want, s.caughtUp().likes())
		page, err := s.wall.Page(ctx, 0, engine.Query{Limit: 1e6, Facets: []engine.Facet{{Field: "author"}}})
		require.NoError(t, err)
		require.Equal(t, wall, page)
		assert.Zero(t, s.db.Stats().BackgroundErrors)
	}
}

// The process that is killed is this test again, told where to write.
func TestAKilledServerAppliesNothingTwice(t *testing.T) {
	if url := os.Getenv("VICTIM_URL"); url != "" {
		s := openSite(t, os.Getenv("VICTIM_PATH"), replica.Config{URL: url, Name: "shop", Timeout: patience})
		for s.like(1) == nil {
			fmt.Println("acknowledged")
		}
		return
	}
	t.Parallel()
	c, path, acknowledged := startCluster(t, 1), tempPath(t), 0
	witness := openSite(t, "", c.config())
	const kills = 4
	for range kills {
		victim := exec.CommandContext(t.Context(), os.Args[0], "-test.run", "^"+t.Name()+"$")
		victim.Env = append(os.Environ(), "VICTIM_URL="+c.url(), "VICTIM_PATH="+path)
		output, err := victim.StdoutPipe()
		require.NoError(t, errors.Join(err, victim.Start()))
		lines := bufio.NewScanner(output)
		for first := true; lines.Scan(); first = false {
			require.Equal(t, "acknowledged", lines.Text())
			if acknowledged++; first {
				time.AfterFunc(rand.N(600*time.Millisecond), func() { _ = victim.Process.Kill() })
			}
		}
		require.Error(t, victim.Wait())
	}
	survivor := openSite(t, path, c.config())
	require.NoError(t, survivor.like(2))
	assert.Equal(t, witness.caughtUp().likes(), survivor.caughtUp().likes())
	assert.GreaterOrEqual(t, survivor.likes()[1], acknowledged)
	assert.LessOrEqual(t, survivor.likes()[1], acknowledged+kills)
}
