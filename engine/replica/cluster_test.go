package replica_test

import (
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"
)

// patience bounds every wait. It is for loaded machines, and no test's result depends on it.
const patience = 90 * time.Second

func eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(10 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "never happened: %s", what)
	}
}

// A cluster is real NATS servers with JetStream, in this process and on loopback.
type cluster struct {
	t       testing.TB
	options []*server.Options
	nodes   []*server.Server
}

func listen(t testing.TB) (_ net.Listener, port int) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	return listener, listener.Addr().(*net.TCPAddr).Port
}

func startCluster(t testing.TB, size int, adjust ...func(*server.Options)) *cluster {
	c := &cluster{t: t, nodes: make([]*server.Server, size)}
	var routes []*url.URL
	var held []net.Listener
	for i := range size {
		clients, clientPort := listen(t)
		peers, peerPort := listen(t)
		options := &server.Options{ServerName: fmt.Sprint("node", i), Host: "127.0.0.1", Port: clientPort, JetStream: true, StoreDir: t.TempDir(), NoSigs: true}
		if held = append(held, clients, peers); size > 1 {
			options.Cluster = server.ClusterOpts{Name: "test", Host: "127.0.0.1", Port: peerPort, NoAdvertise: true}
			routes = append(routes, &url.URL{Scheme: "nats", Host: peers.Addr().String()})
		}
		for _, change := range adjust {
			change(options)
		}
		c.options = append(c.options, options)
	}
	for _, listener := range held {
		require.NoError(t, listener.Close())
	}
	t.Cleanup(c.stopAll)
	for i, options := range c.options {
		options.Routes = routes
		c.start(i)
	}
	eventually(t, "JetStream has a leader", func() bool {
		return size == 1 || slices.ContainsFunc(c.nodes, func(n *server.Server) bool { return len(n.JetStreamClusterPeers()) == size })
	})
	return c
}

// start tries again if some connection has taken one of the node's ports as its own end.
func (c *cluster) start(i int) {
	eventually(c.t, "a node starts", func() bool {
		node, err := server.NewServer(c.options[i].Clone())
		require.NoError(c.t, err)
		node.Start()
		if c.nodes[i] = node; !node.ReadyForConnections(5 * time.Second) {
			c.stop(i)
		}
		return c.nodes[i] != nil
	})
}

func (c *cluster) stop(i int) {
	if node := c.nodes[i]; node != nil {
		node.Shutdown()
		node.WaitForShutdown()
		c.nodes[i] = nil
	}
}

func (c *cluster) stopAll() {
	for i := range c.nodes {
		c.stop(i)
	}
}

func (c *cluster) url() string {
	var urls []string
	for _, options := range c.options {
		urls = append(urls, fmt.Sprintf("nats://127.0.0.1:%d", options.Port))
	}
	return strings.Join(urls, ",")
}

// leader returns the node that leads the stream.
func (c *cluster) leader() (node int) {
	eventually(c.t, "the stream has a leader", func() bool {
		node = slices.IndexFunc(c.nodes, func(n *server.Server) bool { return n != nil && n.JetStreamIsStreamLeader("$G", streamName) })
		return node >= 0
	})
	return node
}

const streamName = "SHORTLIST_shop"

// admin returns a connection for doing to the stream what an operator might.
func (c *cluster) admin() jetstream.JetStream {
	conn, err := nats.Connect(c.url())
	require.NoError(c.t, err)
	c.t.Cleanup(conn.Close)
	js, err := jetstream.New(conn)
	require.NoError(c.t, err)
	return js
}

func (c *cluster) stream() (stream jetstream.Stream) {
	js := c.admin()
	eventually(c.t, "the stream answers", func() bool {
		var err error
		stream, err = js.Stream(c.t.Context(), streamName)
		return err == nil
	})
	return stream
}
