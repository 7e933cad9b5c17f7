package replica

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	reconnectWait = 250 * time.Millisecond
	pingInterval  = 2 * time.Second
)

// connect starts connecting to NATS. It succeeds even if no server answers yet.
func (r *Replica) connect() error {
	defaults := []nats.Option{
		nats.Name("shortlist " + r.config.Name),
		nats.ReconnectWait(reconnectWait),
		nats.PingInterval(pingInterval),
		nats.FlusherTimeout(r.config.Timeout),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { // the default handler prints
			r.config.Logger.Warn("NATS reported an error", "error", err)
		}),
	}
	// These come last, so that Config.Connect cannot override them.
	required := []nats.Option{
		nats.RetryOnFailedConnect(true),
		nats.MaxReconnects(-1),
		nats.IgnoreAuthErrorAbort(),
		nats.ReconnectBufSize(-1), // no buffer: a write that was reported as not sent must not leave later
	}
	conn, err := nats.Connect(r.config.URL, slices.Concat(defaults, r.config.Connect, required)...)
	if err != nil {
		return err
	}
	r.conn = conn
	r.refreshConnState()
	r.js, err = jetstream.New(conn)
	return err
}

// A connState is a cached copy of the connection's state. The methods of nats.Conn block while it dials
// a server that is silent, which would make callers overrun their timeouts.
type connState struct {
	err        error // nil while connected
	maxPayload int64 // 0 while disconnected
}

var errNoAnswer = errors.New("no server answers")

func disconnected(cause error) *connState {
	return &connState{err: fmt.Errorf("not connected to NATS: %w", cmp.Or(cause, errNoAnswer))}
}

// refreshConnState updates the cached state. It may block while the connection dials.
func (r *Replica) refreshConnState() {
	if r.conn.IsConnected() {
		r.connState.Store(&connState{maxPayload: r.conn.MaxPayload()})
	} else {
		r.connState.Store(disconnected(r.conn.LastError()))
	}
}

// watchConnection keeps the cached state current until the replica is closed.
func (r *Replica) watchConnection() {
	changes := r.conn.StatusChanged()
	tick := time.Tick(retryPause)
	for {
		select {
		case status := <-changes:
			// Record a disconnection at once, because the refresh below may block.
			if status != nats.CONNECTED && r.connectionErr() == nil {
				r.connState.Store(disconnected(nil))
			}
			if status != nats.CONNECTED {
				r.update(r.distrustConsumer) // NATS may come back with another history.
			}
		case <-tick:
		case <-r.lifetime.Done():
			return
		}
		r.refreshConnState()
	}
}

// tryAnotherNode moves the connection to the next node of NATS, if another is known.
func (r *Replica) tryAnotherNode() {
	if r.connectionErr() == nil && len(r.conn.Servers()) > 1 {
		_ = r.conn.ForceReconnect() // It fails only if the connection is closed.
	}
}

// connectionErr returns why there is no connection, or nil. It never blocks.
func (r *Replica) connectionErr() error { return r.connState.Load().err }
