package postgres

import (
	"context"
	"fmt"

	"github.com/jackc/pglogrepl"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/shortlist/shortlist/engine/mirror/internal/capture"
)

// Open implements [capture.Source].
func (s *source) Open(ctx context.Context, r capture.Reader) (capture.Stream, error) {
	session, err := s.connect(ctx)
	if err != nil {
		return nil, err
	}
	st := &stream{source: s, reader: r, session: session, slot: s.slotOf(r.ID), temporary: r.Temporary && s.fixedSlot == ""}
	if err := st.open(ctx); err != nil {
		st.Close()
		return nil, err
	}
	return st, nil
}

func (st *stream) open(ctx context.Context) (err error) {
	if err := st.session.checkServer(ctx); err != nil {
		return err
	}
	if err := st.tryItemsQueries(ctx); err != nil {
		return err
	}
	// This comes before anything is created, so that a role without the right leaves nothing behind.
	st.conn, err = st.source.connectForReplication(ctx)
	if err != nil {
		return err
	}
	st.catalog, err = st.session.publish(ctx, st.source)
	if err != nil {
		return err
	}
	system, err := identify(ctx, st.conn)
	if err != nil {
		return err
	}
	now := position{LSN: system.XLogPos, History: fmt.Sprint(system.SystemID, "/", system.Timeline), Digest: st.catalog.digest(st.source)}

	var from position
	if st.reader.Position == "" {
		from, err = st.begin(ctx, now)
	} else {
		from, err = st.resume(ctx, now)
	}
	if err != nil {
		return err
	}
	st.inbox = newInbox(from, st.reader.MaxIDs)
	return st.startReceiving(ctx)
}

// tryItemsQueries finds a mistake at the start, and not when a shared row first changes.
func (st *stream) tryItemsQueries(ctx context.Context) error {
	for _, t := range st.source.tables {
		if t.Items == "" {
			continue
		}
		if err := st.session.exec(ctx, t.Items, nil); err != nil {
			return capture.BadItemsQuery(t, err)
		}
	}
	return nil
}

func identify(ctx context.Context, conn *pgconn.PgConn) (pglogrepl.IdentifySystemResult, error) {
	ctx, cancel := context.WithTimeout(ctx, capture.QueryTimeout)
	defer cancel()
	return pglogrepl.IdentifySystem(ctx, conn)
}

// begin returns the position of a reader that starts now, and creates its slot.
func (st *stream) begin(ctx context.Context, now position) (position, error) {
	done := st.reader.Waiting("the server's open transactions to end, so as to start a slot")
	defer done()
	if err := st.prepareSlot(ctx); err != nil {
		return now, err
	}
	s, err := st.session.readSlot(ctx, st.slot)
	if err != nil {
		return now, err
	}
	now.LSN = s.confirmed
	// A transaction may have committed before that place, and still be waiting for a standby. The stream
	// will not have it, so the load must.
	return now, st.session.awaitOpenTransactions(ctx)
}

// prepareSlot leaves the stream's slot at the end of the log.
func (st *stream) prepareSlot(ctx context.Context) error {
	s, err := st.session.readSlot(ctx, st.slot)
	switch {
	case err != nil:
		return err
	case !s.exists:
		return createSlot(ctx, st.conn, st.slot, st.temporary)
	case !s.ours:
		return capture.Setup("the slot %s is another database's, or its plugin is not pgoutput", st.slot)
	case s.invalid:
		if err := st.session.dropSlot(ctx, st.slot); err != nil {
			return err
		}
		return createSlot(ctx, st.conn, st.slot, st.temporary)
	}
	// It is an administrator's. It may be older than the publication, which could not decode that far back.
	if err := st.session.awaitIdleSlot(ctx, st.slot); err != nil {
		return err
	}
	end, err := st.session.flushLog(ctx)
	if err != nil {
		return err
	}
	return advanceSlot(ctx, st.conn, st.slot, end)
}

// resume returns the reader's saved position, if the server can go on from there.
func (st *stream) resume(ctx context.Context, now position) (position, error) {
	saved, err := parsePosition(st.reader.Position)
	switch {
	case err != nil:
		return saved, err
	case st.temporary:
		return saved, capture.Lost("an index with no file has a temporary slot, which ends with its connection")
	case saved.History != now.History || saved.LSN > now.LSN:
		return saved, errRestored
	case saved.Digest != now.Digest:
		return saved, errAltered
	}
	if _, err := st.checkSlot(ctx, saved); err != nil {
		return saved, err
	}
	if st.source.fixedSlot != "" {
		return saved, st.session.awaitIdleSlot(ctx, st.slot)
	}
	return saved, st.session.freeSlot(ctx, st.slot)
}

// checkSlot returns the stream's slot, if that still has every change after a position.
func (st *stream) checkSlot(ctx context.Context, from position) (slot, error) {
	s, err := st.session.readSlot(ctx, st.slot)
	switch {
	case err != nil:
		return s, err
	case !s.ours:
		return s, capture.Lost("the slot %s is gone", st.slot)
	case s.invalid:
		return s, capture.Lost("the slot %s fell further behind than max_slot_wal_keep_size", st.slot)
	case s.confirmed > from.LSN:
		return s, capture.Lost("the slot %s is ahead of the index, whose file is from a backup or is a copy of another server's", st.slot)
	}
	return s, nil
}

// startReceiving streams from the inbox's position, on a connection that is idle.
func (st *stream) startReceiving(ctx context.Context) error {
	from := st.inbox.position()
	before, err := st.checkSlot(ctx, from)
	if err != nil {
		return err
	}
	// The position may be further on than either start. In the same history there is nothing in between, and
	// in another there may be.
	start := before.confirmed
	var expected commit
	if from.Last != (commit{}) && before.confirmed <= from.Last.LSN {
		start = from.Last.LSN
		expected = from.Last
	}

	limited, cancel := context.WithTimeout(ctx, capture.QueryTimeout)
	defer cancel()
	options := pglogrepl.StartReplicationOptions{PluginArgs: []string{"proto_version '1'", "publication_names '" + st.source.name + "'"}}
	if err := pglogrepl.StartReplication(limited, st.conn, st.slot, start, options); err != nil {
		return fmt.Errorf("stream from the slot %s: %w", st.slot, err)
	}
	// The server silently starts later if the slot has moved. Now that we hold it, nobody else can move it.
	after, err := st.checkSlot(ctx, from)
	if err != nil {
		return err
	}
	if after.confirmed != before.confirmed {
		return fmt.Errorf("another process has just moved the slot %s", st.slot)
	}
	st.confirmed = after.confirmed
	st.inbox.change(func(c *contents) { c.position.LSN = start })
	st.receiver = startReceiver(st.conn, newDecoder(st.catalog.tables, st.inbox, expected))
	return nil
}
