package engine_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/shortlist/shortlist/engine"
)

// A fleet is three servers that write while stale, rebuild, restart and restore each other's snapshots.
type fleet struct {
	life[int64] // the model, and the rebuilds under way
	dir         string
	log         sharedLog
	servers     [3]*fleetServer
	runners     map[*modelRebuild[int64]]*fleetServer
}

type fleetServer struct {
	*member
	c *engine.Collection[thing, int64]
}

func TestReplicasAgreeWithModel(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		dir, err := os.MkdirTemp("", "fleet")
		require.NoError(t, err)
		f := &fleet{dir: dir, runners: map[*modelRebuild[int64]]*fleetServer{}}
		f.want, f.maker = newModel(intIDs), drawMaker(t, rapid.SampledFrom([]int{4, 4, 600}).Draw(t, "span"))
		defer func() {
			for i := range f.servers {
				f.stop(t, i)
			}
			require.NoError(t, os.RemoveAll(dir))
		}()
		for i := range f.servers {
			f.start(t, i)
		}
		t.Repeat(map[string]func(*rapid.T){
			"write": f.write, "write again": f.write, "and again": f.write, "end rebuild": f.endRebuild,
			"begin rebuild": func(t *rapid.T) {
				s := f.pick(t)
				f.c = s.c
				f.beginRebuild(t)
				f.runners[f.rebuilds[len(f.rebuilds)-1]] = s
			},
			"restart": func(t *rapid.T) {
				i := rapid.IntRange(0, 2).Draw(t, "server")
				f.stop(t, i)
				f.start(t, i)
			},
			"apply a few": func(t *rapid.T) { f.pick(t).advance(t, rapid.IntRange(0, 3).Draw(t, "entries")) },
			"prepare":     func(t *rapid.T) { f.pick(t).prepare() },
			"restore":     func(t *rapid.T) { f.restore(t, f.pick(t), f.pick(t)) },
			"check":       func(t *rapid.T) { f.check(t, f.pick(t)) },
		})
		for _, s := range f.servers {
			f.check(t, s)
		}
	})
}

func (f *fleet) pick(t *rapid.T) *fleetServer {
	return f.servers[rapid.IntRange(0, 2).Draw(t, "server")]
}

func (f *fleet) start(t *rapid.T, i int) {
	m := f.log.join(t, filepath.Join(f.dir, fmt.Sprint(i)))
	f.servers[i] = &fleetServer{m, f.want.define(t, m.db)}
}

func (f *fleet) stop(t *rapid.T, i int) {
	s := f.servers[i]
	require.NoError(t, s.db.Close())
	require.NoError(t, s.db.Stats().LastError)
	f.rebuilds = slices.DeleteFunc(f.rebuilds, func(r *modelRebuild[int64]) bool {
		return f.runners[r] == s && assert.ErrorIs(t, r.end(nil), engine.ErrClosed)
	})
}

func (f *fleet) restore(t *rapid.T, s, from *fleetServer) {
	from.advance(t, 1)
	s.restoreFrom(t, from.member)
}

func (f *fleet) check(t *rapid.T, s *fleetServer) {
	catchUp(t, s.member)
	requireHolds(t, s.c.View(), f.want)
	checkQuery(t, s.c.View(), f.want, f.maker)
}

// write runs a transaction whose additions put the item if it is missing, so what it does depends on
// content that its server may not have yet.
func (f *fleet) write(t *rapid.T) {
	kinds := rapid.SliceOfN(rapid.SampledFrom([]string{"put", "delete", "add", "add or put", "set"}), 0, 6).Draw(t, "operations")
	items := f.maker.things(len(kinds))
	err := f.pick(t).c.Update(func(tx *engine.Tx[thing, int64]) (err error) {
		for i, item := range items {
			switch id := intIDs.of(item.N); kinds[i] {
			case "put":
				err = tx.Put(item)
			case "delete":
				err = tx.Delete(id)
			case "set":
				err = tx.Set(id, "rating", item.Rating)
			default:
				if err = tx.Add(id, "slot", 3); errors.Is(err, engine.ErrNotFound) && kinds[i] == "add or put" {
					err = tx.Put(item)
				}
			}
			if err != nil && !errors.Is(err, engine.ErrNotFound) {
				return err
			}
		}
		return nil
	})
	require.NoError(t, err)
	for i, item := range items {
		old, exists := f.want.things[item.N]
		slot, _ := slotOf(&old)
		f.each(func(m model[int64]) {
			kept, found := m.things[item.N]
			switch kind := kinds[i]; {
			case kind == "put", kind == "add or put" && !exists:
				m.put(item)
			case kind == "delete":
				m.delete(item.N)
			case !exists || !found:
			case kind == "set":
				kept.Rating = item.Rating
				m.put(kept)
			default:
				kept.Slot = new(slot + 3)
				m.put(kept)
			}
		})
	}
}
