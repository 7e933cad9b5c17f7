package store

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/shortlist/shortlist/engine/internal/codec"
	"github.com/shortlist/shortlist/engine/internal/link"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/engine/internal/statemachine"
)

// renewEvery lets several renewals in a row fail before a lease runs out.
const renewEvery = statemachine.Lease / 6

var (
	errLeaseExpired = errors.New("its lease ran out while the log was out of reach, or the collection was dropped")
	errJobRejected  = errors.New("its lease ran out, the collection was dropped, or a server with another type of id, or another Fold for linked values, has written")
)

func (r *Replica) rebuild(ctx context.Context, c *Collection, precondition *RebuildPrecondition, build Build) error {
	begin := &codec.Entry{Kind: codec.Begin}
	if precondition != nil {
		begin.IfDue = true
		begin.Built = precondition.lastBuilt
	}
	return r.newJob(c).run(ctx, begin, func(ctx context.Context) (*codec.Entry, error) {
		v, err := build(ctx, state.NewBuilder(c.Schema(), c.Now()))
		if err != nil {
			return nil, err
		}
		v.Built = time.Now()
		var snapshot bytes.Buffer
		if err := codec.WriteSnapshot(ctx, &snapshot, v); err != nil {
			return nil, err
		}
		return &codec.Entry{Kind: codec.Rebuilt, Snapshot: snapshot.Bytes()}, nil
	})
}

func (r *Replica) load(ctx context.Context, c *Collection, links link.ID, read readGraph) error {
	begin := &codec.Entry{Kind: codec.Begin, Feed: links.Name}
	return r.newJob(c).run(ctx, begin, func(ctx context.Context) (*codec.Entry, error) {
		replace, err := read(ctx)
		if err != nil {
			return nil, err
		}
		if err := c.Current().Err; err != nil {
			return nil, err
		}
		change := state.Change{Schema: c.Schema(), Links: []link.Op{replace}}
		return &codec.Entry{Kind: codec.Loaded, Change: change}, nil
	})
}

// A job is a rebuild or a load that this replica runs for all. Its first entry has every replica start a
// journal of writes, and its last has them replay that journal on its result. In between it holds a lease,
// so that the others can give the job up if this server dies.
type job struct {
	replica *Replica
	c       *Collection
	id      string
}

// jobWork reads a job's source, and returns the job's last entry.
type jobWork func(context.Context) (*codec.Entry, error)

func (r *Replica) newJob(c *Collection) job { return job{replica: r, c: c, id: rand.Text()} }

// run proposes the job's first entry, does the work, and proposes the entry that the work returns.
func (j job) run(ctx context.Context, begin *codec.Entry, work jobWork) error {
	if err := ctx.Err(); err != nil {
		return j.replica.db.closedOr(err)
	}
	accepted, err := j.propose(ctx, begin)
	if err == nil && !accepted {
		return ErrPreempted
	}
	if err == nil {
		err = j.finish(ctx, work)
	}
	if err != nil {
		j.abandon() // Even a first entry that failed may have reached the log.
	}
	return err
}

// finish does the work and proposes its result, and renews the lease until both are over.
func (j job) finish(ctx context.Context, work jobWork) error {
	db := j.replica.db
	leased, endLease := context.WithCancelCause(ctx)
	defer endLease(nil)
	db.background(func() {
		err := j.keepLease(leased)
		endLease(err)
	})

	last, err := work(leased)
	if errors.Is(context.Cause(leased), errLeaseExpired) {
		return errLeaseExpired
	}
	if err == nil {
		err = ctx.Err()
	}
	if err := db.closedOr(err); err != nil {
		return err
	}
	accepted, err := j.propose(ctx, last)
	if err != nil {
		return err
	}
	if !accepted {
		return errJobRejected
	}
	return nil
}

// keepLease renews the lease until ctx ends. It fails once another server could have taken over.
func (j job) keepLease(ctx context.Context) error {
	expiry := time.Now().Add(statemachine.Lease)
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(renewEvery):
		}
		asked := time.Now()
		limited, cancel := context.WithDeadline(ctx, expiry)
		accepted, err := j.propose(limited, &codec.Entry{Kind: codec.Renew})
		cancel()
		switch {
		case accepted:
			expiry = asked.Add(statemachine.Lease)
		case err == nil, !time.Now().Before(expiry):
			return errLeaseExpired
		}
	}
}

// abandon tells the other replicas, in the background, that the job has failed. If that is lost too, the
// lease runs out.
func (j job) abandon() {
	db := j.replica.db
	db.background(func() { _, _ = j.propose(db.life, &codec.Entry{Kind: codec.Abandon}) })
}

func (j job) propose(ctx context.Context, entry *codec.Entry) (accepted bool, err error) {
	entry.Job = j.id
	return j.replica.propose(ctx, j.c, entry)
}
