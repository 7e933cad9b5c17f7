// Package watch answers a query again whenever a commit could have changed its answer.
//
// Watchers of one question form a group, which works out each answer once for all of them. A hub observes
// one collection, and finds the groups that a commit touches by what it wrote, so idle groups cost a write
// nothing. There is no goroutine for a group: whichever watcher wakes first does the work.
package watch

import (
	"sync"
	"sync/atomic"

	"github.com/shortlist/shortlist/engine/internal/store"
)

const (
	// inlineOps is the most operations whose groups are found while the writer waits.
	inlineOps = 64
	// maxQueued bounds the commits that wait for that. Past it, every group is woken.
	maxQueued = 1024
)

// A Hub has the watchers of one collection.
type Hub struct {
	collection *store.Collection
	observing  sync.Once
	active     atomic.Bool // there is a group

	mu          sync.Mutex
	groups      map[string]*group
	subscribers subscribers
	touched     touched // reused by each commit that is handled at once
	queue       []store.Commit
	dispatching bool // a goroutine is working through the queue
}

// NewHub returns a hub with no watchers, which costs nothing until it has one.
func NewHub(c *store.Collection) *Hub {
	return &Hub{collection: c, groups: map[string]*group{}, subscribers: newSubscribers()}
}

// join adds a watcher to the group with a key, and starts that if there is none.
func (h *Hub) join(key string, interest Interest) *group {
	h.observing.Do(func() { h.collection.Observe(h) })
	h.mu.Lock()
	defer h.mu.Unlock()
	g := h.groups[key]
	if g == nil {
		g = newGroup(key, interest)
		h.groups[key] = g
		h.subscribers.add(g)
		h.active.Store(true)
	}
	g.watchers++
	return g
}

func (h *Hub) leave(g *group) {
	h.mu.Lock()
	defer h.mu.Unlock()
	g.watchers--
	if g.watchers > 0 {
		return
	}
	g.stop()
	delete(h.groups, g.key)
	h.subscribers.remove(g)
	h.active.Store(len(h.groups) > 0)
}

// Committed implements [store.Observer].
func (h *Hub) Committed(commit store.Commit) {
	if !h.active.Load() {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case !commit.Incremental || len(h.queue) == maxQueued:
		h.queue = nil
		for _, g := range h.groups {
			g.wake()
		}
	case h.isQuick(commit):
		h.touched.read(commit, h.subscribers.fields)
		h.subscribers.wake(&h.touched)
		h.touched.Commit = store.Commit{} // It would keep old versions in memory.
	default:
		h.queue = append(h.queue, commit)
		if !h.dispatching {
			h.dispatching = true
			go h.dispatch()
		}
	}
}

// isQuick reports whether finding a commit's groups is sure to take less than handing it to a goroutine.
func (h *Hub) isQuick(commit store.Commit) bool {
	due, expires := commit.Before.NextExpiry()
	expired := expires && due <= commit.After.Now
	return len(commit.Change.Ops) <= inlineOps && len(h.subscribers.feeds) == 0 && !expired
}

// dispatch works through the queue. Versions are immutable, so most of that needs no lock.
func (h *Hub) dispatch() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for len(h.queue) > 0 {
		commit := h.queue[0]
		h.queue[0] = store.Commit{}
		h.queue = h.queue[1:]
		fields := h.subscribers.fields

		h.mu.Unlock()
		var t touched
		t.read(commit, fields)
		h.mu.Lock()
		h.subscribers.wake(&t)
	}
	h.dispatching = false
}
