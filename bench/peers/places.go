package main

import (
	"context"
	"fmt"
	"math"
	"runtime"
	"time"

	"github.com/shortlist/shortlist/bench/internal/workload"
	"github.com/shortlist/shortlist/engine"
)

// A placePeer is another system that holds the petitions' places.
type placePeer struct {
	name    string
	prepare func(workload.Nearby) (pageQuery, error)
	close   func()
}

type placePeerLoader func(ctx context.Context, dir string, petitions []workload.Petition, places []engine.LatLng) (placePeer, error)

// nearby measures the nearest 20 within a circle, with the exact total.
func nearby(ctx context.Context, r run) error {
	petitions, places := workload.Petitions(r.items), workload.Places(r.items)
	ours, err := r.buildPlaced(ctx, petitions, places)
	if err != nil {
		return err
	}

	loaders := map[string]placePeerLoader{"redis": loadGeoSet, "sqlite": loadRTree}
	header := []string{"Within", "Matches", "Shortlist", "p99"}
	var peers []placePeer
	for _, name := range allPeers {
		if load := loaders[name]; load != nil && r.hasPeer(name) {
			peer, err := load(ctx, r.dir, petitions, places)
			if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			defer peer.close()
			peers = append(peers, peer)
			header = append(header, peer.name)
		}
	}

	r.header(header...)
	columns := make([][]time.Duration, 1+len(peers))
	for _, n := range workload.NearbyQueries() {
		times, err := r.timeNearby(ctx, ours, n, peers, places)
		if err != nil {
			return fmt.Errorf("%s: %w", n.Name, err)
		}
		for i, took := range times {
			columns[i] = append(columns[i], took.median())
		}
	}
	r.geometricMeans(columns)
	return nil
}

// buildPlaced indexes the petitions, and reports what their places cost.
func (r run) buildPlaced(ctx context.Context, petitions []workload.Petition, places []engine.LatLng) (*petitionIndex, error) {
	var placed, plain *petitionIndex
	with, err := heapGrowth(func() (err error) {
		placed, err = workload.DefinePlaced(engine.OpenMemory(), places)
		if err != nil {
			return err
		}
		return placed.Rebuild(ctx, engine.Slice(petitions))
	})
	if err != nil {
		return nil, err
	}
	without, err := heapGrowth(func() (err error) {
		plain, err = buildPetitions(ctx, engine.OpenMemory(), petitions)
		return err
	})
	runtime.KeepAlive(plain)
	r.printf("A place takes %s bytes of heap.\n\n", formatNumber(float64(with-without)/float64(len(places))))
	return placed, err
}

// peerError is how far a peer may misplace a point, in metres. Redis keeps 26 bits of each coordinate.
const peerError = 1

// timeNearby prints a row, and returns our times and then each peer's. The answers must agree to within peerError.
func (r run) timeNearby(ctx context.Context, c *petitionIndex, n workload.Nearby, peers []placePeer, places []engine.LatLng) ([]samples, error) {
	var answers [3]answer
	for i, margin := range [...]float64{0, -peerError, peerError} {
		resized := n
		resized.Metres += margin
		var err error
		answers[i], err = indexQuery(ctx, c, resized.Query())()
		if err != nil {
			return nil, err
		}
	}
	want, fewest, most := answers[0], answers[1].total, answers[2].total
	equallyFar := func(a, b int64) bool {
		return math.Abs(chord(n.Centre, places[a-1])-chord(n.Centre, places[b-1])) <= peerError
	}

	calls := []func() error{indexQuery(ctx, c, n.Query()).call}
	for _, peer := range peers {
		theirs, err := peer.prepare(n)
		if err != nil {
			return nil, err
		}
		got, err := theirs()
		if err != nil {
			return nil, err
		}
		if fewest <= got.total && got.total <= most {
			got.total = want.total
		}
		if err := want.differsFrom(got, equallyFar); err != nil {
			return nil, fmt.Errorf("%s: %w", peer.name, err)
		}
		calls = append(calls, theirs.call)
	}
	times, err := r.compare(calls...)
	if err != nil {
		return nil, err
	}
	r.row(append([]string{n.Name, thousands(want.total)}, timeCells(times)...)...)
	return times, nil
}

const (
	earthRadius      = 6_371_008.8
	radiansPerDegree = math.Pi / 180
)

// inSpace returns a place's coordinates from the Earth's centre, in metres.
func inSpace(p engine.LatLng) (x, y, z float64) {
	sinLat, cosLat := math.Sincos(p.Lat * radiansPerDegree)
	sinLng, cosLng := math.Sincos(p.Lng * radiansPerDegree)
	return earthRadius * cosLat * cosLng, earthRadius * cosLat * sinLng, earthRadius * sinLat
}

// chord returns the length of the straight line between two places.
func chord(a, b engine.LatLng) float64 {
	ax, ay, az := inSpace(a)
	bx, by, bz := inSpace(b)
	return math.Hypot(math.Hypot(ax-bx, ay-by), az-bz)
}
