package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/shortlist/shortlist/engine"
)

const (
	loadPetitions = 100_000
	loadClients   = 8 // each sends its next request when the last is answered
)

// BenchmarkLoad is the load test. It starts the site on a loopback port, and drives it from the same process.
func BenchmarkLoad(b *testing.B) {
	s, err := openSite(b.Context(), b.TempDir(), loadPetitions, quiet)
	require.NoError(b, err)
	ctx, stop := context.WithCancel(b.Context())
	address, stopped := s.listen(ctx, b, 0)
	transport := &http.Transport{MaxIdleConnsPerHost: loadClients}
	defer func() {
		transport.CloseIdleConnections()
		stop()
		require.NoError(b, <-stopped)
		require.NoError(b, s.close())
	}()
	open, err := collect(s.index.petitions.All(ctx, engine.Query{Where: isOpen, Order: engine.Desc("week")}))
	require.NoError(b, err)
	sign := func(random *rand.Rand) visit { // a tenth go to the first dozen, which have the most to count
		among := open
		if random.IntN(10) == 0 {
			among = open[:12]
		}
		return visit{http.MethodPost, fmt.Sprintf("/petitions/%d/signatures", pick(random, among)), http.StatusSeeOther}
	}
	mix := func(random *rand.Rand) visit {
		switch percent := random.IntN(100); {
		case percent < 35:
			return visitHome(random)
		case percent < 75:
			return visitBrowse(random)
		case percent < 95:
			return visitSearch(random)
		default:
			return sign(random)
		}
	}

	var seed atomic.Uint64 // no client repeats the URLs of an earlier round
	for _, load := range []struct {
		name string
		next func(*rand.Rand) visit
	}{{"home", visitHome}, {"browse", visitBrowse}, {"search", visitSearch}, {"sign", sign}, {"mix", mix}} {
		b.Run(load.name, func(b *testing.B) {
			require.NoError(b, s.sign(ctx, open[0], fmt.Sprint("round ", seed.Load()))) // spoils the pages of earlier rounds
			before, times := s.pages.Stats(), make([]time.Duration, b.N)
			var sent atomic.Int64
			var clients errgroup.Group
			b.ResetTimer()
			for range loadClients {
				clients.Go(func() error {
					random := rand.New(rand.NewPCG(seed.Add(1), 1))
					for i := sent.Add(1) - 1; i < int64(b.N); i = sent.Add(1) - 1 {
						v, start := load.next(random), time.Now()
						if err := v.send(transport, address); err != nil {
							return err
						}
						times[i] = time.Since(start)
					}
					return nil
				})
			}
			require.NoError(b, clients.Wait())
			b.StopTimer()

			slices.Sort(times)
			b.ReportMetric(0, "ns/op") // leaves it out
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "req/s")
			b.ReportMetric(times[b.N/2].Seconds()*1000, "p50-ms")
			b.ReportMetric(times[b.N*99/100].Seconds()*1000, "p99-ms")
			after := s.pages.Stats()
			if hits, misses := after.Hits-before.Hits, after.Misses-before.Misses; hits+misses > 0 {
				b.ReportMetric(100*float64(hits)/float64(hits+misses), "hit-%")
			}
		})
	}
}

// A visit is a request and the status that it must get.
type visit struct {
	method, path string
	status       int
}

func (v visit) send(transport *http.Transport, address string) error {
	request, err := http.NewRequest(v.method, "http://"+address+v.path, nil)
	if err != nil {
		return err
	}
	request.Header.Set("Cookie", fmt.Sprint("signer=", rand.Uint64()))
	response, err := transport.RoundTrip(request)
	if err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, response.Body)
	if response.StatusCode != v.status {
		err = fmt.Errorf("%s %s: got %s, want %d", v.method, v.path, response.Status, v.status)
	}
	return cmp.Or(err, response.Body.Close())
}

func visitHome(random *rand.Rand) visit {
	return visit{http.MethodGet, "/?locale=" + pick(random, locales), http.StatusOK}
}

// visitBrowse chooses any of the facets, an order, and one of the first five pages.
func visitBrowse(random *rand.Rand) visit {
	town := pick(random, towns)
	params := url.Values{"sort": {pick(random, sortOptions).field}}
	values := map[string]string{
		"status": pick(random, []string{"open", "victory"}), "topic": pick(random, topics).name, "country": town.country, "locale": town.locale,
	}
	for _, field := range facetFields {
		if random.IntN(2) == 0 {
			params.Set(field, values[field])
		}
	}
	params.Set("page", strconv.Itoa(1+random.IntN(6-len(params)))) // a narrow list has fewer pages
	return visit{http.MethodGet, "/petitions?" + params.Encode(), http.StatusOK}
}

// visitSearch looks for one word of a title, half of the time with its town.
func visitSearch(random *rand.Rand) visit {
	town := pick(random, towns)
	words := pick(random, strings.Fields(pick(random, pick(random, topics).wording[town.locale].demands)))
	if random.IntN(2) == 0 {
		words += " " + town.name
	}
	return visit{http.MethodGet, "/petitions?" + url.Values{"q": {words}, "sort": {pick(random, sortOptions).field}}.Encode(), http.StatusOK}
}
