package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/shortlist/shortlist/bench/internal/workload"
)

// A searchPeer is another system that holds a corpus.
type searchPeer struct {
	name    string
	prepare func(workload.RankedSearch) (pageQuery, error)
	close   func()
	// reported, unless nil, returns the mean of the times that a server has reported since the last prepare.
	// That stands in for the time of the calls.
	reported func() time.Duration
}

type searchPeerLoader func(ctx context.Context, dir string, petitions []workload.Petition, texts []string) (searchPeer, error)

// ranked measures the best 20 matches of a search, with the exact total.
func ranked(ctx context.Context, r run) (err error) {
	dir := r.dir
	for _, corpus := range workload.Corpora(r.items) {
		r.printf("\n### %s\n\n", corpus.Name)
		r.dir, err = os.MkdirTemp(dir, corpus.Name)
		if err != nil {
			return err
		}
		if err := r.rankCorpus(ctx, corpus.Texts()); err != nil {
			return fmt.Errorf("%s: %w", corpus.Name, err)
		}
	}
	return nil
}

func (r run) rankCorpus(ctx context.Context, texts []string) (err error) {
	petitions := workload.Petitions(len(texts))
	ours, db, err := r.restoreWithText(ctx, petitions, texts, workload.DefineRanked)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()

	loaders := map[string]searchPeerLoader{"sqlite": loadFTS5, "bleve": loadRankedBleve, "meilisearch": loadMeilisearch}
	header := []string{"Search", "Matches", "Shortlist", "p99"}
	var peers []searchPeer
	defer func() {
		for _, peer := range peers {
			peer.close()
		}
	}()
	for _, name := range allPeers {
		if load := loaders[name]; load != nil && r.hasPeer(name) {
			peer, err := load(ctx, r.dir, petitions, texts)
			if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			peers = append(peers, peer)
			header = append(header, peer.name)
		}
	}

	r.header(header...)
	columns := make([][]time.Duration, 1+len(peers))
	for _, s := range workload.RankedSearches() {
		row, err := r.timeSearch(indexQuery(ctx, ours, s.Query()), s, peers)
		if err != nil {
			return fmt.Errorf("%s: %w", s.Name, err)
		}
		for i, took := range row {
			columns[i] = append(columns[i], took)
		}
	}
	r.geometricMeans(columns)
	return nil
}

// timeSearch prints a row, and returns our time and then each peer's. Each system has its own formula, so only
// the totals and the lengths of the pages must agree.
func (r run) timeSearch(ours pageQuery, s workload.RankedSearch, peers []searchPeer) ([]time.Duration, error) {
	want, err := ours()
	if err != nil {
		return nil, err
	}
	calls := []func() error{ours.call}
	for _, peer := range peers {
		theirs, err := peer.prepare(s)
		if err == nil {
			_, err = checkAgreement(ours, theirs, func(_, _ int64) bool { return true })
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", peer.name, err)
		}
		calls = append(calls, theirs.call)
	}
	all, err := r.compare(calls...)
	if err != nil {
		return nil, err
	}
	times := []time.Duration{all[0].median()}
	cells := []string{s.Name, thousands(want.total), formatDuration(times[0]), formatDuration(all[0].p99())}
	for i, peer := range peers {
		took := all[1+i].median()
		if peer.reported != nil {
			took = peer.reported()
		}
		times = append(times, took)
		cells = append(cells, timeWithRatio(took, times[0]))
	}
	r.row(cells...)
	return times, nil
}
