package postgres

import (
	"context"
	"slices"
)

// The server streams a commit as soon as it is flushed. Other connections see it only later: after a moment,
// or once a synchronous standby has answered. A row that was read in between would be the old one, for good.

// maxTransactions bounds the ids that wait to be checked.
const maxTransactions = 100_000

// transactions are some that have been streamed, and may not be visible yet.
type transactions struct {
	xids []uint32
	// tooMany is set if some were not noted.
	tooMany bool
}

func (t *transactions) add(xid uint32) {
	if len(t.xids) == maxTransactions {
		t.tooMany = true
		return
	}
	t.xids = append(t.xids, xid)
}

// awaitVisible returns once every new query sees some transactions.
func (c *session) awaitVisible(ctx context.Context, t transactions) error {
	if t.tooMany {
		return c.awaitOpenTransactions(ctx)
	}
	if len(t.xids) == 0 {
		return nil
	}
	return pollUntil(ctx, func() (bool, error) {
		var s snapshot
		err := c.row(ctx, `SELECT pg_snapshot_xmax(s)::text::bigint, ARRAY(SELECT pg_snapshot_xip(s)::text::bigint) FROM pg_current_snapshot() s`,
			nil, &s.next, &s.open)
		t.xids = slices.DeleteFunc(t.xids, s.sees)
		return len(t.xids) == 0, err
	})
}

// A snapshot says which transactions had ended at one moment: those before next that are not open.
type snapshot struct {
	next int64
	open []int64
}

// sees reports whether a transaction had ended. The stream has only the lower 32 bits of its id, which
// wrap around.
func (s *snapshot) sees(xid uint32) bool {
	isOpen := slices.ContainsFunc(s.open, func(open int64) bool { return uint32(open) == xid })
	return int32(xid-uint32(s.next)) < 0 && !isOpen
}

// awaitOpenTransactions returns once every transaction that has written by now has ended.
func (c *session) awaitOpenTransactions(ctx context.Context) error {
	var newest int64
	if err := c.row(ctx, `SELECT pg_current_xact_id()::text::bigint`, nil, &newest); err != nil {
		return err
	}
	return pollUntil(ctx, func() (ended bool, err error) {
		err = c.row(ctx, `SELECT pg_snapshot_xmin(pg_current_snapshot())::text::bigint > $1`, []any{newest}, &ended)
		return ended, err
	})
}
