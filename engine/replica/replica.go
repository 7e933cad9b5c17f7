// Package replica gives several servers one index, through a NATS JetStream stream.
//
//	db, shared, err := replica.Open(ctx, "index.db", replica.Config{URL: "nats://127.0.0.1:4222", Name: "shop"})
//
// db is an [engine.DB] like any other. Reads stay in the process. Each write goes to the stream, which
// every server applies in order and exactly once, and returns when this server has applied it.
// docs/replicas.md has the guarantees.
package replica

// A write passes through these files in turn:
//
//	commit.go    queues it, and waits for its outcome
//	send.go      publishes the queue as one message (message.go); blob.go carries what is too large
//	follow.go    reads the stream, checked by stream.go and watched by watch.go
//	apply.go     hands the engine what bookmark.go admits, and tells the writer
//
// snapshot.go lets the stream be trimmed, and servers start in the middle of it.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"regexp"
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

// A Config says which index to share, and where.
type Config struct {
	// URL is one or more NATS servers, with commas between.
	URL string
	// Name is the same on all servers that share an index: up to 64 letters, digits, - and _.
	Name string
	// Connect has options for the connection, such as credentials and TLS.
	Connect []nats.Option
	// Copies is how many NATS servers keep the stream and the snapshots, if this server is the one to
	// create them. Zero means 3 in a cluster, and otherwise 1.
	Copies int
	// Timeout is how long a write, or Open, waits without progress. Zero means 10 seconds.
	Timeout time.Duration
	// SnapshotEvery is how many bytes of writes pass between snapshots. Zero means 64 MiB.
	SnapshotEvery int64
	// Logger is told when the stream is lost and found, and of snapshots. Nil logs nothing.
	Logger *slog.Logger
}

var validName = regexp.MustCompile(`^[\w-]{1,64}$`)

func (c Config) withDefaults() (Config, error) {
	switch {
	case c.URL == "":
		return c, errors.New("the URL of NATS is empty")
	case !validName.MatchString(c.Name):
		return c, fmt.Errorf("the name %.100q is not 1 to 64 letters, digits, - and _", c.Name)
	case c.Copies < 0 || c.Copies > 5 || c.Timeout < 0 || c.SnapshotEvery < 0:
		return c, errors.New("the number of copies must be from 0 to 5, and Timeout and SnapshotEvery not negative")
	}
	c.Timeout, c.SnapshotEvery = cmp.Or(c.Timeout, 10*time.Second), cmp.Or(c.SnapshotEvery, 64<<20)
	c.Logger = cmp.Or(c.Logger, slog.New(slog.DiscardHandler)).With("index", c.Name)
	return c, nil
}

// A Replica is one server's link to the others. It is safe for concurrent use, and ends when its
// database is closed.
type Replica struct {
	config   Config
	writer   uint64 // random, and new at each Open
	conn     *nats.Conn
	js       jetstream.JetStream
	link     atomic.Pointer[link]
	follower *engine.Follower

	life        context.Context
	end         context.CancelFunc
	tasks       sync.WaitGroup
	queued      signal // there are writes to send
	snapshotDue signal
	stalled     signal // the consumer is to be replaced
	trimming    sync.Mutex
	refused     snapshot // of another history; only the follower's goroutine uses it

	mu      sync.Mutex
	changed chan struct{} // closed and replaced when anything below that waiters look at changes
	mark    bookmark      // of what is applied; only the follower's goroutine sets it
	own     bool          // the database has content that is yet to be shared
	due     due
	outbox
	health
}

// A signal wakes one goroutine, without waiting for it.
type signal chan struct{}

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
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
		config: config, writer: rand.Uint64(), changed: make(chan struct{}),
		queued: make(signal, 1), snapshotDue: make(signal, 1), stalled: make(signal, 1),
	}
	r.life, r.end = context.WithCancel(context.Background())
	db, follower, err := engine.OpenFollower(path, log{r})
	if err != nil {
		r.end()
		return nil, nil, err
	}
	r.follower = follower
	if err := r.start(ctx, len(db.Collections()) > 0); err != nil {
		return nil, nil, errors.Join(fmt.Errorf("open replica %q: %w", config.Name, err), db.Close())
	}
	return db, r, nil
}

func (r *Replica) start(ctx context.Context, hasContent bool) (err error) {
	if r.mark, err = decodeBookmark(r.follower.Bookmark()); err != nil {
		return err
	}
	resumes, seeds := r.mark.Position > 0, r.mark.Position == 0 && hasContent
	r.own, r.flights, r.progress = seeds, map[uint64]*flight{}, time.Now()
	if r.fresh = time.Now(); resumes {
		r.fresh = time.Unix(0, r.mark.Time)
	}
	if err := r.connect(); err != nil {
		return err
	}
	for _, task := range []func(){r.watchLink, r.follow, r.watch, r.send, r.takeSnapshots} {
		r.tasks.Go(task)
	}
	switch err := r.join(ctx); {
	case resumes && errors.Is(err, ErrUnavailable):
		r.config.Logger.WarnContext(ctx, "serving the index as it was saved", "error", err)
		return nil
	case err == nil && seeds:
		return r.seed(ctx)
	default:
		return err
	}
}

// log keeps the methods of [engine.Log] out of Replica's.
type log struct{ r *Replica }

func (l log) Commit(ctx context.Context, entry []byte) (bool, error) {
	return l.r.commit(ctx, largeMessage, entry)
}

func (l log) Close() error {
	if l.r.end(); l.r.conn != nil {
		l.r.conn.Close()
	}
	l.r.tasks.Wait()
	return nil
}

// bind returns a context that also ends with the replica, and after a time.
func (r *Replica) bind(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	stop := context.AfterFunc(r.life, cancel)
	return ctx, func() {
		stop()
		cancel()
	}
}

// retryPause is the wait after a failure that may be the next moment's success.
const retryPause = 100 * time.Millisecond

// pause waits, and reports whether ctx still lasts.
func pause(ctx context.Context, wait time.Duration) bool {
	select {
	case <-time.After(wait):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
