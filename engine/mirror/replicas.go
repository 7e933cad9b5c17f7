package mirror

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/shortlist/shortlist/engine/internal/store"
)

// Replicas share one index, so one of them follows the source for all. It is the owner, and the others
// stand by. They agree through the collection's metadata, which their log puts in one order.
//
// The clocks only decide when a standby takes over. Safety never depends on them: each of the owner's
// writes is accepted only while it is still the owner. See saved.updateAs.
const (
	heartbeatEvery = 2 * time.Second
	// takeOverAfter is how long a standby waits for the next heartbeat.
	takeOverAfter = 10 * time.Second
)

// An owner is the record of the server that follows the source.
type owner struct {
	ID      string    `json:"id"`
	Started time.Time `json:"started"`
}

// A heartbeat is the owner's latest word to the standbys.
type heartbeat struct {
	At   time.Time `json:"at"`
	AsOf time.Time `json:"asOf"`
	// Answered is the latest value of the request record that the index has caught up with. A standby
	// that wants to catch up adds 1 to that record.
	Answered uint64 `json:"answered"`
}

// A metadataWatch receives whenever a collection's metadata may have changed.
type metadataWatch struct {
	changed chan struct{}
}

// Committed implements [store.Observer].
func (w *metadataWatch) Committed(commit store.Commit) {
	if !commit.Incremental || len(commit.Change.Metadata) > 0 {
		signal(w.changed)
	}
}

// followInTurn stands by until it is this server's turn, and then follows the source for all replicas.
func (m *Mirror) followInTurn(ctx context.Context) error {
	watch := &metadataWatch{changed: make(chan struct{}, 1)}
	m.collection.Observe(watch)
	defer m.collection.Unobserve(watch)

	if err := m.standBy(ctx, watch); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return m.follow(ctx) })
	group.Go(func() error { return m.sendHeartbeats(ctx, watch) })
	err := group.Wait()

	// Resigning lets another server take over at once. If it fails, they wait for the heartbeats to stop.
	_ = m.saved.updateAs(m.claim.ID, func(tx *store.Tx) error {
		save(m.saved, tx, ownerRecord, owner{})
		return nil
	})
	return err
}

// sendHeartbeats shows that the owner is alive, even during a long load. It also catches up on behalf of
// the standbys, and tells them when it has.
func (m *Mirror) sendHeartbeats(ctx context.Context, watch *metadataWatch) error {
	ticks := time.NewTicker(heartbeatEvery)
	defer ticks.Stop()
	answered := load[heartbeat](m.saved, heartbeatRecord).Answered
	var pending *relayedRequest
	due := false
	for {
		if load[owner](m.saved, ownerRecord).ID != m.claim.ID {
			return errDeposed
		}
		if shared := load[uint64](m.saved, requestRecord); pending == nil && shared > answered {
			pending = &relayedRequest{shared: shared, local: m.progress.request()}
		}
		now, progressed := m.progress.watch()
		if pending != nil && now.answered >= pending.local {
			answered = pending.shared
			pending = nil
			due = true
		}
		if due {
			due = false
			if err := m.sendHeartbeat(heartbeat{At: time.Now(), AsOf: now.asOf, Answered: answered}); err != nil {
				return err
			}
		}

		select {
		case <-ticks.C:
			due = true
		case <-watch.changed:
		case <-progressed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// A relayedRequest is a request to catch up, by its number among the replicas and on this server.
type relayedRequest struct {
	shared, local uint64
	at            time.Time
}

func (m *Mirror) sendHeartbeat(beat heartbeat) error {
	return m.saved.updateAs(m.claim.ID, func(tx *store.Tx) error {
		save(m.saved, tx, heartbeatRecord, beat)
		return nil
	})
}

// A sighting is the owner's records as a standby last saw them, and since when.
type sighting struct {
	owner, heartbeat string
	since            time.Time
}

// standBy returns once this server is the owner. Meanwhile it passes requests to catch up on to the owner.
func (m *Mirror) standBy(ctx context.Context, watch *metadataWatch) error {
	ticks := time.NewTicker(heartbeatEvery / 4)
	defer ticks.Stop()
	var seen sighting
	var pending *relayedRequest
	for {
		seen = m.sight(seen)
		if m.shouldTakeOver(seen) {
			if err := m.takeOver(seen); !errors.Is(err, errDeposed) {
				return err
			}
			continue
		}

		beat := decode[heartbeat](seen.heartbeat)
		if pending != nil && beat.Answered >= pending.shared {
			if m.target.built() {
				m.progress.answer(pending.local, pending.at)
			}
			pending = nil
		} else if now := m.progress.now(); pending == nil && now.request > now.answered {
			relayed, err := m.relay(now.request)
			if err != nil {
				return err
			}
			pending = relayed
		}

		select {
		case <-ticks.C:
		case <-watch.changed:
		case <-m.progress.requested:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// sight looks at the owner's records again, and takes this server's status from any new heartbeat.
func (m *Mirror) sight(before sighting) sighting {
	metadata := m.collection.Metadata()
	now := sighting{owner: metadata[m.saved.name(ownerRecord)], heartbeat: metadata[m.saved.name(heartbeatRecord)], since: before.since}
	if now == before && !before.since.IsZero() {
		return before
	}
	now.since = time.Now()
	asOf := decode[heartbeat](now.heartbeat).AsOf
	errs := m.saved.leftOut().errors()
	m.progress.update(func(s *report) {
		s.LeftOut = errs
		if asOf.After(s.asOf) {
			s.asOf = asOf
		}
	})
	return now
}

func (m *Mirror) shouldTakeOver(seen sighting) bool {
	current := decode[owner](seen.owner)
	if current.ID == "" || current.ID == m.claim.ID || time.Since(seen.since) > takeOverAfter {
		return true
	}
	// The owner cannot fill fields that it does not define. The server that started later has the newer
	// definition. Letting only that one take over keeps two definitions from fighting.
	return !m.target.built() && m.saved.position().Usable() && m.claim.Started.After(current.Started)
}

// takeOver makes this server the owner. It fails with errDeposed if the sighting is out of date.
func (m *Mirror) takeOver(seen sighting) error {
	return m.collection.Update(func(tx *store.Tx) error {
		if tx.Metadata(m.saved.name(ownerRecord)) != seen.owner || tx.Metadata(m.saved.name(heartbeatRecord)) != seen.heartbeat {
			return errDeposed
		}
		save(m.saved, tx, ownerRecord, m.claim)
		return nil
	})
}

// relay asks the owner to catch up, on behalf of one of this server's requests.
func (m *Mirror) relay(request uint64) (*relayedRequest, error) {
	relayed := &relayedRequest{local: request, at: time.Now()}
	err := m.collection.Update(func(tx *store.Tx) error {
		relayed.shared = decode[uint64](tx.Metadata(m.saved.name(requestRecord))) + 1
		save(m.saved, tx, requestRecord, relayed.shared)
		return nil
	})
	return relayed, err
}
