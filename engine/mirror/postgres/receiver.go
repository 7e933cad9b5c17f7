package postgres

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/jackc/pglogrepl"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/shortlist/shortlist/engine/mirror/internal/capture"
)

// A receiver is the goroutine that reads a replication connection and gives its messages to a decoder.
type receiver struct {
	conn    *pgconn.PgConn
	decoder *decoder

	// sent is how far the server has said that it has sent. Echoing that lets the server shut down.
	sent     atomic.Uint64
	stopping atomic.Bool
	stopped  chan struct{}
}

func startReceiver(conn *pgconn.PgConn, d *decoder) *receiver {
	r := &receiver{conn: conn, decoder: d, stopped: make(chan struct{})}
	go func() {
		defer close(r.stopped)
		err := r.receive()
		if !r.stopping.Load() {
			d.inbox.fail(err)
		}
	}()
	return r
}

// stop ends the goroutine. The connection is then good only for closing.
func (r *receiver) stop() {
	r.stopping.Store(true)
	_ = r.conn.Conn().SetReadDeadline(time.Now()) // It fails only if the connection is closed, which ends the read too.
	<-r.stopped
}

func (r *receiver) receive() error {
	for {
		message, err := r.conn.ReceiveMessage(context.Background()) // Watching a context would cost more than most messages.
		if err != nil {
			return fmt.Errorf("receive changes: %w", err)
		}
		switch message := message.(type) {
		case *pgproto3.CopyData:
			err = r.handle(message.Data)
		case *pgproto3.ErrorResponse:
			err = fmt.Errorf("receive changes: %w", pgconn.ErrorResponseToPgError(message))
		case *pgproto3.CopyDone, *pgproto3.CommandComplete:
			err = errors.New("the server has ended the stream of changes")
		}
		if err != nil {
			return err
		}
	}
}

func (r *receiver) handle(data []byte) error {
	if len(data) == 0 {
		return nil
	}
	switch data[0] {
	case pglogrepl.XLogDataByteID:
		record, err := pglogrepl.ParseXLogData(data[1:])
		if err != nil {
			return err
		}
		return r.decoder.decode(record.WALData)
	case pglogrepl.PrimaryKeepaliveMessageByteID:
		keepalive, err := pglogrepl.ParsePrimaryKeepaliveMessage(data[1:])
		if err != nil {
			return err
		}
		r.sent.Store(uint64(keepalive.ServerWALEnd))
		if err := r.decoder.reached(keepalive.ServerWALEnd); err != nil || !keepalive.ReplyRequested {
			return err
		}
		return r.send(r.appendStatus(nil, 0, false))
	}
	return nil
}

// askForPosition has the server say at once how far it has sent.
func (r *receiver) askForPosition() error { return r.send(r.appendStatus(nil, 0, true)) }

// confirm moves the slot. The second report takes the flushed position back, as confirm.go explains.
func (r *receiver) confirm(lsn pglogrepl.LSN) error {
	return r.send(r.appendStatus(r.appendStatus(nil, lsn, false), 0, false))
}

// appendStatus appends a standby's status update. That of package pglogrepl cannot have a written position
// without a flushed one.
func (r *receiver) appendStatus(dst []byte, flushed pglogrepl.LSN, wantsReply bool) []byte {
	epoch := time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)
	status := []byte{pglogrepl.StandbyStatusUpdateByteID}
	status = binary.BigEndian.AppendUint64(status, r.sent.Load()) // written
	status = binary.BigEndian.AppendUint64(status, uint64(flushed))
	status = binary.BigEndian.AppendUint64(status, 0) // applied
	status = binary.BigEndian.AppendUint64(status, uint64(time.Since(epoch).Microseconds()))
	status = append(status, 0)
	if wantsReply {
		status[len(status)-1] = 1
	}
	dst, _ = (&pgproto3.CopyData{Data: status}).Encode(dst) // Only a huge message fails.
	return dst
}

// send writes to the socket itself, which unlike a PgConn may be written to while it is being read.
func (r *receiver) send(messages []byte) error {
	socket := r.conn.Conn()
	if err := socket.SetWriteDeadline(time.Now().Add(capture.QueryTimeout)); err != nil {
		return err
	}
	_, err := socket.Write(messages)
	return err
}
