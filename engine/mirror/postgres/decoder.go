package postgres

import (
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pglogrepl"

	"github.com/shortlist/shortlist/engine/mirror/internal/capture"
)

// A decoder turns the messages of pgoutput into changed rows, and adds each transaction to an inbox.
// In version 1 of the protocol, a transaction is sent whole, and only once it has committed.
type decoder struct {
	tables []capture.PGTable
	inbox  *inbox
	// idColumns has an element for each relation that the server has described.
	idColumns map[uint32][]idColumn
	// expected is the commit that the stream must start with, or zero. See position.Last.
	expected commit

	tx *transaction // nil between transactions
}

// An idColumn is the ID column of a listed table, in one of that table's relations.
type idColumn struct {
	table int
	// place is the column's index in a row. It is -1 if the rows do not say which item they belong to,
	// because the table was altered.
	place   int
	typeOID uint32
}

type transaction struct {
	commit
	keys    capture.Keys
	maxIDs  int
	changed bool // it has changed some published table
	// skip is set if the rest of its rows add nothing: it was applied before, or it has led to a load.
	skip bool
}

func newDecoder(tables []capture.PGTable, b *inbox, expected commit) *decoder {
	b.change(func(c *contents) { c.verified = expected == commit{} })
	return &decoder{tables: tables, inbox: b, idColumns: map[uint32][]idColumn{}, expected: expected}
}

// reached takes the server's word that it has sent every commit up to a place.
func (d *decoder) reached(lsn pglogrepl.LSN) error {
	if d.expected != (commit{}) && lsn > d.expected.LSN {
		return errRestored
	}
	if d.tx == nil {
		d.inbox.advance(lsn)
	}
	return nil
}

var errOutsideTransaction = errors.New("the server sent a change outside any transaction")

func (d *decoder) decode(data []byte) error {
	if len(data) == 0 {
		return nil
	}
	switch pglogrepl.MessageType(data[0]) { //nolint:exhaustive // Types, origins and messages change no row.
	case pglogrepl.MessageTypeBegin, pglogrepl.MessageTypeRelation:
	case pglogrepl.MessageTypeCommit:
		if d.tx == nil {
			return errOutsideTransaction
		}
	case pglogrepl.MessageTypeInsert, pglogrepl.MessageTypeUpdate, pglogrepl.MessageTypeDelete, pglogrepl.MessageTypeTruncate:
		if d.tx == nil {
			return errOutsideTransaction
		}
		d.tx.changed = true
		if d.tx.skip {
			return nil
		}
	default:
		return nil
	}
	message, err := pglogrepl.Parse(data)
	if err != nil {
		return fmt.Errorf("decode a change: %w", err)
	}
	return d.handle(message)
}

func (d *decoder) handle(message pglogrepl.Message) error {
	switch m := message.(type) {
	case *pglogrepl.BeginMessage:
		return d.begin(commit{LSN: m.FinalLSN, XID: m.Xid, Micros: m.CommitTime.UnixMicro()})
	case *pglogrepl.CommitMessage:
		d.commit(m.TransactionEndLSN)
	case *pglogrepl.RelationMessage:
		d.describe(m)
	case *pglogrepl.InsertMessage:
		d.addRow(m.RelationID, m.Tuple, nil)
	case *pglogrepl.UpdateMessage:
		d.addRow(m.RelationID, m.NewTuple, m.OldTuple) // There is an old one only if its identity may differ.
	case *pglogrepl.DeleteMessage:
		d.addRow(m.RelationID, nil, m.OldTuple)
	case *pglogrepl.TruncateMessage:
		if slices.ContainsFunc(m.RelationIDs, func(oid uint32) bool { return len(d.idColumns[oid]) > 0 }) {
			d.tx.keys.AddAll()
		}
	}
	if d.tx != nil && d.tx.keys.All() {
		// The transaction has committed, so the load need not wait for the rest of it to arrive.
		d.inbox.change(func(c *contents) { c.add(d.tx) })
		d.tx.keys = capture.Keys{}
		d.tx.skip = true
	}
	return nil
}

func (d *decoder) begin(c commit) error {
	d.tx = &transaction{commit: c, maxIDs: d.inbox.maxIDs()}
	if d.expected == (commit{}) {
		return nil
	}
	if c != d.expected {
		return errRestored
	}
	d.expected = commit{}
	d.tx.skip = true
	d.inbox.change(func(c *contents) { c.verified = true })
	return nil
}

func (d *decoder) commit(end pglogrepl.LSN) {
	tx := d.tx
	d.tx = nil
	d.inbox.change(func(c *contents) {
		c.add(tx)
		c.position.LSN = max(c.position.LSN, end)
		if tx.changed {
			c.position.Last = tx.commit
		}
	})
}

// describe notes where a relation's rows have their ids. The server describes it again after each change.
func (d *decoder) describe(m *pglogrepl.RelationMessage) {
	const inIdentity = 1
	var columns []idColumn
	for table, t := range d.tables {
		if !slices.ContainsFunc(t.Relations, func(r capture.PGRelation) bool { return r.OID == m.RelationID }) {
			continue
		}
		column := idColumn{table: table, place: -1}
		for place, c := range m.Columns {
			// A partitioned table's own identity does not matter: its old rows are as its partitions log them.
			if c.Name == t.Column && (c.Flags&inIdentity != 0 || t.Relations[0].Kind == "p") {
				column.place = place
				column.typeOID = c.DataType
			}
		}
		columns = append(columns, column)
	}
	d.idColumns[m.RelationID] = columns
}

// addRow adds the ids that a row has after a change and had before it. Either version may be nil.
func (d *decoder) addRow(relation uint32, after, before *pglogrepl.TupleData) {
	for _, column := range d.idColumns[relation] {
		foundAfter := d.addID(column, after)
		foundBefore := d.addID(column, before)
		if !foundAfter && !foundBefore {
			d.tx.keys.AddAll()
		}
	}
}

// addID adds a row's id, unless that is NULL. It reports whether the row says what its id is.
func (d *decoder) addID(column idColumn, row *pglogrepl.TupleData) bool {
	if row == nil || column.place < 0 || column.place >= len(row.Columns) {
		return false
	}
	value := row.Columns[column.place]
	if value.DataType == pglogrepl.TupleDataTypeText {
		d.tx.keys.Add(column.table, idOf(column.typeOID, value.Data), d.tx.maxIDs)
	}
	return value.DataType != pglogrepl.TupleDataTypeToast // A long value that has not changed is left out.
}
