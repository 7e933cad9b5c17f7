package engine_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"sync"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
)

// A sharedLog is the plainest engine.Log. A member applies it only when it commits or is told to, so
// tests choose how stale each is. Package replica tests the real one.
type sharedLog struct {
	mu      sync.Mutex
	entries []engine.LogEntry
	skew    time.Duration // of its clock
}

type member struct {
	log      *sharedLog
	db       *engine.DB
	follower *engine.Follower
	cut      error // fails its commits; guarded by log.mu
}

func (l *sharedLog) join(t require.TestingT, path string) *member {
	m := &member{log: l}
	var err error
	m.db, m.follower, err = engine.OpenFollower(path, m)
	require.NoError(t, err)
	return m
}

func (m *member) Close() error { return nil }

func (m *member) Commit(_ context.Context, entry []byte) (bool, error) {
	l := m.log
	l.mu.Lock()
	defer l.mu.Unlock()
	if m.cut != nil {
		return false, m.cut
	}
	l.entries = append(l.entries, engine.LogEntry{Time: time.Now().Add(l.skew).Round(0), Data: entry})
	accepted, err := m.apply(len(l.entries))
	return err == nil && accepted[len(accepted)-1], err
}

// apply applies at most so many entries. The caller holds log.mu.
func (m *member) apply(most int) ([]bool, error) {
	from, _ := binary.Uvarint(m.follower.Bookmark())
	entries := window(m.log.entries, int(from), most)
	return m.follower.Apply(entries, binary.AppendUvarint(nil, from+uint64(len(entries))))
}

func (m *member) advance(t require.TestingT, most int) {
	m.log.mu.Lock()
	defer m.log.mu.Unlock()
	_, err := m.apply(most)
	require.NoError(t, err)
}

// prepare has a member prepare every entry that it has yet to apply.
func (m *member) prepare() {
	m.log.mu.Lock()
	defer m.log.mu.Unlock()
	from, _ := binary.Uvarint(m.follower.Bookmark())
	for _, entry := range m.log.entries[from:] {
		m.follower.Prepare(entry.Data)
	}
}

func catchUp(t require.TestingT, members ...*member) {
	for _, m := range members {
		m.advance(t, 1e9)
	}
}

func (m *member) restoreFrom(t require.TestingT, other *member) {
	var snapshot bytes.Buffer
	bookmark, err := other.follower.Snapshot(&snapshot)
	require.NoError(t, err)
	m.log.mu.Lock()
	defer m.log.mu.Unlock()
	require.NoError(t, m.follower.Restore(snapshot.Bytes(), bookmark))
}
