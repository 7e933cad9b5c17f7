package engine_test

import (
	"bufio"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
)

const childVariable = "SHORTLIST_TEST_CHILD"

// child returns a command that runs this same test in a new process, which finds argument in childVariable.
func child(t *testing.T, argument string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$", fmt.Sprint("-test.short=", testing.Short()))
	cmd.Env = append(os.Environ(), childVariable+"="+argument)
	return cmd
}

// Transaction k of the crash test counts itself in item 0, puts a batch of items and deletes an old
// batch. The state after k transactions is thus known, and no part of one can pass for a whole.
const (
	batchItems  = 40
	batchesKept = 50
)

func batch(k int) (items []entry, ids []int) {
	for i := range batchItems {
		id := k*batchItems + i
		items, ids = append(items, entry{ID: id, Score: -int64(k), Tag: strings.Repeat("x", 100) + strconv.Itoa(k)}), append(ids, id)
	}
	return items, ids
}

func stateAfter(k int) (items []entry, ids []int) {
	if k == 0 {
		return nil, []int{}
	}
	items, ids = []entry{{ID: 0, Score: int64(k)}}, []int{0}
	for kept := max(1, k-batchesKept+1); kept <= k; kept++ {
		moreItems, moreIDs := batch(kept)
		items, ids = append(items, moreItems...), append(ids, moreIDs...)
	}
	return items, ids
}

// transactionsIn returns how many transactions a collection holds, which must be whole.
func transactionsIn(t *testing.T, c *entries) int {
	all := where(t, c, "")
	k := 0
	if len(all) > 0 {
		k = all[len(all)-1] / batchItems
		require.Equal(t, []int{0}, where(t, c, fmt.Sprint("score:", k)))
		items, ids := batch(k)
		require.Equal(t, ids, where(t, c, fmt.Sprintf("score:%d tag:%s", -k, items[0].Tag)))
	}
	_, ids := stateAfter(k)
	require.Equal(t, ids, all)
	return k
}

// writeUntilKilled prints what it is doing, and the number of each transaction once it has returned.
func writeUntilKilled(t *testing.T, path string) {
	fmt.Println("opening")
	db := open(t, path)
	c := define(t, db)
	var source sync.Mutex // guards k, which stands for the application's own database
	k := transactionsIn(t, c)
	go func() {
		for {
			time.Sleep(rand.N(150 * time.Millisecond))
			assert.NoError(t, c.Rebuild(t.Context(), func(yield func(entry, error) bool) {
				source.Lock()
				items, _ := stateAfter(k)
				source.Unlock()
				engine.Slice(items)(yield)
			}, engine.OnProgress(func(p engine.Progress) { fmt.Println(p.Stage) })))
		}
	}()
	for {
		source.Lock()
		k++
		require.NoError(t, c.Update(func(tx *engine.Tx[entry, int]) error {
			items, _ := batch(k)
			var old []int
			if k > batchesKept {
				_, old = batch(k - batchesKept)
			}
			if k == 1 {
				items = append(items, entry{ID: 0})
			}
			return errors.Join(tx.Put(items...), tx.Delete(old...), tx.Add(0, "score", 1))
		}))
		fmt.Println(k)
		source.Unlock()
		if db.Stats().Collections[0].Checkpointing {
			fmt.Println("checkpointing")
		}
	}
}

func TestKilledWritersLoseNothing(t *testing.T) {
	if path := os.Getenv(childVariable); path != "" {
		writeUntilKilled(t, path)
	}
	t.Parallel()
	rounds := 25
	if testing.Short() {
		rounds = 4
	}
	for range rounds {
		path, acknowledged := tempPath(t), 0
		// Each kill comes a random moment after the writer has begun a kind of work. The first is in creation.
		for _, moment := range []string{"opening", "checkpointing", "saving", "opening", "reading", "checkpointing"} {
			writer := child(t, path)
			output, err := writer.StdoutPipe()
			require.NoError(t, err)
			require.NoError(t, writer.Start())
			var kill *time.Timer
			for lines := bufio.NewScanner(output); lines.Scan(); {
				require.NotContains(t, lines.Text(), "Error")
				if k, err := strconv.Atoi(lines.Text()); err == nil {
					acknowledged = k
				} else if lines.Text() == moment && kill == nil {
					kill = time.AfterFunc(rand.N(10*time.Millisecond), func() { _ = writer.Process.Kill() })
				}
			}
			require.Error(t, writer.Wait())
			require.NotNil(t, kill, "the writer ended by itself")

			db := open(t, path)
			k := transactionsIn(t, define(t, db))
			require.Contains(t, []int{acknowledged, acknowledged + 1}, k, "killed while %s", moment)
			require.NoError(t, db.Close())
			acknowledged = k
		}
	}
}
