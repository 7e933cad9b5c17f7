package store

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/shortlist/shortlist/engine/internal/codec"
	"github.com/shortlist/shortlist/engine/internal/ledger"
	"github.com/shortlist/shortlist/engine/internal/link"
	"github.com/shortlist/shortlist/engine/internal/state"
)

// A Turn is the right to the next rebuild, which the first replica to ask for it gets.
type Turn struct {
	after time.Time // when the last one ended
}

// Turn returns the turn that follows the collection's last rebuild.
func (c *Collection) Turn() *Turn {
	c.db.mu.Lock()
	defer c.db.mu.Unlock()
	if c.published == nil {
		return &Turn{}
	}
	return &Turn{c.published.Built}
}

var (
	// ErrTaken is a turn that another replica is having, or has had.
	ErrTaken = errors.New("another server has had this turn")

	errLapsed  = errors.New("its lease ran out while the log was out of reach, or the collection was dropped")
	errRefused = errors.New("its lease ran out, the collection was dropped, or a server with another type of id, or another Fold for linked values, has written")
)

func (c *Collection) rebuildShared(ctx context.Context, turn *Turn, build Build) error {
	begin := &codec.Entry{Kind: codec.Begin}
	if turn != nil {
		begin.IfDue, begin.Built = true, turn.after
	}
	return c.runJob(ctx, begin, func(ctx context.Context) (*codec.Entry, error) {
		v, err := build(ctx, state.NewBuilder(c.Schema()))
		if err != nil {
			return nil, err
		}
		v.Built = time.Now()
		var snapshot bytes.Buffer
		err = codec.WriteSnapshot(ctx, &snapshot, v)
		return &codec.Entry{Kind: codec.Rebuilt, Snapshot: snapshot.Bytes()}, err
	})
}

func (c *Collection) loadShared(ctx context.Context, of link.ID, field string, read func(context.Context) (link.Graph, error)) error {
	return c.runJob(ctx, &codec.Entry{Kind: codec.Begin, Feed: of.Name}, func(ctx context.Context) (*codec.Entry, error) {
		graph, err := read(ctx)
		replace := link.Op{Kind: link.Replace, Of: of, Field: field, Graph: &graph}
		return &codec.Entry{Kind: codec.Loaded, Change: state.Change{Schema: c.Schema(), Links: []link.Op{replace}}}, cmp.Or(err, c.Current().Err)
	})
}

// runJob has every replica start a journal, does the work while renewing its lease, and commits the
// entry that the work returns.
func (c *Collection) runJob(ctx context.Context, begin *codec.Entry, work func(context.Context) (*codec.Entry, error)) (err error) {
	db, id := c.db, rand.Text()
	if err := cmp.Or(c.Writable(), ctx.Err()); err != nil {
		return err
	}
	ctx, release := db.Bind(ctx)
	defer release()
	defer func() {
		if err != nil && !errors.Is(err, ErrTaken) {
			// If this is lost too, the lease runs out.
			db.background(func() { _, _ = c.commit(db.life, &codec.Entry{Kind: codec.Abandon, Job: id}) })
		}
	}()
	begin.Job = id
	if accepted, err := c.commit(ctx, begin); err != nil || !accepted {
		return cmp.Or(err, ErrTaken)
	}

	working, lapse := context.WithCancelCause(ctx)
	defer lapse(nil)
	db.background(func() { lapse(c.renew(working, id)) })
	end, err := work(working)
	if errors.Is(context.Cause(working), errLapsed) {
		return errLapsed
	} else if err = cmp.Or(db.Err(), err, ctx.Err()); err != nil {
		return err
	}
	end.Job = id
	if accepted, err := c.commit(ctx, end); err != nil || !accepted {
		return cmp.Or(err, errRefused)
	}
	return nil
}

// renew keeps a job's lease until ctx ends. It gives up once another server could have taken over.
func (c *Collection) renew(ctx context.Context, id string) error {
	for renewed := time.Now(); ; {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(ledger.Lease / 6):
		}
		asked := time.Now()
		limited, cancel := context.WithDeadline(ctx, renewed.Add(ledger.Lease))
		accepted, err := c.commit(limited, &codec.Entry{Kind: codec.Renew, Job: id})
		cancel()
		if accepted {
			renewed = asked
		} else if err == nil || time.Since(renewed) >= ledger.Lease {
			return errLapsed
		}
	}
}

// background starts a task that Close waits for, unless Close has begun.
func (db *DB) background(task func()) {
	db.mu.Lock()
	defer db.mu.Unlock()
	if db.Err() == nil {
		db.tasks.Go(task)
	}
}
