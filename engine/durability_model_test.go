package engine_test

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/shortlist/shortlist/engine"
)

// A life is a database through writes, rebuilds, checkpoints, backups and reopens.
type life[K engine.ID] struct {
	path     string
	db       *engine.DB
	c        *engine.Collection[thing, K]
	want     model[K]
	maker    *maker
	rebuilds []*modelRebuild[K] // under way, oldest first
}

// A modelRebuild is what a paused rebuild should give if it ends now.
type modelRebuild[K engine.ID] struct {
	pausedRebuild
	want       model[K]
	superseded bool
}

func lifeAgrees[K engine.ID](t *rapid.T, ids idKind[K]) {
	dir, err := os.MkdirTemp("", "life")
	require.NoError(t, err)
	span := rapid.SampledFrom([]int{10, 3000}).Draw(t, "span")
	l := &life[K]{path: filepath.Join(dir, "index.db"), want: newModel(ids), maker: drawMaker(t, span)}
	defer func() {
		l.close(t)
		require.NoError(t, os.RemoveAll(dir))
	}()
	l.open(t)
	t.Repeat(map[string]func(*rapid.T){
		"update": l.update, "update again": l.update, "begin rebuild": l.beginRebuild, "end rebuild": l.endRebuild,
		"put enough for a checkpoint": func(t *rapid.T) {
			things := l.maker.things(1000)
			require.NoError(t, l.c.Put(things...))
			l.each(func(m model[K]) { m.put(things...) })
		},
		"reopen": func(t *rapid.T) {
			l.close(t)
			l.open(t)
		},
		"go on from a backup": func(t *rapid.T) {
			var backup bytes.Buffer
			require.NoError(t, l.db.Backup(&backup))
			l.close(t)
			require.NoError(t, os.WriteFile(l.path, backup.Bytes(), 0o600))
			l.open(t)
		},
		"": func(t *rapid.T) {
			requireHolds(t, l.c.View(), l.want)
			checkQuery(t, l.c.View(), l.want, l.maker)
		},
	})
}

func TestDurabilityAgreesWithModel(t *testing.T) {
	eachIDKind(t, lifeAgrees, lifeAgrees, lifeAgrees, lifeAgrees)
}

// requireHolds compares every item's id, and the scores that transactions change.
func requireHolds[K engine.ID](t require.TestingT, view engine.View[K], want model[K]) {
	for _, by := range []order{byField("slot", false, cmp.Compare, slotOf), byField("rating", true, cmp.Compare, ratingOf)} {
		requireIDs(t, idsOf(want.matches(everything, by)), collect(t, view.All(context.Background(), engine.Query{Order: by.Order})), "all items")
	}
}

func (l *life[K]) open(t *rapid.T) {
	var err error
	l.db, err = engine.Open(l.path, engine.LossWindow(rapid.SampledFrom([]time.Duration{0, time.Millisecond, time.Hour}).Draw(t, "loss window")))
	require.NoError(t, err)
	l.c = l.want.define(t, l.db)
}

func (l *life[K]) close(t *rapid.T) {
	require.NoError(t, l.db.Close())
	require.NoError(t, l.db.Stats().LastError)
	for _, r := range l.rebuilds {
		require.ErrorIs(t, r.end(nil), engine.ErrClosed)
	}
	l.rebuilds = nil
}

// each makes a write in the model, and in what every rebuild under way should give.
func (l *life[K]) each(write func(model[K])) {
	write(l.want)
	for _, r := range l.rebuilds {
		write(r.want)
	}
}

func (l *life[K]) update(t *rapid.T) {
	draft, commit := l.want.clone(), rapid.IntRange(0, 4).Draw(t, "outcome") > 0
	var writes []func(model[K])
	err := l.c.Update(func(tx *engine.Tx[thing, K]) error {
		for range rapid.IntRange(0, 12).Draw(t, "operations") {
			write := l.operate(t, tx, draft)
			write(draft)
			writes = append(writes, write)
		}
		return map[bool]error{false: assert.AnError}[commit]
	})
	if !commit {
		require.ErrorIs(t, err, assert.AnError)
		return
	}
	require.NoError(t, err)
	for _, write := range writes {
		l.each(write)
	}
}

// operate makes one random operation, and returns its effect on a model.
func (l *life[K]) operate(t *rapid.T, tx *engine.Tx[thing, K], draft model[K]) func(model[K]) {
	n := l.maker.IntN(l.maker.span)
	old, exists := draft.things[n]
	var err error
	var rescore func(*thing)
	switch rapid.SampledFrom([]string{"put", "delete", "add", "set"}).Draw(t, "operation") {
	case "put":
		item := l.maker.thing(n)
		require.NoError(t, tx.Put(item))
		return func(m model[K]) { m.put(item) }
	case "delete":
		require.NoError(t, tx.Delete(draft.of(n)))
		return func(m model[K]) { m.delete(n) }
	case "add":
		slot, _ := slotOf(&old)
		err, rescore = tx.Add(draft.of(n), "slot", 3), func(t *thing) { t.Slot = new(slot + 3) }
	default:
		rating := l.maker.rating()
		err, rescore = tx.Set(draft.of(n), "rating", rating), func(t *thing) { t.Rating = rating }
	}
	require.Equal(t, !exists, errors.Is(err, engine.ErrNotFound))
	require.Equal(t, exists, err == nil)
	return func(m model[K]) {
		if item, kept := m.things[n]; exists && kept {
			rescore(&item)
			m.put(item)
		}
	}
}

func (l *life[K]) beginRebuild(t *rapid.T) {
	things := l.maker.things(l.maker.IntN(l.maker.span))
	r := &modelRebuild[K]{pausedRebuild: pauseRebuild(context.Background(), l.c, things...), want: newModel(l.want.idKind)}
	r.want.put(things...)
	t.Logf("the source has %d things", len(things))
	l.rebuilds = append(l.rebuilds, r)
}

func (l *life[K]) endRebuild(t *rapid.T) {
	if len(l.rebuilds) == 0 {
		t.Skip("none is under way")
	}
	i, fails := rapid.IntRange(0, len(l.rebuilds)-1).Draw(t, "which"), rapid.IntRange(0, 3).Draw(t, "outcome") == 0
	r := l.rebuilds[i]
	l.rebuilds = slices.Delete(l.rebuilds, i, i+1)
	if fails {
		require.ErrorIs(t, r.end(assert.AnError), assert.AnError)
		return
	}
	require.NoError(t, r.end(nil))
	if !r.superseded {
		l.want = r.want
		for _, older := range l.rebuilds[:i] {
			older.superseded = true
		}
	}
}
