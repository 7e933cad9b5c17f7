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
