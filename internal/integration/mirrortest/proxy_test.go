//go:build unix

package mirrortest

import (
	"io"
	"net"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// A proxy stands between a client and a test's NATS server. While hold is locked, nothing passes.
type proxy struct {
	url  string
	hold sync.Mutex
}

func startProxy(t *testing.T, serverURL string) *proxy {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, listener.Close()) })
	p := &proxy{url: "nats://" + listener.Addr().String()}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			server, err := net.Dial("tcp", strings.TrimPrefix(serverURL, "nats://"))
			if err != nil {
				return
			}
			go p.pass(client, server)
			go p.pass(server, client)
		}
	}()
	return p
}

func (p *proxy) pass(from, to net.Conn) {
	_, _ = io.Copy(heldWriter{p, to}, from) // It ends when either side closes.
	_ = to.Close()
}

type heldWriter struct {
	proxy *proxy
	to    net.Conn
}

func (w heldWriter) Write(data []byte) (int, error) {
	w.proxy.hold.Lock()
	defer w.proxy.hold.Unlock()
	return w.to.Write(data)
}
