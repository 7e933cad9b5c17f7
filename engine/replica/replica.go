// Package replica gives several servers one index, through a NATS JetStream stream.
//
//	db, shared, err := replica.Open(ctx, "index.db", replica.Config{URL: "nats://127.0.0.1:4222", Name: "shop"})
//
// db is an [engine.DB] like any other. Reads stay in the process. Each write goes to the stream, which
// every server applies in order and exactly once, and returns when this server has applied it.
// docs/replicas.md has the guarantees.
package replica

// A write passes through these files in order:
//
//	commit.go    puts it in the outbox (outbox.go), and waits for its outcome
//	send.go      publishes the outbox's queue as one message (message.go); refusal.go reads NATS's answer
//	follow.go    reads the stream through consumer.go, once create.go and stream.go have checked it
//	apply.go     gives the engine the messages that bookmark.go admits, and tells the writer
//
// What is too large for a message goes as a blob (blob.go): upload.go stores it in objects.go, and
// prefetch.go has the servers prepare it.
//
// snapshot.go stores snapshots, so that trim.go can remove old messages, and garbage.go old objects.
// restore.go starts from a snapshot when a server needs messages that were removed.
//
// probe.go finds how far behind a server is, by asking a majority (quorum.go). health.go and status.go
// keep and report the answer.

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/shortlist/shortlist/engine"
)

// Errors to test for with [errors.Is]. The errors that wrap them name the cause.
var (
	// ErrUnavailable is a write that did not happen and never will, so it is safe to repeat. It is also
	// an Open that could not reach NATS.
	ErrUnavailable = errors.New("the shared index is unavailable")
	// ErrOutcomeUnknown is a write that was sent and not seen to arrive. It happens once or not at
	// all, and never after a later write to the same open database.
	ErrOutcomeUnknown = errors.New("the write may or may not have happened")
	// ErrDiverged is a stream that cannot continue what this server has: it was deleted, recreated or
	// rolled back, or it lacks messages that no snapshot covers.
	ErrDiverged = errors.New("the stream does not continue this server's history")
)

// A Replica is one server's link to the others. It is safe for concurrent use, and ends when its
// database is closed.
type Replica struct {
	config    Config
	writer    uint64 // identifies this server's messages; random, and new at each Open
	conn      *nats.Conn
	js        jetstream.JetStream
	connState atomic.Pointer[connState]
	limits    atomic.Pointer[streamLimits]
	follower  *engine.Follower

	lifetime context.Context // ends when the database is closed
	cancel   context.CancelFunc
	tasks    sync.WaitGroup // the background goroutines

	queued      signal // there are writes to send
	snapshotDue signal // Replica.nextSnapshot has changed
	stalled     signal // the consumer must be replaced
	probeWanted signal // someone waits for the next probe
	purgeDue    signal // Replica.abandoned has grown

	trimming sync.Mutex // held throughout trim
	// refused is the last snapshot found to be of another history, which is not fetched again.
	// Only the follow goroutine uses it.
	refused snapshot

	mu      sync.Mutex    // guards the fields below
	changed chan struct{} // closed and replaced by update, to wake waitUntil
	// After start, only the follow goroutine changes the next two, so it reads them without mu.
	applied      bookmark // how far the engine has applied the stream
	unshared     bool     // the database has content of its own, which is not yet in the stream
	nextSnapshot snapshotRequest
	abandoned    []string // subjects of the object store that are to be purged
	prefetches   map[blob]*prefetch
	outbox
	health
}

// Open is [engine.Open] for an index that is shared. It restores the file, or with an empty path keeps
// none, and returns once it has caught up with the stream, which the first server creates. ctx bounds
// only Open. Closing the database ends all that Open began.
//
// If NATS is out of reach and the file has an earlier state, Open returns that after the Timeout, and
// keeps trying; [Replica.Status] says how old it is. A file that is not yet a replica's, such as a
// backup, becomes the content of a new stream, and is refused if the stream has any.
func Open(ctx context.Context, path string, config Config) (*engine.DB, *Replica, error) {
	config, err := config.withDefaults()
	if err != nil {
		return nil, nil, fmt.Errorf("open replica: %w", err)
	}
	r := &Replica{
		config:      config,
		writer:      rand.Uint64(),
		changed:     make(chan struct{}),
		queued:      make(signal, 1),
		snapshotDue: make(signal, 1),
		stalled:     make(signal, 1),
		probeWanted: make(signal, 1),
		purgeDue:    make(signal, 1),
		prefetches:  map[blob]*prefetch{},
	}
	r.limits.Store(new(streamLimits))
	r.lifetime, r.cancel = context.WithCancel(context.Background())
	db, follower, err := engine.OpenFollower(path, log{r})
	if err != nil {
		r.cancel()
		return nil, nil, err
	}
	r.follower = follower
	if err := r.start(ctx, len(db.Collections()) > 0); err != nil {
		return nil, nil, errors.Join(fmt.Errorf("open replica %q: %w", config.Name, err), db.Close())
	}
	return db, r, nil
}

// start connects, starts the background goroutines, and waits until the replica has caught up.
func (r *Replica) start(ctx context.Context, hasContent bool) error {
	applied, err := decodeBookmark(r.follower.Bookmark())
	if err != nil {
		return err
	}
	resumes := applied.Position > 0
	seeds := !resumes && hasContent
	r.applied = applied
	r.unshared = seeds
	r.inFlight = map[uint64]*sentMessage{}
	r.progress = time.Now()
	r.reached.asOf = time.Now()
	if resumes {
		r.reached.asOf = time.Unix(0, applied.Time)
	}
	if err := r.connect(); err != nil {
		return err
	}
	tasks := []func(){r.watchConnection, r.follow, r.watchStreamEnd, r.send, r.followAnnouncements, r.takeSnapshots, r.cleanUpUploads}
	for _, task := range tasks {
		r.tasks.Go(task)
	}

	err = r.join(ctx)
	if resumes && errors.Is(err, ErrUnavailable) {
		r.config.Logger.WarnContext(ctx, "serving the index as it was saved", "error", err)
		return nil
	}
	if err == nil && seeds {
		return r.seed(ctx)
	}
	return err
}

// log implements [engine.Log]. It is a separate type so that Replica does not export those methods.
type log struct{ r *Replica }

func (l log) Commit(ctx context.Context, entry []byte) (bool, error) {
	return l.r.commit(ctx, blobMessage, entry)
}

func (l log) Close() error {
	l.r.cancel()
	l.r.tasks.Wait() // One of them deletes the consumer, which needs the connection.
	if l.r.conn != nil {
		l.r.conn.Close()
	}
	return nil
}
