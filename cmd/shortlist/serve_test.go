package main

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
)

func databaseToServe(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "numbers.db")
	db, err := engine.Open(path)
	require.NoError(t, err)
	numbers, err := engine.Define(db, "numbers", func(n int) int { return n }, engine.Flag("odd", func(n int) bool { return n%2 == 1 }))
	require.NoError(t, err)
	require.NoError(t, numbers.Put(1, 2, 3))
	require.NoError(t, db.Close())
	return path
}

func TestServeAnswersOnlyLocalHostsUntilInterrupted(t *testing.T) {
	path := databaseToServe(t)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	printed, stdout := io.Pipe()
	var stderr strings.Builder
	status := make(chan int, 1)
	go func() {
		status <- run(ctx, []string{"serve", "--db", path, "--addr", "127.0.0.1:0"}, stdout, &stderr)
		_ = stdout.Close()
	}()
	line, err := bufio.NewReader(printed).ReadString('\n')
	require.NoError(t, err, &stderr)
	require.Regexp(t, `^Serving .*numbers.db at http://127.0.0.1:\d+/\n$`, line)
	address := strings.TrimSpace(line[strings.LastIndex(line, " "):])

	const answer, refusal = `{"ids":["1","3"]`, "answers only to localhost"
	for host, want := range map[string]string{
		"": answer, "localhost:80": answer, "LOCALHOST": answer, "[::1]:80": answer,
		"example.com": refusal, "localhost.example.com:80": refusal, "127.0.0.1.example.com": refusal,
	} {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, address+"api/query?where=odd", nil)
		require.NoError(t, err)
		request.Host = host
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		body, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		assert.Contains(t, string(body), want, host)
		assert.Equal(t, want == refusal, response.StatusCode == http.StatusForbidden, host)
	}
	reader, err := engine.Open(path, engine.ReadOnly())
	require.NoError(t, err, "the file is open only for reading")
	require.NoError(t, reader.Close())

	interrupt()
	require.Zero(t, <-status, &stderr)
	writer, err := engine.Open(path)
	require.NoError(t, err, "the file has been released")
	require.NoError(t, writer.Close())
}

func TestServeSaysWhyItCannotStart(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer func() { require.NoError(t, taken.Close()) }()
	path, absent := databaseToServe(t), filepath.Join(t.TempDir(), "absent.db")
	for cause, args := range map[string][]string{
		"choose another address with --addr": {"serve", "--db", path, "--addr", taken.Addr().String()},
		"missing port":                       {"serve", "--db", path, "--addr", "8080"},
		"absent.db":                          {"serve", "--db", absent, "--addr", "127.0.0.1:0"},
	} {
		var stdout, stderr strings.Builder
		assert.Equal(t, 1, run(t.Context(), args, &stdout, &stderr))
		assert.Contains(t, stderr.String(), cause)
		assert.Empty(t, stdout.String())
	}
	assert.NoFileExists(t, absent)
}

func TestServePrintsAnAddressThatABrowserCanOpen(t *testing.T) {
	assert.Equal(t, "http://127.0.0.1:8080/", browsable(net.TCPAddr{IP: net.IPv6unspecified, Port: 8080}))
	assert.Equal(t, "http://[::1]:8080/", browsable(net.TCPAddr{IP: net.IPv6loopback, Port: 8080}))
}
