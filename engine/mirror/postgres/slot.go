package postgres

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pglogrepl"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/shortlist/shortlist/engine/mirror/internal/capture"
)

// A slot is the server's record of how far one reader has come.
type slot struct {
	exists bool
	// ours is set if it is a pgoutput slot of this database.
	ours bool
	// invalid is set if the server has discarded log that the slot needed.
	invalid   bool
	confirmed pglogrepl.LSN
	activePID uint32 // of the process that uses it, or 0
}

func (c *session) readSlot(ctx context.Context, name string) (slot, error) {
	s := slot{exists: true}
	err := c.row(ctx, `
		SELECT coalesce(plugin = 'pgoutput' AND database = current_database(), false), coalesce(wal_status = 'lost', false),
			coalesce(confirmed_flush_lsn, '0/0')::text, coalesce(active_pid, 0)
		FROM pg_replication_slots WHERE slot_name = $1`, []any{name}, &s.ours, &s.invalid, &s.confirmed, &s.activePID)
	if errors.Is(err, pgx.ErrNoRows) {
		return slot{}, nil
	}
	return s, err
}

// dropSlots drops those of this database's slots whose names match a pattern.
func (c *session) dropSlots(ctx context.Context, pattern string) error {
	var names []string
	err := c.row(ctx, `SELECT array_agg(slot_name::text) FROM pg_replication_slots WHERE slot_name ~ $1 AND database = current_database()`,
		[]any{pattern}, &names)
	for _, name := range names {
		err = errors.Join(err, c.dropSlot(ctx, name))
	}
	return err
}

// createSlot waits for every transaction that is open, however long that takes.
func createSlot(ctx context.Context, conn *pgconn.PgConn, name string, temporary bool) error {
	options := pglogrepl.CreateReplicationSlotOptions{Temporary: temporary, SnapshotAction: "NOEXPORT_SNAPSHOT", Mode: pglogrepl.LogicalReplication}
	_, err := pglogrepl.CreateReplicationSlot(ctx, conn, name, "pgoutput", options)
	if hasCode(err, configurationLimitExceeded) {
		return capture.Setup("%w; drop a slot that is abandoned, or run: ALTER SYSTEM SET max_replication_slots = 20; or more, and restart the server", err)
	}
	if err != nil {
		return fmt.Errorf("create the slot %s: %w", name, err)
	}
	return nil
}

// freeSlot ends the process that uses a slot, if any, and waits for that.
//
// Only this index should know the slot's name. So that process serves an earlier connection of ours, which
// the server has not yet found dead. If it serves a copy of this index's file, one of the two soon finds
// that it has lost its position, and takes a slot of its own.
func (c *session) freeSlot(ctx context.Context, name string) error {
	err := c.exec(ctx, `SELECT pg_terminate_backend(active_pid) FROM pg_replication_slots WHERE slot_name = $1 AND active`, name)
	if err != nil {
		return fmt.Errorf("the slot %s is in use: %w", name, err)
	}
	return c.awaitIdleSlot(ctx, name)
}

// awaitIdleSlot gives the process that uses a slot a moment to end.
func (c *session) awaitIdleSlot(ctx context.Context, name string) error {
	limited, cancel := context.WithTimeout(ctx, capture.CloseTimeout)
	defer cancel()
	var s slot
	err := pollUntil(limited, func() (idle bool, err error) {
		s, err = c.readSlot(ctx, name)
		return s.activePID == 0, err
	})
	if err != nil && s.activePID != 0 && ctx.Err() == nil {
		return fmt.Errorf("the slot %s is in use by process %d of the server", name, s.activePID)
	}
	return err
}

// dropSlot drops a slot of this database, if it exists.
func (c *session) dropSlot(ctx context.Context, name string) error {
	s, err := c.readSlot(ctx, name)
	if err != nil || !s.ours {
		return err
	}
	if err := c.freeSlot(ctx, name); err != nil {
		return err
	}
	err = c.exec(ctx, `SELECT pg_drop_replication_slot($1)`, name)
	if err != nil && !hasCode(err, undefinedObject) { // A temporary slot goes with its process.
		return fmt.Errorf("drop the slot %s: %w", name, err)
	}
	return nil
}
