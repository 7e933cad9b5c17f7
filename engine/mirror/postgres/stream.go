package postgres

import (
	"context"
	"encoding/hex"
	"fmt"
	"iter"
	"strings"
	"time"

	"github.com/jackc/pglogrepl"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/shortlist/shortlist/engine/mirror/internal/capture"
)

// A stream implements [capture.Stream]. Its receiver fills the inbox from the replication connection all
// the time, so the server hears from it even during a long load. Read empties the inbox.
type stream struct {
	source  *source
	reader  capture.Reader
	session *session
	catalog catalog

	slot      string
	temporary bool
	conn      *pgconn.PgConn // for replication; the receiver reads it while there is one
	receiver  *receiver
	inbox     *inbox

	mark      pglogrepl.LSN // of the last Mark
	confirmed pglogrepl.LSN // what the slot has been told
	// reconnected is when the stream last reconnected to move its slot.
	reconnected time.Time
}

func (st *stream) Ready() <-chan struct{} { return st.inbox.ready }

func (st *stream) Mark(ctx context.Context) error {
	// The stream says nothing of a change to a table's definition, so the catalog must.
	found, err := st.session.readCatalog(ctx, st.source)
	if err != nil {
		return err
	}
	if found.digest(st.source) != st.inbox.position().Digest {
		return errAltered
	}
	st.mark, err = st.session.flushLog(ctx)
	if err != nil || st.inbox.position().LSN >= st.mark {
		return err
	}
	return st.receiver.askForPosition()
}

// flushLog returns a place in the log that the server is sure to stream up to, and that is after every
// commit so far.
//
// Only flushed log is streamed. A commit under synchronous_commit = off is visible before it is flushed, and
// other records may not be flushed for long. If there are any, committing a message of our own flushes them.
func (c *session) flushLog(ctx context.Context) (end pglogrepl.LSN, err error) {
	err = c.row(ctx, `
		SELECT CASE WHEN inserted <= pg_current_wal_flush_lsn() THEN inserted ELSE pg_logical_emit_message(true, 'shortlist', '') END::text
		FROM pg_current_wal_insert_lsn() inserted`, nil, &end)
	return end, err
}

func (st *stream) Read(ctx context.Context) (capture.Batch, error) {
	taken, err := st.inbox.take()
	if err != nil {
		return capture.Batch{}, err
	}
	if err := st.session.awaitVisible(ctx, taken.transactions); err != nil {
		return capture.Batch{}, err
	}
	changes, err := taken.keys.Resolve(ctx, st.source.tables, st.items, st.reader.MaxIDs())
	return capture.Batch{Changes: changes, Position: taken.position.String(), Marked: taken.verified && taken.position.LSN >= st.mark}, err
}

// items implements [capture.ItemsQuery]. It reads the ids as text, whatever their type.
func (st *stream) items(ctx context.Context, table int, value string) iter.Seq2[string, error] {
	var parameter any = value
	if st.catalog.tables[table].Binary {
		parameter = []byte(value)
	}
	scan := func(row pgx.CollectableRow) (*string, error) {
		if columns := len(row.RawValues()); columns != 1 {
			return nil, fmt.Errorf("it returns %d columns, and must return only the id", columns)
		}
		if row.RawValues()[0] == nil {
			return nil, nil
		}
		return new(idOf(row.FieldDescriptions()[0].DataTypeOID, row.RawValues()[0])), nil
	}
	return func(yield func(string, error) bool) {
		ctx, cancel := context.WithTimeout(ctx, capture.QueryTimeout)
		defer cancel()
		asText := pgx.QueryResultFormats{pgx.TextFormatCode}
		for id, err := range SQL(ctx, st.session.conn, scan, st.source.tables[table].Items, asText, parameter) {
			if err != nil {
				yield("", err)
				return
			}
			if id != nil && !yield(*id, nil) {
				return
			}
		}
	}
}

// idOf returns an id, given a column's type and its value as the server writes it in text.
func idOf(typeOID uint32, text []byte) string {
	if typeOID != pgtype.ByteaOID {
		return string(text)
	}
	raw, _ := hex.DecodeString(strings.TrimPrefix(string(text), `\x`)) // Both connections ask for that form.
	return string(raw)
}

func (st *stream) Close() {
	st.disconnect()
	st.session.close()
}

// disconnect closes the replication connection, if there is one.
func (st *stream) disconnect() {
	if st.receiver != nil {
		st.receiver.stop()
		st.receiver = nil
	}
	if st.conn != nil {
		closeConnection(st.conn)
		st.conn = nil
	}
}
