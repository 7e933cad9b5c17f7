package replica_test

import (
	"context"
	"errors"
	"flag"
	"math"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"
	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine/replica"
)

var (
	partitionSeed   = flag.Uint64("partition-seed", 1, "chooses the partitions and the operations")
	partitionRounds = flag.Int("partition-rounds", 3, "how many partitions to make")
)

func silence(p *proxy) { p.hold(true) }

func TestAServerBehindACutOffLeaderSaysThatItIsStale(t *testing.T) {
	t.Parallel()
	ctx, c := t.Context(), startCuttableCluster(t)
	require.NoError(t, openSite(t, "", c.config()).like(1))
	leader := c.leader()
	toLeader := hasty(c.through("nats://" + c.address(leader)))
	toPeer := c.through("nats://" + c.address(peersOf(leader)[0]))
	stale, current := openSite(t, "", toLeader), openSite(t, tempPath(t), toPeer)

	c.cut(leader, peersOf(leader), silence)
	eventually(t, "the majority takes a write", func() bool { return current.posts.Put(post{ID: 2}) == nil })
	written := time.Now()
	require.NoError(t, current.db.Close())

	var checks sync.WaitGroup
	checks.Go(func() {
		assert.ErrorIs(t, stale.shared.CatchUp(ctx), replica.ErrUnavailable)
		since := time.Since(written)
		assert.Greater(t, stale.shared.Status().Lag, since)
		assert.Error(t, stale.shared.Status().Err)
	})
	// This server is ahead of the node that it asks, which is no rollback.
	restarted := openSite(t, current.path, toLeader)
	checks.Wait()
	require.NotErrorIs(t, restarted.shared.Status().Err, replica.ErrDiverged)
	assert.Equal(t, map[int]int{1: 1, 2: 0}, restarted.likes())

	c.heal()
	for _, s := range []*site{stale, restarted} {
		assert.Equal(t, map[int]int{1: 1, 2: 0}, s.caughtUp().likes())
	}
}

func TestAServerLeavesANodeThatIsCutOff(t *testing.T) {
	t.Parallel()
	c := startCuttableCluster(t)
	config := c.config()
	config.Connect = []nats.Option{nats.DontRandomize()}
	s := openSite(t, "", config)
	require.NoError(t, s.like(1))
	c.cut(0, peersOf(0), silence)
	require.NoError(t, s.like(1))
	assert.Equal(t, map[int]int{1: 2}, s.caughtUp().likes())
	c.heal()
}

// A counterOp adds one to a post's likes, or reads them.
type counterOp struct {
	post int
	add  bool
}

// counterModel is a counter for each post. A read's output is its value.
var counterModel = porcupine.Model{
	Partition: func(history []porcupine.Operation) [][]porcupine.Operation {
		byPost := make([][]porcupine.Operation, counters)
		for _, op := range history {
			post := op.Input.(counterOp).post
			byPost[post] = append(byPost[post], op)
		}
		return byPost
	},
	Init: func() any { return 0 },
	Step: func(state, input, output any) (bool, any) {
		if input.(counterOp).add {
			return true, state.(int) + 1
		}
		return output == state, state
	},
}

// A history records operations for porcupine.
type history struct {
	began time.Time

	mu                     sync.Mutex
	operations             []porcupine.Operation
	added, unsure, refused int
	caughtUp, stale        int
}

func (h *history) now() int64 { return int64(time.Since(h.began)) }

func (h *history) add(t *testing.T, s *site, post int) {
	op := porcupine.Operation{Input: counterOp{post: post, add: true}, Call: h.now()}
	err := s.like(post)
	op.Return = h.now()

	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case err == nil:
		h.added++
	case errors.Is(err, replica.ErrOutcomeUnknown):
		h.unsure++
		op.Return = math.MaxInt64 // It may happen at any later time, or after everything, which is never.
	default:
		assert.ErrorIs(t, err, replica.ErrUnavailable)
		h.refused++
		return
	}
	h.operations = append(h.operations, op)
}

// readAfterCatchUp records a read that must see every write that returned before it.
func (h *history) readAfterCatchUp(t *testing.T, s *site, post int) {
	call := h.now()
	err := s.shared.CatchUp(t.Context())
	if err == nil {
		h.read(s, post, call)
	}
	assert.NotErrorIs(t, err, replica.ErrDiverged)
	h.mu.Lock()
	defer h.mu.Unlock()
	if err == nil {
		h.caughtUp++
	} else {
		h.stale++
	}
}

// readWithinLag records a read as if it had been called Lag ago, which is what Lag promises.
func (h *history) readWithinLag(s *site, post int) {
	now := h.now()
	h.read(s, post, now-int64(s.shared.Status().Lag))
}

func (h *history) read(s *site, post int, call int64) {
	likes := s.likes()[post]
	op := porcupine.Operation{Input: counterOp{post: post}, Output: likes, Call: call, Return: h.now()}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.operations = append(h.operations, op)
}

func (h *history) additions() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.added
}

func TestHistoriesAreLinearizableThroughPartitions(t *testing.T) {
	t.Parallel()
	c := startCuttableCluster(t)
	h := &history{began: time.Now()}
	running, stop := context.WithCancel(t.Context())
	var clients sync.WaitGroup
	defer clients.Wait()
	defer stop()

	// Each server stays with one node. It has a client for each sort of operation, so none waits for another.
	var sites []*site
	require.NoError(t, openSite(t, "", c.config()).db.Close())
	for node := range c.nodes {
		config := c.through("nats://" + c.address(node))
		config.Timeout = 4 * time.Second
		config.SnapshotEvery = 32 << 10
		s := openSite(t, "", config)
		sites = append(sites, s)
		for i, client := range []struct {
			pause   time.Duration
			operate func(post int)
		}{
			{20 * time.Millisecond, func(post int) { h.add(t, s, post) }},
			{20 * time.Millisecond, func(post int) { h.readAfterCatchUp(t, s, post) }},
			{time.Second, func(post int) { h.readWithinLag(s, post) }},
		} {
			random := rand.New(rand.NewPCG(*partitionSeed, uint64(3*node+i+1)))
			clients.Go(func() {
				for ; running.Err() == nil; time.Sleep(client.pause) {
					client.operate(random.IntN(counters))
				}
			})
		}
	}
	flow := func() {
		from := h.additions()
		eventually(t, "writes succeed", func() bool { return h.additions() > from+100 })
	}

	random := rand.New(rand.NewPCG(*partitionSeed, 0))
	faults := []func(*proxy){silence, (*proxy).disconnect}
	for round := range *partitionRounds {
		flow()
		// The first partition is the worst: the leader is cut off from both peers.
		node := c.leader()
		others := peersOf(node)
		if round > 0 && random.IntN(3) == 0 {
			node = others[0]
			others = peersOf(node)
		}
		if round > 0 && random.IntN(3) == 0 {
			others = others[:1]
		}
		t.Logf("seed %d: node %d is cut from %v", *partitionSeed, node, others)
		c.cut(node, others, faults[random.IntN(len(faults))])
		if len(others) == 2 {
			flow()
		} else {
			time.Sleep(10 * time.Second) // The leader may change again and again, so writes need not succeed.
		}
		c.heal()
		for _, s := range sites {
			s.caughtUp()
		}
	}
	stop()
	clients.Wait()
	for _, s := range sites {
		s.caughtUp()
		for post := range counters {
			h.readAfterCatchUp(t, s, post)
		}
	}

	t.Logf("additions: %d done, %d in doubt, %d refused; CatchUp: %d done, %d refused", h.added, h.unsure, h.refused, h.caughtUp, h.stale)
	require.Positive(t, h.stale, "no server was cut off")
	require.Equal(t, porcupine.Ok, porcupine.CheckOperationsTimeout(counterModel, h.operations, patience))
}
