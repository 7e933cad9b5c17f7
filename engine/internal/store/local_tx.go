package store

import (
	"github.com/shortlist/shortlist/engine/internal/codec"
	"github.com/shortlist/shortlist/engine/internal/link"
	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/engine/internal/stamp"
	"github.com/shortlist/shortlist/engine/internal/state"
)

// A localAttempt is a transaction on the local backend. It holds headLock from begin until unlock, and
// applies each write to its draft at once.
type localAttempt struct {
	Tx
	c     *Collection
	draft *state.Draft

	// The collection's fields of these names when it began.
	head       *state.Version
	headClocks *stamp.Clocks
	unsynced   *batch
	// dependent is set once the transaction's outcome may depend on what head holds.
	dependent bool

	// Set by submit.
	receipt receipt
	err     error
}

func (*local) begin(c *Collection, _ bool) (attempt, error) {
	if err := c.lockHead(); err != nil {
		return nil, err
	}
	a, err := newLocalAttempt(c)
	if err != nil {
		c.unlockHead()
		return nil, err
	}
	return a, nil
}

func newLocalAttempt(c *Collection) (*localAttempt, error) {
	a := &localAttempt{c: c}
	if err := a.readHead(); err != nil {
		return nil, err
	}
	base, redefined, err := c.underDefinition(a.head)
	if err != nil {
		return nil, err
	}
	a.draft = base.Draft()
	a.workspace = a
	a.update = update{cause: CauseWrite, save: saveRecord}
	if base.HasCounters() {
		a.update.change.Now = timeOfWrite(base)
		a.draft.Advance(a.update.change.Now)
	}
	if redefined {
		a.update.cause = CauseSchemaChange
		a.update.change.Schema = c.schema
	}
	return a, nil
}

// readHead notes the collection's head, unless the collection cannot be written to now.
func (a *localAttempt) readHead() error {
	c := a.c
	c.db.mu.Lock()
	defer c.db.mu.Unlock()
	if err := c.writable(); err != nil {
		return err
	}
	if err := c.db.storage.refusal(); err != nil {
		return err
	}
	if err := c.Current().Err; err != nil {
		return err
	}
	if c.schema == nil {
		c.schema = c.head.Schema // A tool has no definition, so it writes under the stored one.
	}
	a.head = c.head
	a.headClocks = c.headClocks
	a.unsynced = c.unsynced
	return nil
}

func (a *localAttempt) tx() *Tx                  { return &a.Tx }
func (a *localAttempt) wroteLinks(ops []link.Op) { a.draft.ApplyLinks(ops...) }
func (a *localAttempt) added(codec.Add)          {}
func (a *localAttempt) unlock()                  { a.c.unlockHead() }

func (a *localAttempt) wrote(ops []mutation.Op) error {
	err := a.draft.Apply(ops...)
	if err != nil {
		a.dependent = true // It has passed a limit, which the writes before it count towards.
	}
	return err
}

func (a *localAttempt) read(state.Precondition) *state.Draft { return a.readAll() }

func (a *localAttempt) readMetadata(name string) string { return a.readAll().Version().Metadata[name] }

func (a *localAttempt) readAll() *state.Draft {
	a.dependent = true
	return a.draft
}

func (a *localAttempt) submit(result error) {
	if result != nil || a.update.change.Empty() {
		a.err = result
		return
	}
	a.draft.ApplyMetadata(a.update.change.Metadata)
	a.update.version = a.draft.Commit()
	a.update.record = a.c.db.storage.encode(a.update.change)
	a.update.prepareClocks(a.head, a.headClocks)
	a.receipt, a.err = a.install()
}

func (a *localAttempt) install() (receipt, error) {
	c := a.c
	c.db.mu.Lock()
	defer c.db.mu.Unlock()
	if err := c.db.closedOr(c.db.storage.refusal()); err != nil {
		return receipt{}, err
	}
	if c.head != a.head {
		return receipt{}, c.rollbackCause // It was built on a transaction that has failed since.
	}
	return c.install(a.update), nil
}

func (a *localAttempt) wait() error {
	if a.receipt.batch != nil {
		return a.receipt.batch.wait()
	}
	// A transaction that failed or wrote nothing still tells its caller something of the head. That must be
	// what readers see by the time it returns, and it is void if the head is rolled back.
	if a.dependent && a.unsynced != nil {
		if err := a.unsynced.wait(); err != nil {
			return err
		}
	}
	if a.err != nil {
		return a.err
	}
	if a.receipt.backlogged {
		// This write is already visible and stays queued, so a failure here is the next write's error.
		_ = a.c.db.storage.flush()
	}
	return nil
}
