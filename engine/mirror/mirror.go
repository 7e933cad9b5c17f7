// Package mirror keeps a collection in step with an SQL database, whoever writes to that.
//
// A source of [Changes] says which ids may have changed. The mirror reads those again, puts what comes
// back and deletes the rest. So joins and computed fields work, and repeating a change does no harm. Its
// position in the source is saved with the data, so after a restart it reads only what it missed.
//
// A lost connection, a restart of either side, a restored backup and a changed table or definition all
// heal by themselves, while reads go on.
package mirror

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"log/slog"
	"sync"
	"time"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/feed"
	"github.com/shortlist/shortlist/engine/internal/seam"
	"github.com/shortlist/shortlist/engine/internal/store"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/engine/mirror/internal/capture"
)

// A Config says where a mirror's items come from. All and ByID must read the primary database, each time
// in a fresh snapshot, and must give an item alike. They may be called from several goroutines.
type Config[T any, K engine.ID] struct {
	Changes Changes
	// All yields every item.
	All func(ctx context.Context) iter.Seq2[T, error]
	// ByID yields the items that have any of 1 to 500 ids, in any order. An id that it leaves out is
	// deleted. If it yields an error, nothing is deleted, and the ids are tried again.
	ByID func(ctx context.Context, ids []K) iter.Seq2[T, error]
	// Logger is told of each load, failure and item left out. Nil logs nothing; see [Mirror.Status].
	Logger *slog.Logger
}

func (c Config[T, K]) check() error {
	if seam.Open(c.Changes) == nil || c.All == nil || c.ByID == nil {
		return errors.New("it needs Changes, All and ByID")
	}
	return nil
}

// A Mirror is one collection's, or one feed's, link to its database. It is safe for concurrent use.
type Mirror struct {
	source     capture.Source
	target     target
	collection *store.Collection
	saved      saved
	progress   *progress
	logger     *slog.Logger
	// claim is this server's, for when it follows the source on behalf of all replicas.
	claim owner

	life    context.Context // ends at Close, or when the index closes
	stop    context.CancelFunc
	stopped chan struct{} // closed once the mirror's goroutine has ended
	closing sync.Once
}

// Start sets up what the source needs, loads All unless the index has a usable position, and returns when
// the index can serve. With a usable position and a database that is out of reach, it serves what it has
// and keeps trying. ctx bounds Start only; the mirror runs until Close.
//
// From then on the mirror owns the collection's items. Another write to an item lasts only until that
// item next changes in the database.
func Start[T any, K engine.ID](ctx context.Context, c *engine.Collection[T, K], config Config[T, K]) (*Mirror, error) {
	if c == nil {
		return nil, errors.New("mirror: the collection is nil")
	}
	t := &items[T, K]{Items: seam.OpenEmbedded(c), public: c, config: config}
	m, err := start(ctx, t.Collection, "", t, config)
	if err != nil {
		return nil, fmt.Errorf("mirror %q: %w", t.Collection.Name(), err)
	}
	return m, nil
}

// StartFeed is [Start] for a feed's follows. Its ids are readers: a table's ID is the reader's column, and
// ByID yields all the follows of the readers that it is given. Read markers are left alone.
func StartFeed[U, K engine.ID](ctx context.Context, f *feed.Feed[U, K], config Config[feed.Follow[U], U]) (*Mirror, error) {
	if f == nil {
		return nil, errNoFeed
	}
	split := func(follow feed.Follow[U]) (U, value.Value) { return follow.Reader, value.Of(follow.Author) }
	return startFollows(ctx, &follows[feed.Follow[U], U]{Follows: seam.OpenEmbedded(f), config: config, split: split})
}

// StartTopics is [StartFeed] for a feed of topics.
func StartTopics[U, V, K engine.ID](ctx context.Context, f *feed.Topics[U, V, K], config Config[feed.Subscription[U, V], U]) (*Mirror, error) {
	if f == nil {
		return nil, errNoFeed
	}
	split := func(s feed.Subscription[U, V]) (U, value.Value) { return s.Reader, value.Of(s.Topic) }
	return startFollows(ctx, &follows[feed.Subscription[U, V], U]{Follows: seam.OpenEmbedded(f), config: config, split: split})
}

var errNoFeed = errors.New("mirror: the feed is nil, or its field is not defined")

func startFollows[F any, U engine.ID](ctx context.Context, t *follows[F, U]) (*Mirror, error) {
	if t.Collection == nil {
		return nil, errNoFeed
	}
	m, err := start(ctx, t.Collection, t.Links.Name, t, t.config)
	if err != nil {
		return nil, fmt.Errorf("mirror feed %q: %w", t.Links.Name, err)
	}
	return m, nil
}

func start[T any, K engine.ID](ctx context.Context, c *store.Collection, feedName string, t target, config Config[T, K]) (*Mirror, error) {
	if err := cmp.Or(config.check(), ctx.Err()); err != nil {
		return nil, err
	}
	logger := cmp.Or(config.Logger, slog.New(slog.DiscardHandler)).With("collection", c.Name())
	if feedName != "" {
		logger = logger.With("feed", feedName)
	}
	m := &Mirror{
		source:     seam.Open(config.Changes),
		target:     t,
		collection: c,
		saved:      saved{collection: c, feed: feedName},
		logger:     logger,
		claim:      owner{ID: newID(), Started: time.Now()},
		stopped:    make(chan struct{}),
	}
	m.progress = newProgress(feedName, m.saved.position().AsOf)
	if err := c.AddMirror(feedName, m.progress); err != nil {
		return nil, err
	}
	m.life, m.stop = c.DB().Bind(context.WithoutCancel(ctx))
	go m.run()

	if err := m.awaitServing(ctx); err != nil {
		return nil, errors.Join(err, m.abort(ctx))
	}
	return m, nil
}

// startPatience is how long Start waits to catch up, if the index could serve without that.
const startPatience = 2 * time.Second

// awaitServing waits until the mirror has caught up, or until it is clear that this will take long and the
// index can serve meanwhile.
func (m *Mirror) awaitServing(ctx context.Context) error {
	request := m.progress.request()
	patience := time.After(startPatience)
	patient := true
	for {
		now, changed := m.progress.watch()
		impatient := !patient || ctx.Err() != nil
		if now.answered >= request || m.mayServeStale(now, impatient) {
			return nil
		}
		if err := cmp.Or(now.failure, m.collection.DB().Err()); err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return now.explain(err)
		}
		select {
		case <-changed:
		case <-patience:
			patient = false
		case <-ctx.Done():
		case <-m.life.Done():
		}
	}
}

// mayServeStale reports whether Start should return although the index has not caught up.
func (m *Mirror) mayServeStale(now report, impatient bool) bool {
	if !m.saved.position().Usable() || m.collection.Current().Err != nil {
		return false // There is nothing to serve.
	}
	if _, isSetupError := errors.AsType[capture.SetupError](now.failure); isSetupError {
		return false
	}
	if outOfReach := now.failure != nil && !now.Following; outOfReach {
		return true
	}
	return m.target.built() && (impatient || now.failure != nil)
}

// abort ends a mirror that could not start. Unless it has a position to resume from, it leaves no reader
// behind, since its program may never run again.
func (m *Mirror) abort(ctx context.Context) error {
	err := m.Close()
	if !m.saved.position().Usable() && !m.collection.DB().Shared() {
		m.releaseReader(ctx)
	}
	return err
}

// CatchUp returns once everything that was committed before the call is in the index, except the items
// that are [Status.LeftOut]. It waits through reconnections and loads, so give ctx a deadline.
func (m *Mirror) CatchUp(ctx context.Context) error {
	request := m.progress.request()
	for {
		now, changed := m.progress.watch()
		if now.answered >= request {
			return nil
		}
		select {
		case <-changed:
		case <-m.life.Done():
			return fmt.Errorf("catch up: the mirror or its index: %w", engine.ErrClosed)
		case <-ctx.Done():
			return fmt.Errorf("catch up: %w", now.explain(ctx.Err()))
		}
	}
}

// Close stops the mirror, and waits for it. Call it before closing the index. The database goes on keeping
// changes for the index's file, so that the next Start resumes; see [Mirror.Remove]. Closing again does nothing.
func (m *Mirror) Close() error {
	m.closing.Do(func() {
		m.stop()
		<-m.stopped
		m.collection.RemoveMirror(m.saved.feed)
	})
	return nil
}

// Remove closes the mirror for good, and frees what the database keeps for this index, such as its slot.
// Call it when a server is retired. The index keeps its items, and a later Start loads them all again.
func (m *Mirror) Remove(ctx context.Context) error {
	if err := m.Close(); err != nil {
		return err
	}
	reader := m.reader()
	if reader == "" {
		return nil
	}
	if err := m.source.Release(ctx, reader); err != nil {
		return fmt.Errorf("remove the mirror: %w", err)
	}
	if m.saved.position().Reader == "" {
		return nil // The collection has been dropped.
	}
	return m.saved.clear()
}
