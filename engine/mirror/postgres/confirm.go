package postgres

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pglogrepl"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/shortlist/shortlist/engine/mirror/internal/capture"
)

// The mirror must never be a synchronous standby. Commits would wait for it, and the server would count
// them as safe although the index is no copy of the database.
//
// synchronous_standby_names = '*' matches every replication connection. But the server only considers one
// whose last report has a flushed position, and reporting one is also how a slot is moved. So:
//
//   - If the setting cannot match us, we report a flushed position, and take that back in the same packet.
//     The setting may then change at any time.
//   - If it can, we never report one. We reconnect now and then, and move the slot by SQL in between.

// reconnectEvery is the least time between such reconnections. The server reads part of its log again for each.
const reconnectEvery = 4 * time.Second

func (st *stream) Confirm(ctx context.Context, saved string) error {
	p, err := parsePosition(saved)
	if err != nil {
		return err
	}
	// A replication connection may go silent while the other works. The server then ends its process.
	s, err := st.session.readSlot(ctx, st.slot)
	if err != nil {
		return err
	}
	if s.activePID != st.conn.PID() {
		return fmt.Errorf("the server no longer streams from the slot %s", st.slot)
	}
	if p.LSN <= st.confirmed || !st.inbox.isVerified() {
		return nil
	}

	standbys, err := st.session.text(ctx, `SELECT current_setting('synchronous_standby_names')`)
	if err != nil {
		return err
	}
	if strings.Contains(standbys, "*") || strings.Contains(strings.ToLower(standbys), st.source.applicationName()) {
		return st.confirmBySQL(ctx, p.LSN)
	}
	st.confirmed = p.LSN
	return st.receiver.confirm(p.LSN)
}

// confirmBySQL moves the slot while nothing streams from it.
func (st *stream) confirmBySQL(ctx context.Context, lsn pglogrepl.LSN) error {
	// While the stream is behind, it may be in a transaction so long that starting again would never end it.
	if time.Since(st.reconnected) < reconnectEvery || st.inbox.position().LSN < st.mark {
		return nil
	}
	st.reconnected = time.Now()
	conn, err := st.source.connectForReplication(ctx)
	if err != nil {
		return err
	}
	if st.temporary {
		err = st.copySlot(ctx, conn)
	}
	st.disconnect()
	st.conn = conn
	if err == nil && !st.temporary {
		err = st.session.awaitIdleSlot(ctx, st.slot)
	}
	if err != nil {
		return err
	}
	if err := advanceSlot(ctx, conn, st.slot, lsn); err != nil {
		return err
	}
	return st.startReceiving(ctx)
}

// copySlot gives a new connection a copy of the temporary slot, which ends with the connection that has it.
func (st *stream) copySlot(ctx context.Context, conn *pgconn.PgConn) error {
	original := st.slot
	st.slot = st.source.slotOf(strings.ToLower(rand.Text()[:len(st.reader.ID)]))
	return execute(ctx, conn, fmt.Sprintf("SELECT pg_copy_logical_replication_slot('%s', '%s', true)", original, st.slot))
}

func advanceSlot(ctx context.Context, conn *pgconn.PgConn, slot string, lsn pglogrepl.LSN) error {
	return execute(ctx, conn, fmt.Sprintf("SELECT pg_replication_slot_advance('%s', '%s')", slot, lsn))
}

// execute runs a statement on a replication connection, which takes no parameters. Moving a slot reads the
// log, so it is given longer than a query.
func execute(ctx context.Context, conn *pgconn.PgConn, statement string) error {
	ctx, cancel := context.WithTimeout(ctx, 20*capture.QueryTimeout)
	defer cancel()
	if _, err := conn.Exec(ctx, statement).ReadAll(); err != nil {
		return fmt.Errorf("%s: %w", statement, err)
	}
	return nil
}
