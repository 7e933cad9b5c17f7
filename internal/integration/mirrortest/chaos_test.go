//go:build unix

package mirrortest

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const chaosPosts = 3000

// randomStatement may break a constraint, which rolls its transaction back.
func randomStatement(r *rand.Rand) string {
	// Most rows are written once or never, so that a change which is lost stays lost.
	id := 10 + r.IntN(chaosPosts)
	other := 10 + r.IntN(chaosPosts)
	switch n := r.IntN(100); {
	case n < 30:
		return fmt.Sprintf(`UPDATE posts SET score = %d WHERE id = %d`, r.IntN(1000), id)
	case n < 45:
		return fmt.Sprintf(`INSERT INTO posts VALUES (%d, 'new', 0, %d)`, chaosPosts+10+r.IntN(1_000_000), 1+r.IntN(2))
	case n < 55:
		return fmt.Sprintf(`DELETE FROM posts WHERE id = %d`, id)
	case n < 75:
		return fmt.Sprintf(`INSERT INTO post_tags SELECT id, 't%d' FROM posts WHERE id = %d`, r.IntN(1000), id)
	case n < 85:
		return fmt.Sprintf(`UPDATE post_tags SET post_id = %d WHERE post_id = %d`, other, id)
	case n < 92:
		return fmt.Sprintf(`DELETE FROM post_tags WHERE post_id = %d`, id)
	case n < 98:
		return fmt.Sprintf(`UPDATE posts SET id = %d WHERE id = %d`, -id, id)
	}
	return fmt.Sprintf(`UPDATE categories SET name = 'c%d' WHERE id = 2`, r.IntN(1000))
}

// writeAtRandom runs transactions that overlap and commit in any order, until the returned function is called.
func writeAtRandom(d *database, seed uint64) (stop func() (commits int64)) {
	ctx, cancel := context.WithCancel(context.Background())
	var group sync.WaitGroup
	var commits atomic.Int64
	for writer := range uint64(4) {
		r := rand.New(rand.NewPCG(seed, writer))
		group.Go(func() {
			for ctx.Err() == nil {
				if randomTransaction(d, r) {
					commits.Add(1)
				}
				time.Sleep(time.Duration(r.IntN(20)) * time.Millisecond)
			}
		})
	}
	d.t.Cleanup(cancel)
	return func() int64 {
		cancel()
		group.Wait()
		return commits.Load()
	}
}

func randomTransaction(d *database, r *rand.Rand) (committed bool) {
	tx, err := d.Begin()
	if err != nil {
		return false // The server has been killed.
	}
	defer func() { _ = tx.Rollback() }() // It does nothing after Commit.
	for range 1 + r.IntN(4) {
		if _, err := tx.Exec(randomStatement(r)); err != nil {
			return false
		}
		if r.IntN(5) == 0 && d.kind != sqlite { // In SQLite that would only starve the others.
			time.Sleep(time.Duration(r.IntN(100)) * time.Millisecond)
		}
	}
	return r.IntN(5) > 0 && tx.Commit() == nil
}

const childVariable = "MIRRORTEST_CHILD"

// TestMain makes the test binary a server that follows a database until it is killed, if it is asked to.
func TestMain(m *testing.M) {
	arguments := strings.Split(os.Getenv(childVariable), "|")
	if len(arguments) == 1 {
		os.Exit(m.Run())
	}
	t := child{}
	d := &database{t: t, kind: kind(arguments[0]), driver: arguments[1], address: arguments[2], name: arguments[3]}
	d.connect()
	s := d.newSite()
	s.path = arguments[4]
	for s.tryStart() != nil {
		time.Sleep(50 * time.Millisecond)
	}
	time.Sleep(patience)
}

// A child stands in for the test in a process that is going to be killed.
type child struct{ testing.TB }

func (child) Helper()         {}
func (child) Cleanup(func())  {}
func (child) TempDir() string { return "" }

func startChild(t *testing.T, s *site) (kill func()) {
	d := s.database
	cmd := exec.CommandContext(t.Context(), os.Args[0])
	cmd.Env = append(os.Environ(), childVariable+"="+strings.Join([]string{string(d.kind), d.driver, d.address, d.name, s.path}, "|"))
	var output strings.Builder
	cmd.Stderr = &output
	require.NoError(t, cmd.Start())
	return func() {
		_ = cmd.Process.Kill() // If it has ended by itself, the next line says so.
		require.ErrorContains(t, cmd.Wait(), "killed", "%s", &output)
	}
}

func TestKillingEitherSideLosesNothing(t *testing.T) {
	t.Parallel()
	for _, k := range allKinds {
		t.Run(string(k), func(t *testing.T) {
			t.Parallel()
			seed := rand.Uint64()
			t.Log("seed", seed)
			r := rand.New(rand.NewPCG(seed, 99))
			d := ownDatabase(t, k)
			d.addPosts(chaosPosts + 9)
			steady := d.startSite()
			killed := d.newSite()
			killed.start().stop()

			stop := writeAtRandom(d, seed)
			pause := func() { time.Sleep(time.Duration(r.IntN(1300)) * time.Millisecond) }
			for round := range 8 {
				kill := startChild(t, killed)
				pause()
				if round%3 == 1 && k != sqlite {
					d.server.Kill()
					d.server.Start()
					pause()
				}
				kill()
			}
			assert.Greater(t, stop(), int64(50), "commits")

			d.SetMaxIdleConns(0) // Those from before a kill are dead.
			steady.requireInStep()
			killed.start().requireInStep()
			// A load would have hidden any change that was lost.
			steady.requireLoads(1)
			killed.requireLoads(1)
			assert.Len(t, d.readers(), 2)
		})
	}
}

func TestKillingTheFirstLoadLeavesNoReaderBehind(t *testing.T) {
	t.Parallel()
	d := ownDatabase(t, replication)
	d.addPosts(30_000)
	s := d.newSite()
	kill := startChild(t, s)
	eventually(t, "it has a slot", func() bool { return len(d.readers()) > 0 })
	kill()
	s.start().requireInStep()
	assert.Len(t, d.readers(), 1)
}
