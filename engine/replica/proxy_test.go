package replica_test

import (
	"io"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// A proxy passes connections on to an address on loopback, and can make them fail as a network does.
type proxy struct {
	address string

	holdAnswers  atomic.Bool // what the target sends is delayed
	holdRequests atomic.Bool // what is sent to the target is delayed
	// requestBudget is how many more bytes may be sent to the target before they are delayed, if above zero.
	requestBudget atomic.Int64
	answerBytes   atomic.Int64

	mu       sync.Mutex
	refusing bool
	open     []net.Conn
}

func newProxy(t testing.TB, target string) *proxy {
	listener, _ := listen(t)
	p := &proxy{address: listener.Addr().String()}
	t.Cleanup(func() {
		_ = listener.Close()
		p.disconnect()
		p.hold(false)
	})
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			p.serve(client, target)
		}
	}()
	return p
}

func (p *proxy) url() string { return "nats://" + p.address }

func (p *proxy) serve(client net.Conn, target string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.refusing {
		_ = client.Close()
		return
	}
	upstream, err := net.Dial("tcp", target)
	if err != nil {
		_ = client.Close()
		return
	}
	p.open = append(p.open, client, upstream)
	go pass(upstream, client, &p.holdRequests, p.countRequest)
	go pass(client, upstream, &p.holdAnswers, func(n int64) { p.answerBytes.Add(n) })
}

func (p *proxy) countRequest(n int64) {
	if p.requestBudget.Load() > 0 && p.requestBudget.Add(-n) <= 0 {
		p.holdRequests.Store(true)
	}
}

// pass copies from one connection to another, pausing while held is set.
func pass(to io.WriteCloser, from io.Reader, held *atomic.Bool, count func(int64)) {
	defer func() { _ = to.Close() }()
	buffer := make([]byte, 32<<10)
	for {
		n, err := from.Read(buffer)
		for held.Load() {
			time.Sleep(time.Millisecond)
		}
		if err != nil {
			return
		}
		if _, err := to.Write(buffer[:n]); err != nil {
			return
		}
		count(int64(n))
	}
}

// hold delays both directions, so neither end sees that anything is wrong.
func (p *proxy) hold(held bool) {
	p.holdRequests.Store(held)
	p.holdAnswers.Store(held)
}

// disconnect closes the connections, and refuses new ones until heal.
func (p *proxy) disconnect() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.refusing = true
	for _, conn := range p.open {
		_ = conn.Close()
	}
	p.open = nil
}

func (p *proxy) heal() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.refusing = false
	p.hold(false)
}
