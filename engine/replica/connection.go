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

func (r *Replica) connect() (err error) {
	options := slices.Concat([]nats.Option{
		nats.Name("shortlist " + r.config.Name), nats.ReconnectWait(250 * time.Millisecond), nats.PingInterval(2 * time.Second),
		nats.FlusherTimeout(r.config.Timeout),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { // the default prints
			r.config.Logger.Warn("NATS reported an error", "error", err)
		}),
	}, r.config.Connect, []nats.Option{
		nats.RetryOnFailedConnect(true), nats.MaxReconnects(-1), nats.IgnoreAuthErrorAbort(),
		nats.ReconnectBufSize(-1), // a write that was reported as not sent must not leave later
	})
	if r.conn, err = nats.Connect(r.config.URL, options...); err == nil {
		r.readLink()
		r.js, err = jetstream.New(r.conn)
	}
	return err
}

// A link is the connection's state. It is kept apart because the connection answers no question while it
// dials a server that is silent, and no time limit may wait for that.
type link struct {
	err        error
	maxPayload int64
}

var errNoAnswer = errors.New("no server answers")

func disconnected(cause error) *link {
	return &link{err: fmt.Errorf("not connected to NATS: %w", cmp.Or(cause, errNoAnswer))}
}

func (r *Replica) readLink() {
	if r.conn.IsConnected() {
		r.link.Store(&link{maxPayload: r.conn.MaxPayload()})
	} else {
		r.link.Store(disconnected(r.conn.LastError()))
	}
}

func (r *Replica) watchLink() {
	changes := r.conn.StatusChanged()
	for tick := time.Tick(retryPause); ; r.readLink() {
		select {
		case status := <-changes:
			if status != nats.CONNECTED && r.connectionErr() == nil {
				r.link.Store(disconnected(nil))
			}
		case <-tick:
		case <-r.life.Done():
			return
		}
	}
}

func (r *Replica) connectionErr() error { return r.link.Load().err }
