package main

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
)

// listen serves on a free loopback port until ctx ends.
func (s *site) listen(ctx context.Context, t testing.TB, rebuildEvery time.Duration) (address string, stopped <-chan error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	result := make(chan error, 1)
	go func() { result <- s.serve(ctx, listener, options{rebuildEvery: rebuildEvery}) }()
	return listener.Addr().String(), result
}

func TestShutdownFinishesARequestUnderWay(t *testing.T) {
	f := newFixture(t)
	ctx, shutDown := context.WithCancel(t.Context())
	defer shutDown()
	address, stopped := f.listen(ctx, t, time.Hour)
	id, before := f.openPetitions()[0], f.ask(`SELECT count(*) FROM signatures`)[0]

	require.NoError(t, f.index.mirror.Close()) // so that only the signature waits for the connection
	writer, err := f.store.writer.Conn(t.Context())
	require.NoError(t, err)
	waits := f.store.writer.Stats().WaitCount
	request, err := http.NewRequest(http.MethodPost, fmt.Sprintf("http://%s/petitions/%d/signatures", address, id), nil)
	require.NoError(t, err)
	request.Header.Set("Cookie", "signer=a")
	answered := make(chan string, 1)
	go func() {
		response, err := new(http.Transport).RoundTrip(request)
		if err != nil {
			answered <- err.Error()
			return
		}
		_ = response.Body.Close()
		answered <- response.Status
	}()
	require.Eventually(t, func() bool { return f.store.writer.Stats().WaitCount > waits }, patience, time.Millisecond)

	shutDown()
	require.Eventually(t, func() bool {
		conn, err := net.Dial("tcp", address)
		return err != nil || conn.Close() != nil
	}, patience, time.Millisecond, "new connections are refused")
	assert.Empty(t, stopped)

	require.NoError(t, writer.Close())
	assert.Equal(t, "303 See Other", <-answered)
	require.NoError(t, <-stopped)
	assert.False(t, f.restart(nil))
	assert.Equal(t, []int64{before + 1}, f.ask(`SELECT count(*) FROM signatures`))
	f.assertAgreesWithSQL()
}

func TestAnInterruptedSeedingLeavesNothing(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	store, err := openStore(filepath.Join(folder, "petitions.db"))
	require.NoError(t, err)
	_, err = store.writer.Exec(`PRAGMA max_page_count = 30`) // the disk fills up part of the way
	require.NoError(t, err)
	require.ErrorContains(t, seedIfNew(t.Context(), store, 1000, quiet), "full")
	require.NoError(t, store.close())

	f := &fixture{t: t, folder: folder}
	f.start()
	defer f.stop()
	assert.Equal(t, []int64{testPetitions}, f.ask(`SELECT count(*) FROM petitions`))
}

func TestASiteWithNoPetitionsServes(t *testing.T) {
	t.Parallel()
	s, err := openSite(t.Context(), t.TempDir(), 0, quiet)
	require.NoError(t, err)
	f := &fixture{site: s, t: t, handler: s.routes("")}
	defer f.stop()
	assert.Contains(t, f.get("/"), "No petitions to show")
	assert.Contains(t, f.get("/petitions"), "0 petitions")
}

func TestAFailedStartNamesTheCause(t *testing.T) {
	f := newFixture(t)
	const free = "127.0.0.1:0"
	for cause, o := range map[string]options{
		"-petitions must not be negative": {address: free, petitions: -1, rebuildEvery: time.Hour},
		"-rebuild must not be negative":   {address: free, rebuildEvery: -1},
		"-addr sets another":              {address: "127.0.0.1:99999", rebuildEvery: time.Hour},
		engine.ErrLocked.Error():          {address: free, folder: f.folder, rebuildEvery: time.Hour},
	} {
		assert.ErrorContains(t, run(t.Context(), o, nil), cause)
	}
	assert.ErrorContains(t, run(t.Context(), options{}, []string{"serve"}), `unexpected argument "serve"`)
}
