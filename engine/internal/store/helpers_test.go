package store

import (
	"context"
	"encoding/binary"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/persist"
)

func put(id, score int) func(*Tx) error {
	return func(tx *Tx) error { return tx.Apply(putOp(id, score)) }
}

func remove(ids ...int) func(*Tx) error {
	return func(tx *Tx) error {
		var ops []mutation.Op
		for _, id := range ids {
			ops = append(ops, deleteOp(id))
		}
		return tx.Apply(ops...)
	}
}

func add(id, delta int) func(*Tx) error {
	return func(tx *Tx) error { return addTo(tx, id, delta) }
}

// steps joins several writes into one transaction.
func steps(writes ...func(*Tx) error) func(*Tx) error {
	return func(tx *Tx) error {
		for _, write := range writes {
			if err := write(tx); err != nil {
				return err
			}
		}
		return nil
	}
}

// write runs each function as a transaction of its own.
func write(t *testing.T, c *Collection, writes ...func(*Tx) error) {
	t.Helper()
	for _, w := range writes {
		require.NoError(t, c.Update(w))
	}
}

// visible returns what the readers of a collection see.
func visible(t *testing.T, c *Collection) scores {
	t.Helper()
	view := c.Current()
	require.NoError(t, view.Err)
	return scoresOf(view.Version)
}

func statusOf(db *DB) Status {
	all, _ := db.Status()
	return all[0]
}

func tempPath(t *testing.T) string { return filepath.Join(t.TempDir(), "index.db") }

func closeAtEnd(t *testing.T, db *DB) *DB {
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	return db
}

func open(t *testing.T, path string, options Options) *DB {
	t.Helper()
	db, err := Open(path, options)
	require.NoError(t, err)
	return closeAtEnd(t, db)
}

// A setup is one pairing of a backend and a storage. Calling its open again after a Close returns a
// database with the same content, unless it is volatile.
type setup struct {
	open     func() *DB
	volatile bool
}

// eachSetup runs a test on every setup. It runs in a bubble, so synctest.Wait awaits background work.
func eachSetup(t *testing.T, test func(*testing.T, setup)) {
	onFile := func(options Options) func(*testing.T) setup {
		return func(t *testing.T) setup {
			path := tempPath(t)
			return setup{open: func() *DB { return open(t, path, options) }}
		}
	}
	onLog := func(t *testing.T, path string) setup {
		log := new(testLog)
		return setup{open: func() *DB { return log.join(t, path).db }}
	}
	for name, newSetup := range map[string]func(*testing.T) setup{
		"memory": func(t *testing.T) setup {
			return setup{open: func() *DB { return closeAtEnd(t, Memory()) }, volatile: true}
		},
		"file":              onFile(Options{}),
		"loss window":       onFile(Options{LossWindow: time.Hour}),
		"replica in memory": func(t *testing.T) setup { return onLog(t, "") },
		"replica on a file": func(t *testing.T) setup { return onLog(t, tempPath(t)) },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { test(t, newSetup(t)) })
		})
	}
}

// requireHolds checks what readers see, and that it survives a restart. It closes the collection's database.
func (s setup) requireHolds(t *testing.T, c *Collection, want scores) {
	t.Helper()
	require.Equal(t, want, visible(t, c))
	require.NoError(t, c.db.Close())
	if !s.volatile {
		require.Equal(t, want, visible(t, define(t, s.open())), "after a restart")
	}
}

// A testLog is a Log in memory. A member applies it only when it joins, commits or is told to, so a test
// chooses how stale each member is.
type testLog struct {
	mu      sync.Mutex
	entries []Entry
}

type member struct {
	log     *testLog
	db      *DB
	replica *Replica
}

func (l *testLog) join(t *testing.T, path string) *member {
	t.Helper()
	m := &member{log: l}
	var err error
	m.db, m.replica, err = OpenReplica(path, m)
	require.NoError(t, err)
	closeAtEnd(t, m.db)
	m.catchUp(t)
	return m
}

func (m *member) Close() error { return nil }

func (m *member) Commit(_ context.Context, entry []byte) (bool, error) {
	m.log.mu.Lock()
	defer m.log.mu.Unlock()
	m.log.entries = append(m.log.entries, Entry{Time: time.Now(), Data: entry})
	accepted, err := m.applyRest()
	if err != nil {
		return false, err
	}
	return accepted[len(accepted)-1], nil
}

func (m *member) catchUp(t *testing.T) {
	t.Helper()
	m.log.mu.Lock()
	defer m.log.mu.Unlock()
	_, err := m.applyRest()
	require.NoError(t, err)
}

// applyRest applies the entries that the member lacks. The caller holds log.mu.
func (m *member) applyRest() ([]bool, error) {
	applied, _ := binary.Uvarint(m.replica.Bookmark())
	bookmark := binary.AppendUvarint(nil, uint64(len(m.log.entries)))
	return m.replica.Apply(m.log.entries[applied:], bookmark)
}

// A recorder is an Observer that keeps its commits.
type recorder struct {
	c       *Collection
	commits []Commit // guarded by db.mu
}

func record(c *Collection) *recorder {
	r := &recorder{c: c}
	c.Observe(r)
	return r
}

func (r *recorder) Committed(commit Commit) {
	if r.c.Current().Version != commit.After {
		panic("an observer was told of a commit that readers cannot see")
	}
	r.commits = append(r.commits, commit)
}

func (r *recorder) all() []Commit {
	r.c.db.mu.Lock()
	defer r.c.db.mu.Unlock()
	return slices.Clone(r.commits)
}

func (r *recorder) causes() []Cause {
	var causes []Cause
	for _, commit := range r.all() {
		causes = append(causes, commit.Cause)
	}
	return causes
}

// A gatedFile holds each commit until the test gives it an outcome. It holds none once the test ends.
type gatedFile struct {
	dataFile
	outcomes chan error
}

// gate puts a gatedFile in front of the file of an idle database.
func gate(t *testing.T, db *DB) *gatedFile {
	s := db.storage.(*fileStorage)
	s.flushing.Lock()
	defer s.flushing.Unlock()
	g := &gatedFile{dataFile: s.file, outcomes: make(chan error)}
	s.file = g
	t.Cleanup(func() { close(g.outcomes) })
	return g
}

func (g *gatedFile) Commit(edits map[string]persist.Edit, note []byte) error {
	if err := <-g.outcomes; err != nil {
		return err
	}
	return g.dataFile.Commit(edits, note)
}

// finishCommit lets the next commit succeed, or fails it, and waits for all that follows from that.
func (g *gatedFile) finishCommit(err error) {
	g.outcomes <- err
	synctest.Wait()
}

// start runs a call in the background until it blocks, and returns the channel of its result.
func start(call func() error) chan error {
	result := make(chan error, 1)
	go func() { result <- call() }()
	synctest.Wait()
	return result
}

func startUpdate(c *Collection, write func(*Tx) error) chan error {
	return start(func() error { return c.Update(write) })
}
