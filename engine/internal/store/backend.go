package store

import (
	"context"

	"github.com/shortlist/shortlist/engine/internal/codec"
	"github.com/shortlist/shortlist/engine/internal/link"
	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/engine/internal/schema"
	"github.com/shortlist/shortlist/engine/internal/state"
)

// A backend puts a database's writes in order, and passes their results to Collection.install. There are
// two: local for a database that one process owns, and Replica for one that follows a shared log.
type backend interface {
	// begin waits until no other transaction's function runs in the collection, and starts an attempt.
	// isRetry says that the previous attempt at the same transaction was rejected.
	begin(c *Collection, isRetry bool) (attempt, error)
	// rebuild, load and drop do the work of the Collection's methods of those names.
	rebuild(ctx context.Context, c *Collection, precondition *RebuildPrecondition, build Build) error
	load(ctx context.Context, c *Collection, links link.ID, read readGraph) error
	drop(c *Collection) error
	// expire brings a collection's counters up to the present time.
	expire(ctx context.Context, c *Collection) error

	// rebuilding reports whether a rebuild of a collection is under way. The caller holds db.mu.
	rebuilding(c *Collection) bool
	// shared reports whether other servers, whose definitions may differ, write to the database too.
	shared() bool
	// checkFolds fails if a definition and its feeds may not be used with a version's links.
	checkFolds(stored *state.Version, s *schema.Schema, feeds map[string]string) error

	// resume is called while opening a file that has a replica's note.
	resume(file *fileStorage, note []byte) error
	close() error
}

// readGraph reads a load's source, and returns the operation that replaces the links with it.
type readGraph func(context.Context) (link.Op, error)

// An attempt is one run of a transaction's function, as a backend sees it. Its life is: any calls from
// its Tx; submit, unless the function panicked; unlock; and then wait.
type attempt interface {
	workspace

	// tx returns what to pass to the function.
	tx() *Tx
	// submit takes the function's result, which is nil if the writes are to be kept.
	submit(result error)
	// unlock lets the collection's next transaction begin. It comes before wait, so that concurrent
	// transactions share a sync of the file or a round trip to the log.
	unlock()
	// wait returns the transaction's outcome, or errConflict if it must run again.
	wait() error
}

// A workspace keeps the version that a transaction reads its own writes from.
type workspace interface {
	// wrote and wroteLinks are given the operations that the Tx has just added to its change.
	wrote(ops []mutation.Op) error
	wroteLinks(ops []link.Op)
	// added says that an operation of the change is the result of an addition.
	added(add codec.Add)
	// read returns a draft in which one item or edge is as the transaction has left it. From now on the
	// transaction depends on whether that item or edge exists.
	read(subject state.Precondition) *state.Draft
	// readMetadata returns a value as it was before the transaction, which from now on depends on it.
	readMetadata(name string) string
	// readAll returns a draft with all the transaction's writes.
	readAll() *state.Draft
}
