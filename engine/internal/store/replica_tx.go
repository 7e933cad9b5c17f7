package store

import (
	"context"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/codec"
	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/link"
	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/sorted"
)

// A proposal is an attempt at a transaction on a replica. It runs on the version that readers see, and
// sends its operations to the log with the preconditions that it read. The state machine then applies
// them, on this server as on every other.
//
// So that each write is applied only that once, a proposal defers its writes. It applies them to a private
// draft only if the function goes on to read something that they may have changed. Keeping the draft as
// the next version instead would work only while no other write reached the log first, which on a busy
// database is seldom.
//
// A deferred write cannot report that it passes one of the collection's limits. The state machine rejects
// it, and the retry defers nothing, so it gets the error.
type proposal struct {
	Tx
	replica *Replica
	c       *Collection
	base    *state.Version
	eager   bool // whether each write is applied to the draft at once

	adds          []codec.Add
	preconditions []state.Precondition
	expected      state.Metadata

	draft        *state.Draft // nil until it is needed
	appliedOps   int          // how many of the change's Ops the draft has
	appliedLinks int          // how many of the change's Links the draft has
	draftErr     error        // why they could not be applied, which fails the transaction

	// deferredIDs has the ids of the change's Ops from appliedOps up to indexedOps.
	deferredIDs map[sorted.Key]bool
	indexedOps  int

	result error // what the transaction returns if the log accepts it; set by submit
}

func (r *Replica) begin(c *Collection, isRetry bool) (attempt, error) {
	if err := c.proposing.Acquire(r.db.life, 1); err != nil {
		return nil, fault.ErrClosed
	}
	view := c.Current()
	err := c.Writable()
	if err == nil {
		err = view.Err
	}
	if err != nil {
		c.proposing.Release(1)
		return nil, err
	}
	p := &proposal{replica: r, c: c, base: view.Version, eager: isRetry}
	p.workspace = p
	return p, nil
}

func (p *proposal) tx() *Tx { return &p.Tx }

func (p *proposal) wrote([]mutation.Op) error {
	if p.eager {
		p.applyDeferred()
	}
	return p.draftErr
}

// wroteLinks always defers, because a write to links cannot fail.
func (p *proposal) wroteLinks([]link.Op) {}

func (p *proposal) added(add codec.Add) { p.adds = append(p.adds, add) }

func (p *proposal) read(subject state.Precondition) *state.Draft {
	// The precondition is on the state before the transaction, whose own writes are the same everywhere.
	subject.Exists = p.base.Has(subject)
	p.preconditions = append(p.preconditions, subject)

	if p.mayHaveChanged(subject) {
		p.applyDeferred()
	}
	return p.openDraft()
}

func (p *proposal) readMetadata(name string) string {
	if p.expected == nil {
		p.expected = state.Metadata{}
	}
	p.expected[name] = p.base.Metadata[name]
	return p.expected[name]
}

func (p *proposal) readAll() *state.Draft {
	p.applyDeferred()
	return p.openDraft()
}

// mayHaveChanged reports whether a deferred write could change what is read of an item or an edge.
func (p *proposal) mayHaveChanged(subject state.Precondition) bool {
	change := &p.update.change
	isEdge := subject.Of != link.ID{}
	if isEdge {
		return p.appliedLinks < len(change.Links)
	}
	if p.appliedOps == len(change.Ops) {
		return false
	}
	if !p.base.Complete() {
		return true // Whether an unbuilt field can be used depends on whether any item is left.
	}
	if p.deferredIDs == nil {
		p.deferredIDs = map[sorted.Key]bool{}
	}
	for _, op := range change.Ops[p.indexedOps:] {
		p.deferredIDs[op.ID] = true
	}
	p.indexedOps = len(change.Ops)
	return p.deferredIDs[subject.From]
}

func (p *proposal) openDraft() *state.Draft {
	if p.draft == nil {
		p.draft = p.base.Draft()
	}
	return p.draft
}

// applyDeferred brings the draft up to date with the change.
func (p *proposal) applyDeferred() {
	change := &p.update.change
	ops := change.Ops[p.appliedOps:]
	links := change.Links[p.appliedLinks:]
	if p.draftErr != nil || len(ops)+len(links) == 0 {
		return
	}
	p.appliedOps = len(change.Ops)
	p.appliedLinks = len(change.Links)
	p.indexedOps = p.appliedOps
	p.deferredIDs = nil

	// The log may be editing a draft of the same version. It never holds the lock for long, so this wait
	// need not end at Close.
	_ = p.c.headLock.Acquire(context.Background(), 1)
	defer p.c.unlockHead()
	draft := p.openDraft()
	draft.ApplyLinks(links...)
	if len(ops) > 0 {
		p.draftErr = draft.Apply(ops...)
	}
	if p.draftErr != nil {
		p.draft = nil // It is half edited, and must not be read.
	}
}

func (p *proposal) submit(result error) {
	p.draft = nil
	p.result = result
	if result == nil {
		p.result = p.draftErr
	}
	if p.result != nil {
		p.update.change = state.Change{}
		p.adds = nil
	}
}

func (p *proposal) unlock() { p.c.proposing.Release(1) }

func (p *proposal) wait() error {
	// An item that is missing here may only be on its way. So a transaction that found one missing has the
	// log check that, even if it wrote nothing or failed.
	foundMissing := slices.ContainsFunc(p.preconditions, func(precondition state.Precondition) bool { return !precondition.Exists })
	change := p.update.change
	if change.Empty() && !foundMissing {
		return p.result
	}
	change.Schema = p.base.Schema
	entry := &codec.Entry{Kind: codec.Write, Change: change, Adds: p.adds, Preconditions: p.preconditions, Expected: p.expected}
	accepted, err := p.replica.propose(p.replica.db.life, p.c, entry)
	if err != nil {
		return err
	}
	if !accepted {
		return errConflict
	}
	return p.result
}
