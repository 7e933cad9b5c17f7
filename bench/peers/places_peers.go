package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/redis/go-redis/v9"

	"github.com/shortlist/shortlist/bench/internal/workload"
	"github.com/shortlist/shortlist/engine"
)

// redisEarthRadius is the one in Redis's geohash_helper.c.
const redisEarthRadius = 6_372_797.560856

// loadGeoSet answers by GEOSEARCHSTORE, because GEOSEARCH gives no total unless it sends every match.
func loadGeoSet(ctx context.Context, dir string, petitions []workload.Petition, places []engine.LatLng) (placePeer, error) {
	server, err := startRedis(ctx, dir)
	if err != nil {
		return placePeer{}, err
	}
	if err := errors.Join(server.loadPetitions(ctx, petitions), server.loadPlaces(ctx, petitions, places)); err != nil {
		server.stop()
		return placePeer{}, err
	}
	prepare := func(n workload.Nearby) (pageQuery, error) {
		return func() (answer, error) { return server.nearest(ctx, n) }, nil
	}
	return placePeer{name: "Redis", prepare: prepare, close: server.stop}, nil
}

func (s *redisServer) loadPlaces(ctx context.Context, petitions []workload.Petition, places []engine.LatLng) error {
	for part := range slices.Chunk(petitions, 10_000) {
		locations := make([]*redis.GeoLocation, len(part))
		for i, p := range part {
			locations[i] = &redis.GeoLocation{Name: s.member(p.ID), Latitude: places[p.ID-1].Lat, Longitude: places[p.ID-1].Lng}
		}
		if err := s.GeoAdd(ctx, "at", locations...).Err(); err != nil {
			return err
		}
	}
	return nil
}

// nearest makes one round trip.
func (s *redisServer) nearest(ctx context.Context, n workload.Nearby) (answer, error) {
	circle := redis.GeoSearchQuery{Latitude: n.Centre.Lat, Longitude: n.Centre.Lng, Radius: n.Metres * redisEarthRadius / earthRadius, RadiusUnit: "m"}
	pipeline := s.Pipeline()
	total := pipeline.GeoSearchStore(ctx, "at", "result", &redis.GeoSearchStoreQuery{GeoSearchQuery: circle, StoreDist: true})
	if n.Tagged {
		total = pipeline.ZInterStore(ctx, "result", &redis.ZStore{Keys: []string{"result", "active", "locale:0"}, Weights: []float64{1, 0, 0}})
	}
	page := pipeline.ZRange(ctx, "result", 0, workload.PageSize-1)
	if _, err := pipeline.Exec(ctx); err != nil {
		return answer{}, err
	}
	return s.answerOf(total.Val(), page.Val()), nil
}

// loadRTree keeps each place's position in space beside it, so that SQLite needs no trigonometry.
func loadRTree(ctx context.Context, _ string, petitions []workload.Petition, places []engine.LatLng) (placePeer, error) {
	db, err := openSQLite(ctx, "CREATE VIRTUAL TABLE places USING rtree (id, south, north, west, east, +x, +y, +z, +active, +locale)")
	if err != nil {
		return placePeer{}, err
	}
	err = insertAll(ctx, db, "places", petitions, func(p workload.Petition) []any {
		at := places[p.ID-1]
		x, y, z := inSpace(at)
		return []any{p.ID, at.Lat, at.Lat, at.Lng, at.Lng, x, y, z, p.Active, p.Locale}
	})
	if err != nil {
		return placePeer{}, errors.Join(err, db.Close())
	}

	prepare := func(n workload.Nearby) (pageQuery, error) {
		const squaredChord = "(x-?1)*(x-?1) + (y-?2)*(y-?2) + (z-?3)*(z-?3)"
		from := "places WHERE " + squaredChord + " <= ?4 AND north >= ?5 AND south <= ?6 AND east >= ?7 AND west <= ?8"
		if n.Tagged {
			from += " AND active = 1 AND locale = 0"
		}
		x, y, z := inSpace(n.Centre)
		angle := n.Metres / earthRadius
		longest := 2 * earthRadius * math.Sin(angle/2)
		halfHeight := angle / radiansPerDegree
		halfWidth := math.Asin(math.Sin(angle)/math.Cos(n.Centre.Lat*radiansPerDegree)) / radiansPerDegree
		return sqlQuery(ctx, db, from, fmt.Sprint(squaredChord, " LIMIT ", workload.PageSize), x, y, z, longest*longest,
			n.Centre.Lat-halfHeight, n.Centre.Lat+halfHeight, n.Centre.Lng-halfWidth, n.Centre.Lng+halfWidth)
	}
	return placePeer{name: "SQLite R*Tree", prepare: prepare, close: func() { _ = db.Close() }}, nil
}
