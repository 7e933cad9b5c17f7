package replica

import (
	"context"
	"time"
)

// Queued returns how many writes wait to be sent.
func (r *Replica) Queued() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.queue)
}

// DeleteBefore lets tests remove objects by age without waiting for hours.
func (r *Replica) DeleteBefore(ctx context.Context, dead time.Time) error {
	return r.deleteBefore(ctx, dead)
}

// PurgeAbandoned does now what is otherwise done in the background.
func (r *Replica) PurgeAbandoned(ctx context.Context) error { return r.purgeAbandoned(ctx) }

// TrimKeepingTwo trims as a server does by itself.
func (r *Replica) TrimKeepingTwo(ctx context.Context) error { return r.trim(ctx, keptSnapshots) }
