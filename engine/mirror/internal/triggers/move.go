package triggers

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/internal/wire"
	"github.com/shortlist/shortlist/engine/mirror/internal/capture"
)

const (
	// changesPerEntry and bytesPerEntry keep a move's transaction short, and its statement small.
	changesPerEntry = 2000
	bytesPerEntry   = 1 << 20
	// maxMoves ends a drain even if the writers never let the table of changes run dry.
	maxMoves = 200
	// bulkChanges is a backlog so long that loading costs every reader less than naming its rows would.
	bulkChanges = capture.MostIDs
)

// A change is a row of the table of changes.
type change struct {
	seq       int64
	label, id string
	named     bool // the id is not NULL
}

// drain moves the committed changes to the log, and reports whether it came to their end.
func (s *Source) drain(ctx context.Context) (drained bool, err error) {
	var from int64
	for moves := range maxMoves {
		from, err = s.move(ctx, from)
		if err != nil || from == 0 {
			return true, err
		}
		if moves > 0 {
			continue
		}
		if err := s.discardBulk(ctx, from); err != nil {
			return false, err
		}
	}
	return false, nil
}

// discardBulk replaces the changes of one table with a word that anything in it may have changed, if the
// backlog is very long. It need not read them, so unlike a move it may delete a range: whatever that finds
// has committed before the entry does.
func (s *Source) discardBulk(ctx context.Context, from int64) error {
	far, isBulk, err := s.changeAt(ctx, from, bulkChanges)
	if err != nil || !isBulk || far.label == anything {
		return err
	}
	// Each range is a transaction of its own, so that none is very long.
	for end, more := far, true; more; {
		if err := s.discard(ctx, far.label, from, end.seq); err != nil {
			return err
		}
		from = end.seq + 1
		end, more, err = s.changeAt(ctx, from, bulkChanges)
		if err != nil {
			return err
		}
	}
	return s.discard(ctx, far.label, from, math.MaxInt64)
}

// discard deletes a table's changes with a seq from first to last. In MySQL it waits for any transaction
// that is still open and has changes in that range.
func (s *Source) discard(ctx context.Context, label string, first, last int64) error {
	return s.withLock(ctx, func(ctx context.Context, tx *sql.Tx) error {
		statement := s.sql(`DELETE FROM {name}_changes WHERE seq BETWEEN ? AND ? AND label = ?`)
		if _, err := tx.ExecContext(ctx, statement, first, last, label); err != nil {
			return err
		}
		newest, err := s.newest(ctx, tx)
		if err != nil {
			return err
		}
		_, err = s.appendEntry(ctx, tx, newest, encodeChanges([]change{{label: anything, id: label}}))
		return err
	})
}

// move makes an entry of the oldest changes that have been committed, from a seq on. It returns the seq to go
// on from, or 0 if there are no more.
func (s *Source) move(ctx context.Context, from int64) (next int64, err error) {
	// Looking first spares an idle database any write.
	_, waiting, err := s.changeAt(ctx, from, 0)
	if err != nil || !waiting {
		return 0, err
	}
	err = s.withLock(ctx, func(ctx context.Context, tx *sql.Tx) error {
		changes, all, err := s.oldestChanges(ctx, tx, from)
		if err != nil || len(changes) == 0 {
			return err
		}
		if !all {
			next = changes[len(changes)-1].seq + 1
		}
		last, err := s.newest(ctx, tx)
		if err != nil {
			return err
		}
		if _, err := s.appendEntry(ctx, tx, last, encodeChanges(changes)); err != nil {
			return err
		}
		return s.deleteChanges(ctx, tx, changes)
	})
	return next, err
}

// changeAt returns the seq and label of the change that is so many places after a seq, if there is one.
func (s *Source) changeAt(ctx context.Context, from int64, offset int) (c change, found bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, capture.QueryTimeout)
	defer cancel()
	query := fmt.Sprintf(`SELECT seq, label FROM {name}_changes WHERE seq >= %d ORDER BY seq LIMIT 1 OFFSET %d`, from, offset)
	err = s.db.QueryRowContext(ctx, s.sql(query)).Scan(&c.seq, &c.label)
	if errors.Is(err, sql.ErrNoRows) {
		return c, false, nil
	}
	return c, err == nil, err
}

// oldestChanges returns as many changes as fit in an entry, and whether there are no more.
func (s *Source) oldestChanges(ctx context.Context, tx *sql.Tx, from int64) (changes []change, all bool, err error) {
	scan := func(rows *sql.Rows) (c change, err error) {
		var id sql.NullString
		err = rows.Scan(&c.seq, &c.label, &id)
		c.id = id.String
		c.named = id.Valid
		return c, err
	}
	bytes := 0
	query := s.sql(fmt.Sprintf(`SELECT seq, label, id FROM {name}_changes WHERE seq >= %d ORDER BY seq LIMIT %d`, from, changesPerEntry))
	for c, err := range engine.SQL(ctx, tx, scan, query) {
		if err != nil {
			return nil, false, err
		}
		changes = append(changes, c)
		bytes += len(c.id)
		if bytes > bytesPerEntry {
			return changes, false, nil
		}
	}
	return changes, len(changes) < changesPerEntry, nil
}

// deleteChanges names each row. A range would also delete a row that has been committed since they were read.
func (s *Source) deleteChanges(ctx context.Context, tx *sql.Tx, changes []change) error {
	seqs := make([]string, len(changes))
	for i, c := range changes {
		seqs[i] = strconv.FormatInt(c.seq, 10)
	}
	_, err := tx.ExecContext(ctx, s.sql(s.dialect.deleteChanges(strings.Join(seqs, ","))))
	return err
}

// encodeChanges leaves out repeats, and rows that belong to no item because their ID column is NULL.
func encodeChanges(changes []change) []byte {
	e := wire.Encoder{}
	seen := map[[2]string]bool{}
	for _, c := range changes {
		key := [2]string{c.label, c.id}
		if (c.named || c.label == anything) && !seen[key] {
			seen[key] = true
			e.Text(c.label)
			e.Text(c.id)
		}
	}
	return e
}
