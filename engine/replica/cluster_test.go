package replica_test

import (
	"context"
	"fmt"
	"net"
	"net/url"
	"os"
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
	routes  map[[2]int]*proxy // by the nodes that they lead from and to; only in a cluster that can be cut
}

func listen(t testing.TB) (_ net.Listener, port int) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	return listener, listener.Addr().(*net.TCPAddr).Port
}

func startCluster(t testing.TB, size int, adjust ...func(*server.Options)) *cluster {
	return newCluster(t, size, adjust...).startAll()
}

// startCuttableCluster starts three nodes that reach each other only through proxies.
func startCuttableCluster(t testing.TB) *cluster {
	c := newCluster(t, 3)
	c.routes = map[[2]int]*proxy{}
	for from, options := range c.options {
		// Nodes tell each other where to find the rest, and that address must lead nowhere.
		deadEnd := newProxy(t, "")
		deadEnd.disconnect()
		options.Cluster.Advertise = deadEnd.address
		options.Routes = nil
		for to, peer := range c.options {
			if to != from {
				route := newProxy(t, fmt.Sprint("127.0.0.1:", peer.Cluster.Port))
				c.routes[[2]int{from, to}] = route
				options.Routes = append(options.Routes, &url.URL{Scheme: "nats", Host: route.address})
			}
		}
	}
	return c.startAll()
}

// cut parts a node from some others, by applying a fault to each route between them.
func (c *cluster) cut(node int, others []int, fault func(*proxy)) {
	for _, other := range others {
		fault(c.routes[[2]int{node, other}])
		fault(c.routes[[2]int{other, node}])
	}
}

func (c *cluster) heal() {
	for _, route := range c.routes {
		route.heal()
	}
}

func peersOf(node int) []int { return []int{(node + 1) % 3, (node + 2) % 3} }

func newCluster(t testing.TB, size int, adjust ...func(*server.Options)) *cluster {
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
	for _, options := range c.options {
		options.Routes = routes
	}
	return c
}

func (c *cluster) startAll() *cluster {
	t, size := c.t, len(c.nodes)
	t.Cleanup(c.stopAll)
	for i := range c.nodes {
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

func (c *cluster) address(node int) string { return fmt.Sprint("127.0.0.1:", c.options[node].Port) }

func (c *cluster) url() string {
	var urls []string
	for node := range c.options {
		urls = append(urls, "nats://"+c.address(node))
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

func (c *cluster) stream() jetstream.Stream { return c.named(streamName) }

// objects returns the stream that holds the object store.
func (c *cluster) objects() jetstream.Stream { return c.named("OBJ_" + streamName) }

func (c *cluster) named(name string) (stream jetstream.Stream) {
	js := c.admin()
	eventually(c.t, "the stream answers", func() bool {
		ctx, cancel := context.WithTimeout(c.t.Context(), time.Second)
		defer cancel()
		var err error
		stream, err = js.Stream(ctx, name)
		return err == nil
	})
	return stream
}

// limit changes a stream's configuration.
func (c *cluster) limit(stream jetstream.Stream, change func(*jetstream.StreamConfig)) {
	config := stream.CachedInfo().Config
	change(&config)
	_, err := c.admin().UpdateStream(c.t.Context(), config)
	require.NoError(c.t, err)
}

// savePoint returns a function that takes a lone node back to what it has now, as a power cut can.
func (c *cluster) savePoint() func() {
	c.stop(0)
	earlier := c.t.TempDir()
	require.NoError(c.t, os.CopyFS(earlier, os.DirFS(c.options[0].StoreDir)))
	c.start(0)
	return func() {
		c.stop(0)
		c.options[0].StoreDir = earlier
		c.start(0)
	}
}
