package mirror

import (
	"context"

	"github.com/shortlist/shortlist/engine/internal/store"
	"github.com/shortlist/shortlist/engine/mirror/internal/capture"
)

// repair has the follower read some ids again. Writing them from here could put an older row over a newer
// one, so they go through the metadata, which reach the follower on whichever replica it runs.
func (m *Mirror) repair(ctx context.Context, ids []string) error {
	err := m.collection.Update(func(tx *store.Tx) error {
		queued := decode[[][]byte](tx.Metadata(m.saved.name(repairRecord)))
		for _, id := range ids {
			queued = append(queued, []byte(id))
		}
		save(m.saved, tx, repairRecord, queued)
		return nil
	})
	if err != nil {
		return err
	}
	return m.CatchUp(ctx)
}

// applyRepairs reads again the ids that Repair has queued, and then empties the queue unless more have come.
func (f *follower) applyRepairs(ctx context.Context) error {
	name := f.saved.name(repairRecord)
	queued := f.collection.Metadata()[name]
	if queued == "" || f.applied == "" {
		return nil
	}
	var ids []string
	for _, id := range decode[[][]byte](queued) {
		ids = append(ids, string(id))
	}
	if err := f.applyUntilDone(ctx, capture.Batch{Position: f.applied}, ids); err != nil {
		return err
	}
	return f.saved.updateAs(f.claim.ID, func(tx *store.Tx) error {
		if tx.Metadata(name) == queued {
			tx.SetMetadata(name, "")
		}
		return nil
	})
}
